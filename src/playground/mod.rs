//! What runs, with which values, at which time: one value with no threads, locks or wall clock.
//!
//! Three things go in: `Command`s, the `Outcome`s of the `Job`s that it asks for, and the passing of time. Out come
//! the `Turn`s that a renderer plays. The same inputs in the same order give the same turns, so a recording is a list
//! of commands.

mod answers;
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
mod loads;
mod metronome;
mod pointer;
mod recording;
mod reel;
mod report;
mod sources;
mod switch;
mod turn;
mod values;
mod wanted;

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use crate::diagnostic::Diagnostic;
use crate::gpu::{Gpu, Successor};
use crate::params::{Notice, Store, Transition};
use crate::project::{Config, EffectFile};
use crate::scene::Gesture;
use crate::texture::Source;
use answers::Awaited;
pub use clock::{Clock, ClockChange, ClockReading, ROUNDING, Stamp};
pub use command::{ClientId, Command, Phase, Reply, Texts, Ticket};
pub use cues::{Cue, Origin, Remark, Timeline};
pub use error::Error;
pub use hearing::{Sound, Sounding};
use instance::Instance;
use job::Loading;
pub use job::{Content, Decoded, FilmFrame, Job, Outcome, Request, Sample, VersionId};
pub use recording::Entry;
pub use turn::{Pace, Playing, Turn};
pub use values::rehearse;

const MAX_ZOOM: f32 = 100.0;

pub struct Playground {
    clock: Clock,
    store: Store,
    size: [u32; 2],
    mouse: pointer::SharedMouse,
    ways_back: gestures::WaysBack,
    keyboard: keyboard::Keyboard,
    hearing: hearing::Hearing,
    sight: sources::Sight,
    /// How often simulations have been sent back to their start.
    resets: u64,

    instances: IndexMap<String, Instance>,
    layers: fade::Layers,
    switches: Vec<switch::Switch>,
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

    cues: Option<cues::Cues>,
    remarks: Vec<Remark>,
    recording: Option<recording::Recording>,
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
    /// With what to open in its place, until a job has been asked to.
    Lost(Option<Box<Successor>>),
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
            sight: Default::default(),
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

    /// Carries out a command at the present stamp. One that is refused changes nothing.
    pub fn apply(&mut self, command: Command) -> Result<Reply, Error> {
        let reply = self.perform(command);
        self.reconcile();
        reply
    }

    fn perform(&mut self, mut command: Command) -> Result<Reply, Error> {
        values::address(&mut command, self.active(), &self.store, |name| self.instances.contains_key(name));
        let entry = self.prepare_entry(&command);
        let is_change = match command {
            Command::Wait | Command::Reload { .. } | Command::Gesture { .. } => false,
            Command::Hear(_) => self.reacts_to_sound(),
            Command::Key { .. } => self.reads(&Source::Keyboard),
            _ => true,
        };
        let mut gesture = None;
        let mut reply = Reply::Done;
        match command {
            Command::Update { .. }
            | Command::Preset { .. }
            | Command::Restore { .. }
            | Command::Drive { .. } => {
                reply = self.change_values(command)?;
            }
            Command::Switch { effect, over, ease } => {
                reply = Reply::Later(self.ask_to_switch(effect, Transition::requested(over, ease)?));
            }
            Command::Hear(heard) => self.hearing.take(heard),
            Command::Tempo { bpm, beats } => self.set_tempo(bpm, beats)?,
            Command::Tap => self.tap()?,
            Command::Clock(change) => self.clock.change(change)?,
            Command::Step { frames } => {
                self.clock.owe(frames);
                reply = self.answer_after(Awaited::Steps);
            }
            Command::Reset => {
                self.clock.reset();
                self.refuse(Awaited::Steps, "a reset came before the steps were done");
                self.restart_simulations();
            }
            Command::Pointer { client, position, down } => {
                gesture = self.mouse.point(client, position, down).map(|drag| (client, drag));
            }
            Command::Key { code, down } => self.keyboard.set(code, down),
            Command::Zoom { client, by } => {
                gesture = Some((client, Gesture::Zoom { by: by.clamp(MAX_ZOOM.recip(), MAX_ZOOM) }));
            }
            Command::Gesture { client, phase } => self.mark_gesture(client, phase),
            Command::Resize { size } => self.resize(size)?,
            Command::Save { effect, main, files, lifted } => self.save(effect, main, files, lifted)?,
            Command::Reload { paths } => {
                self.reload(&paths);
                reply = self.answer_after(Awaited::Loads);
            }
            Command::Configure { params, loop_budget } => self.configure(params, loop_budget)?,
            Command::Loading { effect, input, done } => self.hold(&effect, input, done),
            Command::Wait => {}
        }
        self.has_changes |= is_change;
        if let Some(entry) = entry {
            self.record(entry);
        }
        if let Some((client, gesture)) = gesture {
            self.follow_gesture(client, gesture);
        }
        Ok(reply)
    }

    /// Plays the cues that are due, works out what must load, and answers what no longer has to wait.
    fn reconcile(&mut self) {
        self.play_cues();
        self.follow_wanted();
        while self.refuse_a_switch() || self.is_cue_ready() {
            self.play_cues();
            self.follow_wanted();
        }
        self.follow_track();
        self.has_changes |=
            self.has_trials() && !self.instances.values().any(|instance| instance.is_being_tried);
        self.follow_recording();
        self.answer_awaited();
    }

    fn restart_simulations(&mut self) {
        self.resets += 1;
        self.keyboard.restart();
        self.store.finish_transitions();
        self.layers.advance(f64::INFINITY);
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.store.take_notices()
    }
}
