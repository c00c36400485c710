//! Owns the live state: commands in, frames and events out.
//!
//! The `loader` thread turns files into builds, and the `renderer` thread plays the active one. Neither waits for
//! the other, nor for anyone who holds an `Engine`. `Offline` drives the same `Player` with no threads at all.

mod catalog;
mod clock;
mod handle;
mod images;
mod inspect;
mod loader;
mod offline;
mod player;
mod renderer;
mod report;
mod scenes;
mod shared;
mod start;
#[cfg(test)]
mod tests;

pub use handle::{Engine, Preview};
pub use inspect::{BufferContents, Pending, View};
pub use offline::Offline;
pub use report::*;
pub use shared::Event;
pub use start::Options;
