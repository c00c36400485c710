//! OSC over UDP: an address is mapped, or else it is a parameter's path and the arguments are its value.
//!
//! A controller cannot hear a refusal, so numbers are clamped and types are converted wherever the meaning is plain.

use std::collections::{HashSet, VecDeque};
use std::net::UdpSocket;
use std::sync::Arc;

use rosc::{OscMessage, OscType};
use serde_json::Value as Json;

use super::app::App;
use super::osc_packet::{self, Unreadable};
use super::osc_replies::Replies;
use crate::control::Address;
use crate::params::{Kind, Method, Schema, Update, Value, is_within, widen};
use crate::playground::Command;

const MAX_PACKET_BYTES: usize = 1 << 16;

/// Arrays are walked by recursion, and one packet can hold thousands of levels.
const STACK_BYTES: usize = 64 << 20;

/// Each address is complained of once, and only this many are.
const MAX_COMPLAINTS: usize = 256;

pub fn serve(sockets: Vec<UdpSocket>, reply_port: Option<u16>, app: &Arc<App>) -> std::io::Result<()> {
    if let Some(socket) = sockets.first() {
        tracing::info!("listening for OSC on UDP {}", socket.local_addr()?);
    }
    sockets.into_iter().try_for_each(|socket| {
        let outlet = socket.try_clone()?;
        let replies =
            reply_port.map(|port| Replies::start(outlet, port, app.engine.clone(), app.desk.clone()));
        let listener = Listener { app: app.clone(), waiting: Vec::new(), complained: HashSet::new() };
        std::thread::Builder::new()
            .name("osc".into())
            .stack_size(STACK_BYTES)
            .spawn(move || listener.listen(&socket, replies.as_ref()))
            .map(drop)
    })
}

struct Listener {
    app: Arc<App>,
    /// The commands of a packet so far, each with its message's address. They reach the picture in one frame.
    waiting: Vec<(String, Command)>,
    complained: HashSet<String>,
}

impl Listener {
    fn listen(mut self, socket: &UdpSocket, replies: Option<&Replies>) {
        pollster::block_on(self.app.engine.loaded());
        let mut packet = vec![0; MAX_PACKET_BYTES];
        loop {
            let Ok((length, sender)) = socket.recv_from(&mut packet) else { continue };
            let mut held = replies.map(Replies::hold);
            for message in osc_packet::messages(&packet[..length]) {
                match message {
                    Ok(OscMessage { addr, args }) => match (self.read(&addr, args), &mut held) {
                        (Ok(numbers), Some(held)) => held.note(sender, &addr, numbers),
                        (Ok(_), None) => {}
                        (Err(reason), _) => self.complain(&addr, &reason),
                    },
                    Err(Unreadable { address, reason }) => self.complain(&address, &reason),
                }
            }
            self.perform();
        }
    }

    /// Gives the numbers among the arguments.
    fn read(&mut self, address: &str, arguments: Vec<OscType>) -> Result<Vec<f64>, String> {
        let mut given = Arguments::default();
        arguments.into_iter().try_for_each(|argument| given.push(argument))?;
        let numbers = given.numbers();
        let commands = match self.app.desk.commands(&Address::Osc(address.to_owned()), &numbers) {
            Some(mapped) => mapped,
            None => vec![self.update(address, given)?],
        };
        self.waiting.extend(commands.into_iter().map(|command| (address.to_owned(), command)));
        Ok(numbers)
    }

    fn update(&mut self, address: &str, mut given: Arguments) -> Result<Command, String> {
        // Arguments are read against what is there, such as the items of a list that this packet has replaced.
        if self.waiting.iter().any(|(earlier, _)| earlier != address && is_within(address, earlier)) {
            self.perform();
        }
        let (effect, path) = Update::split_address(address);
        let values = self.app.engine.values();
        let value = values.inspect_destination(effect, path, |schema, current| given.take(schema, &current));
        let value = value.map_err(|error| match values.of(effect) {
            Some(_) => error.to_string(),
            None => format!("it is not mapped, and {error}"),
        })??;
        if !given.0.is_empty() {
            return Err("it has more arguments than the parameter has numbers".to_owned());
        }
        let update = Command::update(effect, Method::Patch, path, value);
        self.app.admit(&update).map_err(|refusal| refusal.to_string())?;
        Ok(update)
    }

