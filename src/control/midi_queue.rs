//! Carries MIDI messages from the threads that receive them, which must neither allocate nor block.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::Instant;

/// Our name in the system's patch bay.
pub const CLIENT: &str = "cutwater";

/// Up to three bytes, which is all but system exclusives.
pub struct MidiMessage {
    pub bytes: [u8; 3],
    pub length: usize,
    pub came: Instant,
    pub input: usize,
}

/// One input's end of the queue.
pub struct MidiSender {
    sender: SyncSender<MidiMessage>,
    /// Tells one input's messages from another's.
    pub input: usize,
}

impl MidiSender {
    pub fn new(sender: SyncSender<MidiMessage>) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self { sender, input: COUNT.fetch_add(1, Ordering::Relaxed) }
    }

    /// Drops the message if the queue is full.
    pub fn put(&self, message: &[u8], came: Instant) {
        let mut bytes = [0; 3];
        if let Some(start) = bytes.get_mut(..message.len()) {
            start.copy_from_slice(message);
            let _ =
                self.sender.try_send(MidiMessage { bytes, length: message.len(), came, input: self.input });
        }
    }
}
