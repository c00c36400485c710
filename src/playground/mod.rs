//! What runs, with which values, at which time: one value with no threads, locks or wall clock.
//!
//! Three things go in: `Command`s, the `Outcome`s of the `Job`s that it asks for, and the passing of time. Out come
//! the `Turn`s that a renderer plays. The same inputs in the same order give the same turns, so a recording is a list
//! of commands.

mod answers;
mod apply;
mod clock;
mod command;
mod cues;
mod error;
mod fade;
mod gestures;
mod hearing;
mod input;
mod instance;
mod job;
mod keyboard;
mod listening;
mod loads;
mod metronome;
mod pending;
mod pointer;
mod recording;
mod report;
mod sources;
mod switch;
mod take;
mod timeline;
mod turn;
mod values;
mod video_frames;
mod wanted;

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use crate::diagnostic::Diagnostic;
use crate::gpu::{Gpu, Successor};
use crate::params::{Notice, Store};
use crate::project::{Config, EffectFile};
pub use clock::{Clock, ClockChange, ClockReading, ROUNDING, Stamp};
pub use command::{ClientId, Command, Phase, Reply, Texts, Ticket};
pub use error::Error;
pub use hearing::{Sound, Sounding};
use instance::Instance;
use job::Loading;
pub use job::{Content, Decoded, Job, Outcome, Request, Sample, VersionId};
use pending::Awaited;
pub use take::Entry;
pub use timeline::{Cue, Origin, Remark, Timeline};
pub use turn::{Pace, Playing, Turn};
pub use values::rehearse;

pub struct Playground {
    clock: Clock,
    store: Store,
    size: [u32; 2],
    mouse: pointer::SharedMouse,
    ways_back: pointer::WaysBack,
    keyboard: keyboard::Keyboard,
    hearing: hearing::Hearing,
    camera: input::CameraFeed,
    /// How often simulations have been sent back to their start.
    resets: u64,

    instances: IndexMap<String, Instance>,
    layers: fade::Layers,
    switches: Vec<pending::Switch>,
    /// The effects that are shown or about to be, each after those inside it.
    wanted: Vec<String>,
    /// Those of them that an input waits for, and that have yet to show that they can draw.
    untried: Vec<String>,
    /// Those that keep their state though nothing shows them, the latest first.
    idle: Vec<String>,

    device: Device,
    effects_to_load: Scope,
    listing: Loading,
    config_file: Loading,
    config: Config,
    config_error: Option<Diagnostic>,
    /// The config's, unless a timeline has brought its own.
    configured: Map<String, Json>,
    loop_budget: u32,

    cues: Option<timeline::Cues>,
    remarks: Vec<Remark>,
    recording: Option<take::Take>,
    awaited: Vec<(Ticket, Awaited)>,
    answers: Vec<(Ticket, Result<(), Error>)>,
    /// Whether something has happened that no turn has told of.
    has_changes: bool,
    revision: u64,
    last_id: u64,
}

/// Which effects are loaded.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Scope {
    /// In a live run, from its first frame on.
    All,
    /// Only those that are shown, or that a timeline names.
    Needed,
}

enum Device {
    Opening,
    Open(Arc<Gpu>),
    Lost {
        reason: String,
        /// What to open in its place, until a job has been asked to.
        successor: Option<Box<Successor>>,
    },
}

impl Playground {
    /// `active` runs as soon as it can. The GPU is still to come, as `Outcome::Opened`.
    pub fn new(effects: Vec<EffectFile>, active: &str, config: Config, size: [u32; 2]) -> Self {
        let mut store = Store::default();
        store.configure(&config.params);
        let mut playground = Self {
            clock: Clock::default(),
            store,
            size,
            mouse: Default::default(),
            ways_back: Default::default(),
            keyboard: Default::default(),
            hearing: Default::default(),
            camera: Default::default(),
            resets: 0,
            instances: IndexMap::new(),
            layers: fade::Layers::new(active),
            switches: Vec::new(),
            wanted: Vec::new(),
            untried: Vec::new(),
            idle: Vec::new(),
            device: Device::Opening,
            effects_to_load: Scope::Needed,
            listing: Loading::default(),
            config_file: Loading::default(),
            configured: config.params.clone(),
            loop_budget: config.engine.loop_budget,
            config,
            config_error: None,
            cues: None,
            remarks: Vec::new(),
            recording: None,
            awaited: Vec::new(),
            answers: Vec::new(),
            has_changes: true,
            revision: 0,
            last_id: 0,
        };
        playground.complete(Outcome::Scanned(effects));
        playground
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.store.take_notices()
    }
}
