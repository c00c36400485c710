//! OSC over UDP: an address is mapped, or else it is a parameter's path and the arguments are its value.
//!
//! A controller cannot hear a refusal, so numbers are clamped and types are converted wherever the meaning is plain.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use rosc::{OscMessage, OscType};
use serde_json::Value as Json;
use tokio::net::UdpSocket;
use tokio::time::MissedTickBehavior;

use super::app::App;
use super::osc_packet::{self, Unreadable};
use super::osc_replies::Replies;
use crate::control::ControlAddress;
use crate::params::{Kind, Method, Schema, Update, Value, is_within, widen};
use crate::playground::Command;

const MAX_PACKET_BYTES: usize = 1 << 16;
const REPLY_PERIOD: Duration = Duration::from_millis(30);

/// Each address is complained of once, and only this many are.
const MAX_COMPLAINTS: usize = 256;

/// On the runtime that owns the playground, so that a message needs no other thread.
pub fn serve(sockets: Vec<std::net::UdpSocket>, reply_port: Option<u16>, app: &Arc<App>) -> io::Result<()> {
    if let Some(socket) = sockets.first() {
        tracing::info!("listening for OSC on UDP {}", socket.local_addr()?);
    }
    for socket in sockets {
        socket.set_nonblocking(true)?;
        let listener = Listener {
            app: app.clone(),
            replies: reply_port.map(Replies::new),
            waiting: Vec::new(),
            complained: HashSet::new(),
        };
        tokio::spawn(listener.listen(UdpSocket::from_std(socket)?));
    }
    Ok(())
}

struct Listener {
    app: Arc<App>,
    replies: Option<Replies>,
    /// The commands of a packet so far, each with its message's address. They reach the picture in one frame.
    waiting: Vec<(String, Command)>,
    complained: HashSet<String>,
}

impl Listener {
    /// Replies go out between packets, when the values are no older than their sender's faders.
    async fn listen(mut self, socket: UdpSocket) {
        self.app.engine.loaded().await;
        let mut packet = vec![0; MAX_PACKET_BYTES];
        let mut ticks = tokio::time::interval(REPLY_PERIOD);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                received = socket.recv_from(&mut packet) => if let Ok((length, sender)) = received {
                    self.take(&packet[..length], sender).await;
                },
                _ = ticks.tick(), if self.replies.is_some() => self.reply(&socket).await,
            }
        }
    }

    async fn take(&mut self, packet: &[u8], sender: SocketAddr) {
        for message in osc_packet::messages(packet) {
            match message {
                Ok(OscMessage { addr, args }) => match (self.read(&addr, args).await, &mut self.replies) {
                    (Ok(numbers), Some(replies)) => replies.note(sender, &addr, numbers),
                    (Ok(_), None) => {}
                    (Err(reason), _) => self.complain(&addr, &reason),
                },
                Err(Unreadable { address, reason }) => self.complain(&address, &reason),
            }
        }
        self.perform().await;
    }

    async fn reply(&mut self, socket: &UdpSocket) {
        let Some(replies) = &mut self.replies else { return };
        let mappings = self.app.mapper.mappings();
        for (packet, sender) in replies.due(&self.app.engine.values(), &mappings) {
            // It may have left.
            let _ = socket.send_to(&packet, sender).await;
        }
    }

    /// Gives the numbers among the arguments.
    async fn read(&mut self, address: &str, arguments: Vec<OscType>) -> Result<Vec<f64>, String> {
        let given = Arguments(arguments.into_iter().map(Argument::new).collect::<Result<_, _>>()?);
        let numbers = given.numbers();
        let commands = match self.app.mapper.commands(&ControlAddress::Osc(address.to_owned()), &numbers) {
            Some(mapped) => mapped,
            None => vec![self.update(address, given).await?],
        };
        self.waiting.extend(commands.into_iter().map(|command| (address.to_owned(), command)));
        Ok(numbers)
    }

    async fn update(&mut self, address: &str, mut given: Arguments) -> Result<Command, String> {
        // Arguments are read against what is there, such as the items of a list that this packet has replaced.
        if self.waiting.iter().any(|(earlier, _)| earlier != address && is_within(address, earlier)) {
            self.perform().await;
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

    async fn perform(&mut self) {
        let (addresses, commands): (Vec<_>, _) = self.waiting.drain(..).unzip();
        for (address, reply) in addresses.iter().zip(self.app.engine.perform_together(commands).await) {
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

impl Argument {
    fn new(argument: OscType) -> Result<Self, &'static str> {
        Ok(match argument {
            OscType::Int(number) => Self::Number(number.into()),
            OscType::Long(number) => Self::Number(number as f64),
            OscType::Float(number) => Self::Number(widen(number)),
            OscType::Double(number) => Self::Number(number),
            OscType::Bool(on) => Self::Number(u8::from(on).into()),
            OscType::String(text) => Self::Text(text),
            OscType::Nil => Self::Nil,
            OscType::Color(color) => Self::Color([color.red, color.green, color.blue, color.alpha]),
            _ => return Err("blobs, times, characters, impulses and MIDI are not values"),
        })
    }
}

struct Arguments(VecDeque<Argument>);

impl Arguments {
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
