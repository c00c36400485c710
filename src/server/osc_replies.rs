//! Works out the changes to send back to those who have sent OSC, so that their faders follow.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use indexmap::IndexMap;
use rosc::{OscMessage, OscPacket, OscType};

use crate::control::{ControlAddress, Mapping};
use crate::params::{Snapshots, Update};

/// The sender that was heard from longest ago makes way for a new one.
const MAX_SENDERS: usize = 16;
const MAX_ADDRESSES: usize = 1024;

/// Less than a fader's pixel, and more than rounding to 32 bits.
const SMALLEST_MOVE: f64 = 1e-4;

pub struct Replies {
    /// 0 for the one that each has sent from.
    port: u16,
    /// For each sender, the numbers that it shows at each address.
    senders: IndexMap<SocketAddr, HashMap<String, Vec<f64>>>,
    /// What the last packets were worked out from, until a sender sets something.
    last: Option<(Snapshots, Arc<[Mapping]>)>,
}

impl Replies {
    pub fn new(port: u16) -> Self {
        Self { port, senders: IndexMap::new(), last: None }
    }

    /// A sender has set something, and so need not be told of it.
    pub fn note(&mut self, mut sender: SocketAddr, address: &str, numbers: Vec<f64>) {
        self.last = None;
        if self.port != 0 {
            sender.set_port(self.port);
        }
        let mut shown = self.senders.shift_remove(&sender).unwrap_or_default();
        if shown.len() < MAX_ADDRESSES || shown.contains_key(address) {
            shown.insert(address.to_owned(), numbers);
        }
        self.senders.shift_insert(0, sender, shown);
        self.senders.truncate(MAX_SENDERS);
    }

    /// Packets for what has moved. Each sender gets every mapped fader, and the parameters that it has set by their
    /// own addresses.
    pub fn due(&mut self, values: &Snapshots, mappings: &Arc<[Mapping]>) -> Vec<(Vec<u8>, SocketAddr)> {
        let last = self.last.replace((values.clone(), mappings.clone()));
        if last.is_some_and(|last| last.0.same(values) && Arc::ptr_eq(&last.1, mappings)) {
            return Vec::new();
        }
        let mut packets = Vec::new();
        for (sender, shown) in &mut self.senders {
            let own = shown.keys().filter_map(|address| {
                let (effect, path) = Update::split_address(address);
                let numbers = values.inspect_destination(effect, path, |_, value| value.numbers());
                Some((address.clone(), numbers.ok()?))
            });
            let mapped = mappings.iter().rev().filter_map(|mapping| fader(mapping, values));
            for (address, numbers) in own.chain(mapped).collect::<HashMap<_, _>>() {
                let is_shown = |known: &Vec<f64>| {
                    !known.is_empty()
                        && known.iter().zip(&numbers).all(|(a, b)| (a - b).abs() < SMALLEST_MOVE)
                };
                if !numbers.is_empty() && !shown.get(&address).is_some_and(is_shown) {
                    let args = numbers.iter().map(|number| OscType::Float(*number as f32)).collect();
                    let message = OscPacket::Message(OscMessage { addr: address.clone(), args });
                    packets.extend(rosc::encoder::encode(&message).map(|packet| (packet, *sender)));
                    shown.insert(address, numbers);
                }
            }
        }
        packets
    }
}

/// The address and the positions of an OSC control that is mapped to a parameter.
fn fader(mapping: &Mapping, values: &Snapshots) -> Option<(String, Vec<f64>)> {
    let (Some(ControlAddress::Osc(address)), (effect, path)) = (&mapping.from, mapping.parameter()?) else {
        return None;
    };
    let positions =
        values.inspect_destination(effect, path, |schema, value| mapping.positions(schema, &value));
    Some((address.clone(), positions.ok()?))
}
