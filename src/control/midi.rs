//! Listens to every MIDI input there is, whenever it is plugged in.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

use midir::{MidiInput, MidiInputConnection};

use super::jack::Jack;
use super::midi_clock::MidiClock;
use super::{Address, Desk};
use crate::sound::hush_alsa;

pub(super) const CLIENT: &str = "cutwater";

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Messages that may wait. JACK's thread must not allocate or block, so more are dropped.
const BACKLOG: usize = 4096;

/// A message of up to three bytes, which is all but system exclusives.
pub(super) struct Packet {
    bytes: [u8; 3],
    length: usize,
    came: Instant,
}

#[derive(Clone)]
pub(super) struct Inbox(SyncSender<Packet>);

impl Inbox {
    pub(super) fn put(&self, message: &[u8]) {
        let mut bytes = [0; 3];
        if let Some(start) = bytes.get_mut(..message.len()) {
            start.copy_from_slice(message);
            let _ = self.0.try_send(Packet { bytes, length: message.len(), came: Instant::now() });
        }
    }
}

/// The names of the inputs that are there now.
pub fn inputs() -> Vec<String> {
    hush_alsa();
    let system = MidiInput::new(CLIENT).into_iter().flat_map(|midi| {
        midi.ports().iter().filter_map(|port| midi.port_name(port).ok()).collect::<Vec<_>>()
    });
    let jack = Jack::open(Inbox(mpsc::sync_channel(0).0));
    system
        .chain(jack.iter().flat_map(Jack::sources).map(|name| name.to_string_lossy().into_owned()))
        .collect()
}

/// For as long as the program runs.
pub fn listen(desk: Arc<Desk>) {
    let (sender, packets) = mpsc::sync_channel(BACKLOG);
    std::thread::spawn(move || keep_connected(&Inbox(sender)));
    std::thread::spawn(move || {
        let (start, mut clock, mut complained) = (Instant::now(), MidiClock::default(), HashSet::new());
        loop {
            let mut tempo = None;
            if let Ok(Packet { bytes, length, came }) = packets.recv_timeout(LOOK_EVERY) {
                tempo = clock.hear(&bytes[..length], came.duration_since(start).as_secs_f64());
                if let Some((address, position)) = Address::of_midi(&bytes[..length])
                    && let Some(Err(reason)) = desk.play(&address, &[position])
                    && complained.insert(address.clone())
                {
                    tracing::warn!("ignored {address}: {reason}");
                }
            }
            if let Some(tempo) = tempo.or_else(|| clock.wait(start.elapsed().as_secs_f64())) {
                desk.engine.post(tempo);
            }
        }
    });
}

fn keep_connected(inbox: &Inbox) {
    let (mut connections, mut jack) = (HashMap::new(), None::<Jack>);
    loop {
        hush_alsa();
        connect_new(&mut connections, inbox);
        jack = jack.filter(Jack::is_alive).or_else(|| Jack::open(inbox.clone()));
        // A device that JACK passes on from the system would be heard twice.
        jack.iter().for_each(|jack| jack.connect_new(connections.is_empty()));
        std::thread::sleep(LOOK_EVERY);
    }
}

fn connect_new(connections: &mut HashMap<String, MidiInputConnection<()>>, inbox: &Inbox) {
    let ports = MidiInput::new(CLIENT).map(|midi| midi.ports()).unwrap_or_default();
    connections.retain(|id, _| ports.iter().any(|port| port.id() == *id));
    for port in ports {
        if !connections.contains_key(&port.id())
            && let Ok(midi) = MidiInput::new(CLIENT)
            && let (Ok(name), inbox) = (midi.port_name(&port), inbox.clone())
            && let Ok(connection) = midi.connect(&port, "in", move |_, message, ()| inbox.put(message), ())
        {
            tracing::info!("listening to MIDI from {name}");
            connections.insert(port.id(), connection);
        }
    }
}
