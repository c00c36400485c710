//! MIDI and OSC controllers: a mapping turns each one's message into a command.

mod activity;
mod address;
mod jack;
mod mapper;
mod mapping;
mod midi;
mod midi_clock;
mod midi_queue;
mod route;

pub use address::ControlAddress;
pub use mapper::{Mapper, stored_mappings};
pub use mapping::Mapping;
pub use midi::{inputs as midi_inputs, listen as listen_to_midi};
