//! OSC over UDP: an address is mapped, or else it is a parameter's path and the arguments are its value.
//!
//! A controller cannot hear a refusal, so numbers are clamped and types are converted wherever the meaning is plain.

use std::collections::{HashSet, VecDeque};
use std::net::UdpSocket;
use std::sync::Arc;

use rosc::{OscMessage, OscPacket, OscType};
use serde_json::Value as Json;

use super::osc_replies::Replies;
use crate::control::{Address, Desk};
use crate::engine::Engine;
use crate::params::{Kind, Method, Schema, Update, Value, widen};
use crate::playground::Command;

const MAX_PACKET_BYTES: usize = 1 << 16;

/// rosc recurses into nested bundles and arrays, and one packet can hold thousands of levels.
const STACK_BYTES: usize = 64 << 20;

/// Each address is complained of once, and only this many are.
const MAX_COMPLAINTS: usize = 256;

pub fn serve(
    sockets: Vec<UdpSocket>,
    reply_port: Option<u16>,
    engine: &Engine,
    desk: &Arc<Desk>,
) -> std::io::Result<()> {
    if let Some(socket) = sockets.first() {
        tracing::info!("listening for OSC on UDP {}", socket.local_addr()?);
    }
    sockets.into_iter().try_for_each(|socket| {
        let (engine, desk, outlet) = (engine.clone(), desk.clone(), socket.try_clone()?);
        let replies = reply_port.map(|port| Replies::start(outlet, port, engine.clone(), desk.clone()));
        std::thread::Builder::new()
            .name("osc".into())
            .stack_size(STACK_BYTES)
            .spawn(move || listen(&socket, &engine, &desk, replies.as_ref()))
            .map(drop)
    })
}

fn listen(socket: &UdpSocket, engine: &Engine, desk: &Desk, replies: Option<&Replies>) {
    let (mut packet, mut complained) = (vec![0; MAX_PACKET_BYTES], HashSet::new());
    let mut complain = |subject: String, reason: String| {
        if complained.len() < MAX_COMPLAINTS && complained.insert(subject.clone()) {
            tracing::warn!("OSC: ignored {subject}: {}", reason.replace(char::is_control, " "));
        }
    };
    loop {
        let Ok((length, sender)) = socket.recv_from(&mut packet) else { continue };
        match rosc::decoder::decode_udp(&packet[..length]) {
            Ok((_, packet)) => for_each_message(packet, &mut |OscMessage { addr, args }| match (
                apply(engine, desk, &addr, args),
                replies,
            ) {
                (Ok(numbers), Some(replies)) => replies.note(sender, &addr, numbers),
                (Ok(_), None) => {}
                (Err(reason), _) => complain(format!("{addr:.100?}"), reason),
            }),
            Err(error) => complain("a packet".to_owned(), error.to_string()),
        }
    }
}

/// In order and at once, whatever a bundle's time tag says.
fn for_each_message(packet: OscPacket, visit: &mut impl FnMut(OscMessage)) {
    match packet {
        OscPacket::Message(message) => visit(message),
        OscPacket::Bundle(bundle) => {
            bundle.content.into_iter().for_each(|packet| for_each_message(packet, visit))
        }
    }
}

/// Gives the numbers that the message had.
fn apply(engine: &Engine, desk: &Desk, address: &str, arguments: Vec<OscType>) -> Result<Vec<f64>, String> {
    let (effect, path) = Update::split_address(address);
    let mut rest = Arguments::default();
    arguments.into_iter().try_for_each(|argument| rest.push(argument))?;
    let numbers = rest.numbers();
    if let Some(outcome) = desk.play(&Address::Osc(address.to_owned()), &numbers) {
        return outcome.map(|()| numbers).map_err(|error| error.to_string());
    }
    let value = engine.values().inspect(effect, path, |schema, current| rest.take(schema, &current));
    let value = value.map_err(|error| error.to_string())??;
    if !rest.0.is_empty() {
        return Err("it has more arguments than the parameter has numbers".to_owned());
    }
    let replies = engine.perform_together(vec![Command::update(effect, Method::Patch, path, value)]);
    replies.into_iter().try_for_each(|reply| reply.map(drop).map_err(|error| error.to_string()))?;
    Ok(numbers)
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
