//! What the owner, the render thread and the tuner say to each other.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::oneshot;

use super::publisher::Part;
use super::recorder::Recorder;
use crate::diagnostic::Diagnostic;
use crate::gpu::Build;
use crate::params::Expectation;
use crate::playground::{Command, Error, Outcome, Reply, Turn, VersionId};
use crate::renderer::Renderer;
use crate::sound::Tap;
use crate::texture::Image;

pub type Answer = oneshot::Sender<Result<Reply, Error>>;

/// A look at the renderer, which changes nothing.
pub type Query = Box<dyn FnOnce(&mut Renderer) + Send>;

#[expect(clippy::large_enum_variant, reason = "few messages wait at a time")]
pub enum Message {
    Command(Command, Option<Answer>),
    /// With no frame between them. Each is refused unless the values are as expected, and that stops no other.
    Commands(Vec<(Expectation, Command)>, oneshot::Sender<Vec<Result<Reply, Error>>>),
    Outcome(Outcome),
    /// The camera's picture, or why there is none.
    Seen(Result<Image, String>),
    /// Passed on to the render thread once all that came before has loaded.
    Query(Query),
    Record(Recorder, Answer),
    StopRecording(oneshot::Sender<Option<Recorder>>),
    /// For an effect, and a time of the clock.
    Opening(String, f64, oneshot::Sender<Opening>),
    /// The autosave has other diagnostics.
    AutosaveChanged,
    /// What is wrong with a part now.
    Report(Part, Option<Diagnostic>),
    /// Asks for a reader of what is heard.
    SoundTap(oneshot::Sender<Option<Tap>>),
    /// The first frame has had its head start.
    LoadAll,
    /// From the render thread, which waits for the `Progress`.
    Advance {
        outcomes: Vec<Outcome>,
        reach: Reach,
        simulates: bool,
    },
    /// From the tuner: it has done all that this asks for.
    Tuned(Situation),
    /// From the render thread: it needs no more frames until something changes.
    Rest,
}

/// What brings another playground to an effect as it runs here.
pub struct Opening {
    pub commands: Vec<Command>,
    /// The sound file that is heard.
    pub track: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// No time passes.
    Here,
    /// As far as the wall clock has gone by then. Time that the last frame did not get through is given up, which is
    /// how the clock slows on a machine that cannot keep up.
    Until(Instant),
    /// On to the same goal.
    Onward,
}

pub struct Progress {
    pub turns: Vec<Turn>,
    pub is_behind: bool,
    pub is_running: bool,
    pub needs_time: bool,
    /// Steps have been asked for, and need not wait for the wall clock.
    pub is_hurried: bool,
}

/// What the render thread is woken with.
pub enum Call {
    Changed { is_urgent: bool },
    Query(Query),
}

/// What the tuner is to work on. Any change calls off the work under way.
#[derive(Default, Clone)]
pub struct Situation {
    pub running: Vec<(String, VersionId, Arc<Build>)>,
    /// Whether a pipeline's first run would now hold up no frame.
    pub has_time: bool,
}

impl PartialEq for Situation {
    fn eq(&self, other: &Self) -> bool {
        let address = |(_, _, build): &(_, _, Arc<Build>)| Arc::as_ptr(build);
        self.has_time == other.has_time
            && self.running.iter().map(address).eq(other.running.iter().map(address))
    }
}
