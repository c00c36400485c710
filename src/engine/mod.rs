//! Puts a playground and a renderer to work.
//!
//! Live, one task owns the playground and feeds it from a channel. Jobs and the renderer have threads of their own,
//! and an `Engine` reads what was last published, so nobody waits for a slower party. `Offline` runs the same
//! playground, jobs and renderer by hand.

mod audio;
mod handle;
mod jobs;
mod messages;
mod offline;
mod owner;
mod pacer;
mod published;
mod publisher;
mod recorder;
mod restored;
mod script;
mod soundtrack;
mod start;
#[cfg(test)]
mod tests;
mod tuner;

pub use crate::playground::{ClockChange, ClockReading, Error};
pub use crate::renderer::{Drawing, PassInfo, PassTime, Resources, View};
pub use audio::read_track;
pub use handle::Engine;
pub use offline::{Offline, Setup};
pub use published::{EffectInfo, Event, Status, StreamState, StreamStatus};
pub use publisher::Part;
pub use recorder::Recorded;
pub use script::Script;
pub use soundtrack::Soundtrack;
pub use start::Options;
