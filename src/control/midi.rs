//! Listens to every MIDI input there is, whenever it is plugged in.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

use midir::{MidiInput, MidiInputConnection};

use super::address::ControlAddress;
use super::jack::Jack;
use super::mapper::Mapper;
use super::midi_clock::MidiClocks;
use super::midi_queue::{CLIENT, MidiMessage, MidiSender};
use crate::sound::hush_alsa;

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Messages that may wait.
const BACKLOG: usize = 4096;

/// The names of the inputs that are there now.
pub fn inputs() -> Vec<String> {
    hush_alsa();
    let system = MidiInput::new(CLIENT).into_iter().flat_map(|midi| {
        midi.ports().iter().filter_map(|port| midi.port_name(port).ok()).collect::<Vec<_>>()
    });
    let jack = Jack::open(mpsc::sync_channel(0).0);
    system
        .chain(jack.iter().flat_map(Jack::sources).map(|name| name.to_string_lossy().into_owned()))
        .collect()
}

/// For as long as the program runs.
pub fn listen(mapper: Arc<Mapper>) {
    let (sender, messages) = mpsc::sync_channel(BACKLOG);
    std::thread::spawn(move || keep_connected(&sender));
    std::thread::spawn(move || {
        pollster::block_on(mapper.engine.loaded());
        let (start, mut clock, mut complained) = (Instant::now(), MidiClocks::default(), HashSet::new());
        loop {
            let mut tempo = None;
            if let Ok(MidiMessage { bytes, length, came, input }) = messages.recv_timeout(LOOK_EVERY) {
                tempo = clock.hear(input, &bytes[..length], came.duration_since(start).as_secs_f64());
                if let Some((address, position)) = ControlAddress::of_midi(&bytes[..length])
                    && let Some(commands) = mapper.commands(&address, &[position])
                    && let Some(reason) = pollster::block_on(mapper.engine.perform_together(commands))
                        .into_iter()
                        .find_map(Result::err)
                    && complained.insert(address.clone())
                {
                    tracing::warn!("ignored {address}: {reason}");
                }
            }
            if let Some(tempo) = tempo.or_else(|| clock.wait(start.elapsed().as_secs_f64())) {
                mapper.engine.post(tempo);
            }
        }
    });
}

/// The system's inputs by their ids, each with its name.
type Connections = HashMap<String, (String, MidiInputConnection<()>)>;

fn keep_connected(sender: &SyncSender<MidiMessage>) {
    let (mut connections, mut jack) = (Connections::new(), None::<Jack>);
    loop {
        hush_alsa();
        connect_new(&mut connections, sender);
        jack = jack.filter(Jack::is_alive).or_else(|| Jack::open(sender.clone()));
        let system: Vec<_> = connections.values().map(|(name, _)| name.as_str()).collect();
        if let Some(jack) = &jack {
            jack.connect_new(|device| !may_be_among(device, &system));
            jack.separate_clocks();
        }
        std::thread::sleep(LOOK_EVERY);
    }
}

/// Whether JACK may only be passing on one of the system's inputs, which would then be heard twice.
fn may_be_among(device: &str, system: &[&str]) -> bool {
    // ALSA has this one with or without any device.
    let is_loopback = |name: &str| name.contains("Midi Through");
    system.iter().any(|input| !is_loopback(input) || is_loopback(device))
}

fn connect_new(connections: &mut Connections, sender: &SyncSender<MidiMessage>) {
    let ports = MidiInput::new(CLIENT).map(|midi| midi.ports()).unwrap_or_default();
    connections.retain(|id, _| ports.iter().any(|port| port.id() == *id));
    for port in ports {
        if !connections.contains_key(&port.id())
            && let Ok(midi) = MidiInput::new(CLIENT)
            && let (Ok(name), queue) = (midi.port_name(&port), MidiSender::new(sender.clone()))
            && let Ok(connection) =
                midi.connect(&port, "in", move |_, message, ()| queue.put(message, Instant::now()), ())
        {
            tracing::info!("listening to MIDI from {name}");
            connections.insert(port.id(), (name, connection));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loopback_of_alsa_hides_no_device_of_jack() {
        let through = "Midi Through:Midi Through Port-0 14:0";
        assert!(!may_be_among("system:midi_capture_1", &[through]));
        assert!(may_be_among("system:midi_capture_1", &[through, "Keys:Keys MIDI 1 20:0"]));
        assert!(may_be_among("a2j:Midi Through [14] (capture): Midi Through Port-0", &[through]));
    }
}