    fn perform(&mut self) {
        let (addresses, commands): (Vec<_>, _) = self.waiting.drain(..).unzip();
        for (address, reply) in addresses.iter().zip(self.app.engine.perform_together(commands)) {
            if let Err(error) = reply {
                self.complain(address, &error.to_string());
            }
        }
    }

    fn complain(&mut self, address: &str, reason: &str) {
        let address = format!("{address:.100}");
        if self.complained.len() < MAX_COMPLAINTS && self.complained.insert(address.clone()) {
            tracing::warn!("OSC: ignored {address:?}: {}", reason.replace(char::is_control, " "));
        }
    }
}

enum Argument {
    Number(f64),
    Text(String),
    Color([u8; 4]),
    Nil,
}

/// A message's arguments, with arrays spread out.
#[derive(Default)]
struct Arguments(VecDeque<Argument>);

impl Arguments {
    fn push(&mut self, argument: OscType) -> Result<(), String> {
        self.0.push_back(match argument {
            OscType::Int(number) => Argument::Number(number.into()),
            OscType::Long(number) => Argument::Number(number as f64),
            OscType::Float(number) => Argument::Number(widen(number)),
            OscType::Double(number) => Argument::Number(number),
            OscType::Bool(on) => Argument::Number(u8::from(on).into()),
            OscType::String(text) => Argument::Text(text),
            OscType::Nil => Argument::Nil,
            OscType::Array(array) => {
                return array.content.into_iter().try_for_each(|argument| self.push(argument));
            }
            OscType::Color(color) => Argument::Color([color.red, color.green, color.blue, color.alpha]),
            _ => return Err("blobs, times, characters, impulses and MIDI are not values".to_owned()),
        });
        Ok(())
    }

    /// As many as `schema` has room for, in the order of its members. What they do not reach stays as it is.
    fn take(&mut self, schema: &Schema, current: &Value) -> Result<Json, String> {
        let number = schema.kind.number().unwrap_or_default();
        match (&schema.kind, self.0.front(), current) {
            (_, None, _) => Err("it has no arguments".to_owned()),
            (_, Some(Argument::Nil), _) => {
                self.0.pop_front();
                Ok(Json::Null)
            }
            (Kind::List { item, max, .. }, ..) => {
                let (mut items, default) = (Vec::new(), item.default_value());
                while !self.0.is_empty() && items.len() < *max {
                    items.push(self.take(item, &default)?);
                }
                Ok(items.into())
            }
            (Kind::Object(members), _, Value::Object(values)) => members
                .iter()
                .map_while(|(name, member)| {
                    let current = values.get(name.as_str()).filter(|_| !self.0.is_empty())?;
                    Some(self.take(member, current).map(|json| (name, json)))
                })
                .collect(),
            (Kind::Vector { .. }, Some(&Argument::Color(channels)), Value::Vector(components)) => {
                self.0.pop_front();
                Ok(channels
                    .iter()
                    .take(components.len())
                    .map(|byte| number.clamp(f64::from(*byte) / 255.0))
                    .collect())
            }
            (Kind::Vector { .. }, _, Value::Vector(components)) => components
                .iter()
                .map(|kept| {
                    if self.0.is_empty() { Ok(*kept) } else { self.number().map(|given| number.clamp(given)) }
                })
                .collect(),
            (Kind::Choice(_) | Kind::File { .. }, Some(Argument::Text(text)), _) => {
                let text = text.as_str().into();
                self.0.pop_front();
                Ok(text)
            }
            (Kind::Choice(names), ..) => {
                Ok(names.get(self.number()?.round() as usize).or(names.last()).map(String::as_str).into())
            }
            (Kind::Toggle, ..) => Ok((self.number()? >= 0.5).into()),
            _ => Ok(number.clamp(self.number()?).into()),
        }
    }

    /// Those that are numbers, with a colour as its channels.
    fn numbers(&self) -> Vec<f64> {
        let numbers = self.0.iter().flat_map(|argument| match argument {
            Argument::Number(number) if !number.is_nan() => vec![*number],
            Argument::Color(channels) => channels.iter().map(|byte| f64::from(*byte) / 255.0).collect(),
            _ => Vec::new(),
        });
        numbers.collect()
    }

    fn number(&mut self) -> Result<f64, String> {
        match self.0.pop_front() {
            Some(Argument::Number(number)) if !number.is_nan() => Ok(number),
            _ => Err("expected a number".to_owned()),
        }
    }
}
