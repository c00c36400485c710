//! Sends changes back to those who have sent OSC, so that their faders follow.

use std::collections::HashMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::{Mutex, MutexGuard};
use rosc::{OscMessage, OscPacket, OscType};

use crate::control::{Address, Desk};
use crate::engine::Engine;
use crate::params::Update;

const PERIOD: Duration = Duration::from_millis(30);

/// The sender that was heard from longest ago makes way for a new one.
const MAX_SENDERS: usize = 16;
const MAX_ADDRESSES: usize = 1024;

/// Less than a fader's pixel, and more than rounding to 32 bits.
const SMALLEST_MOVE: f64 = 1e-4;

/// For each sender, the numbers that it shows at each address.
type Senders = IndexMap<SocketAddr, HashMap<String, Vec<f64>>>;

pub struct Replies {
    /// 0 for the one that each has sent from.
    port: u16,
    senders: Arc<Mutex<Senders>>,
}

impl Replies {
    pub fn start(socket: UdpSocket, port: u16, engine: Engine, desk: Arc<Desk>) -> Self {
        let senders = Arc::<Mutex<Senders>>::default();
        let shared = senders.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(PERIOD);
                reply(&socket, &mut shared.lock(), &engine, &desk);
            }
        });
        Self { port, senders }
    }

    /// For as long as a packet is carried out. Until then the values are older than its sender's faders.
    pub fn hold(&self) -> Held<'_> {
        Held { port: self.port, senders: self.senders.lock() }
    }
}

/// No replies go out while this lives.
pub struct Held<'a> {
    port: u16,
    senders: MutexGuard<'a, Senders>,
}

impl Held<'_> {
    /// A sender has set something, and so need not be told of it.
    pub fn note(&mut self, mut sender: SocketAddr, address: &str, numbers: Vec<f64>) {
        if self.port != 0 {
            sender.set_port(self.port);
        }
        let senders = &mut self.senders;
        let mut shown = senders.shift_remove(&sender).unwrap_or_default();
        if shown.len() < MAX_ADDRESSES || shown.contains_key(address) {
            shown.insert(address.to_owned(), numbers);
        }
        senders.shift_insert(0, sender, shown);
        senders.truncate(MAX_SENDERS);
    }
}

/// Each sender gets every mapped fader, and the parameters that it has set by their own addresses.
fn reply(socket: &UdpSocket, senders: &mut Senders, engine: &Engine, desk: &Desk) {
    let (values, mappings) = (engine.values(), desk.mappings().borrow().clone());
    for (sender, shown) in senders {
        let own = shown.keys().filter_map(|address| {
            let (effect, path) = Update::split_address(address);
            Some((
                address.clone(),
                values.inspect_destination(effect, path, |_, value| value.numbers()).ok()?,
            ))
        });
        let mapped = mappings.iter().rev().filter_map(|mapping| {
            let (Some(Address::Osc(address)), (effect, path)) = (&mapping.from, mapping.parameter()?) else {
                return None;
            };
            Some((
                address.clone(),
                values
                    .inspect_destination(effect, path, |schema, value| mapping.positions(schema, &value))
                    .ok()?,
            ))
        });
        for (address, numbers) in own.chain(mapped).collect::<HashMap<_, _>>() {
            let is_shown =
                |known: &Vec<f64>| known.iter().zip(&numbers).all(|(a, b)| (a - b).abs() < SMALLEST_MOVE);
            if !numbers.is_empty()
                && !shown.get(&address).is_some_and(|known| !known.is_empty() && is_shown(known))
            {
                let args = numbers.iter().map(|number| OscType::Float(*number as f32)).collect();
                if let Ok(packet) =
                    rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.clone(), args }))
                {
                    // It may have left.
                    let _ = socket.send_to(&packet, sender);
                }
                shown.insert(address, numbers);
            }
        }
    }
}
