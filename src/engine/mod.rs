//! Owns the live state: commands in, frames and events out.

mod report;

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::broadcast;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::params::Store;
use crate::picture::{Picture, RawPicture};
use crate::project::{Config, Keeper, Memory, Project};
use crate::scene::{Gesture, Pointer};
pub use report::*;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// No such effect, target, buffer or pass.
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    /// The effect has never loaded or cannot be drawn.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Broken(Diagnostics),
    /// There is no GPU to be had just now.
    #[error("{0}")]
    Unavailable(String),
}

#[derive(Clone, Debug)]
pub struct Options {
    pub effect: Option<String>,
    pub size: [u32; 2],
    pub paused: bool,
    pub memory: Memory,
}

/// What changed; ask the engine for the new state. Values are heard from the store.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The active effect, the clock's settings, the size or the view.
    Status,
    Effects,
    Diagnostics,
    /// Paths from the project's root.
    Files(Vec<String>),
}

/// Which picture to take.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The finished picture if `None`. A level is `name[2]`.
    pub target: Option<String>,
    /// Stop after this entry of `passes`; the target then defaults to the one that it wrote.
    pub pass: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Preview {
    pub number: u64,
    pub jpeg: Bytes,
}

/// A handle to the running engine. Cheap to clone; nothing here blocks.
#[derive(Clone)]
pub struct Engine {}

impl Engine {
    /// Returns once every effect has had its first load and the GPU is open.
    pub fn start(_project: Project, _config: &Config, _options: Options) -> Result<Self, Error> { todo!() }
    /// Saves what is unsaved, before a clean exit.
    pub fn close(&self) { todo!() }
    pub fn project(&self) -> &Project { todo!() }
    pub fn store(&self) -> &Arc<Store> { todo!() }
    pub fn keeper(&self) -> &Arc<Keeper> { todo!() }
    pub fn events(&self) -> broadcast::Receiver<Event> { todo!() }
    pub fn status(&self) -> Status { todo!() }
    pub fn effects(&self) -> Vec<EffectInfo> { todo!() }
    pub fn diagnostics(&self) -> Diagnostics { todo!() }
    /// Why the store has no schema for an effect: `NotFound` or `Broken`.
    pub fn why_missing(&self, _effect: &str) -> Error { todo!() }
    /// Answers once the switch has been made, or has failed.
    pub async fn activate(&self, _effect: &str) -> Result<(), Error> { todo!() }
    /// Reloads whatever uses a file that was just written, without waiting for the watcher.
    pub async fn reload(&self, _path: &str) { todo!() }
    pub fn clock(&self) -> Clock { todo!() }
    pub async fn set_clock(&self, _change: ClockChange) -> Result<Clock, Error> { todo!() }
    pub async fn step(&self, _frames: u32) -> Result<Clock, Error> { todo!() }
    pub async fn reset(&self) -> Result<Clock, Error> { todo!() }
    /// Movement with the button down also reaches the scenes as a drag.
    pub fn point(&self, _pointer: Pointer) { todo!() }
    pub fn gesture(&self, _gesture: Gesture) { todo!() }
    /// Includes every update, switch and load that came before the call.
    pub async fn picture(&self, _view: View) -> Result<Picture, Error> { todo!() }
    pub async fn raw_picture(&self, _view: View) -> Result<RawPicture, Error> { todo!() }
    /// The raw channels at a position from (0, 0) at the top left to (1, 1).
    pub async fn pixel(&self, _view: View, _at: [f32; 2]) -> Result<Vec<f32>, Error> { todo!() }
    pub async fn resources(&self) -> Result<Resources, Error> { todo!() }
    /// Every draw pass as it runs, repeats unrolled, freshly timed.
    pub async fn passes(&self) -> Result<Vec<PassInfo>, Error> { todo!() }
    pub async fn buffer(&self, _name: &str) -> Result<BufferContents, Error> { todo!() }
    /// The first preview numbered above `after` (0 for any). Encoded once for all who wait, and only for them.
    pub async fn preview(&self, _after: u64) -> Preview { todo!() }
}

pub struct BufferContents {}

impl BufferContents {
    /// A JSON array of the live items. Slow for millions of them, so keep it off the async threads.
    pub fn json(&self) -> Vec<u8> { todo!() }
}

/// One effect, driven by hand on the caller's thread: no watcher, no wall clock.
pub struct Offline {}

/// A picture on its way from the GPU. It can be waited for on another thread.
pub struct Pending<T>(std::marker::PhantomData<T>);

impl<T> Pending<T> {
    pub fn wait(self) -> Result<T, Error> { todo!() }
}

impl Offline {
    /// Loads the effect and declares it in the store. Apply values next: the first frame resets with them.
    pub fn open(_project: &Project, _config: &Config, _store: &Arc<Store>, _effect: &str, _size: [u32; 2]) -> Result<Self, Error> { todo!() }
    /// Runs the steps and transitions up to `time`, which never goes back.
    pub fn advance_to(&mut self, _time: f64) -> Result<(), Error> { todo!() }
    pub fn picture(&mut self, _view: &View) -> Result<Pending<Picture>, Error> { todo!() }
    pub fn raw_picture(&mut self, _view: &View) -> Result<Pending<RawPicture>, Error> { todo!() }
    /// Runs one whole frame, a step and a draw, and waits for it. With `timed`, gives each pass's time too,
    /// which slows the frame.
    pub fn frame(&mut self, _timed: bool) -> Result<Vec<PassTime>, Error> { todo!() }
    pub fn adapter(&self) -> String { todo!() }
    pub fn warnings(&self) -> Diagnostics { todo!() }
}
