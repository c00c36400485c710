//! What the owner and the render thread publish. Reading it takes no lock of theirs.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use arc_swap::{ArcSwap, ArcSwapOption};
use serde::Serialize;
use tokio::sync::{SetOnce, broadcast, watch};
use utoipa::ToSchema;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::gpu::Frame;
use crate::params::Snapshots;
use crate::playground::{Clock, Error, Sounding};
use crate::renderer::PassTime;
use crate::shader::probe::Place;

pub const SECOND: Duration = Duration::from_secs(1);

/// What changed; ask the engine for the new state.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// What runs, the clock's settings, the size, the view or the recording.
    Status,
    Effects,
    Diagnostics,
    /// Paths from the project's root.
    Files(Vec<String>),
    /// This effect's presets, or its history.
    Presets(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Status {
    pub version: String,
    pub adapter: String,
    pub effect: String,
    /// Every effect in the picture: the active one, those that it fades in from, and those inside any of them.
    pub running: Vec<String>,
    /// Whether a cross-fade is under way.
    pub fading: bool,
    /// Whether a shader reads the keyboard.
    pub reads_keys: bool,
    /// The file that is being recorded to.
    pub recording: Option<String>,
    /// How `--stream` is doing.
    pub stream: Option<StreamStatus>,
    pub size: [u32; 2],
    /// Steps since the clock's zero.
    pub frame: u64,
    pub time: f64,
    pub paused: bool,
    pub speed: f64,
    /// Frames drawn in the last second; 0 for a still picture.
    pub fps: f64,
    /// Frames drawn since the start.
    pub drawn: u64,
    /// Pipelines that the picture has had to wait for since the start.
    pub compiled: u64,
    /// Whether the background is still making ready for a change of numbers, or compiling the last one in.
    pub tuning: bool,
    /// GPU time of each pass in a recent frame.
    pub passes: Vec<PassTime>,
    /// The active effect's statements that `/// @watch` follows.
    pub watches: Vec<Place>,
    /// The matrix from the effect's world to clip space, column by column, if it has a world.
    pub view: Option<Vec<f64>>,
    /// What each scene reports, by its name: `mesh` gives its `centre` and `scale`.
    #[schema(value_type = Object)]
    pub scenes: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct StreamStatus {
    /// The file, or the URL without its key.
    pub to: String,
    pub size: [u32; 2],
    pub state: StreamState,
    pub problem: Option<String>,
    /// Frames since the start, at 60 a second.
    pub frames: u64,
    /// Those of them that were not sent.
    pub dropped: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum StreamState {
    #[default]
    Connecting,
    Live,
    /// Frames were dropped in the last few seconds.
    Slow,
    /// The receiver is being called again.
    Down,
    /// The file could not be written.
    Ended,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct EffectInfo {
    pub name: String,
    pub description: String,
    pub active: bool,
    /// Whether it comes from the binary and not from the project's folder.
    pub builtin: bool,
    /// Its shaders and manifests, the main one first, as paths for `/api/files`.
    pub files: Vec<String>,
}

pub struct Published {
    pub playground: ArcSwap<PlaygroundReport>,
    pub picture: ArcSwap<PictureReport>,
    /// Set once every effect has had its first load.
    pub loaded: SetOnce<()>,
    pub events: broadcast::Sender<Event>,
    /// Ticks when any value or schema changes.
    pub values_changed: watch::Sender<()>,
    /// The last good picture, and how many there have been. There is none while the GPU is lost.
    pub frames: watch::Sender<(u64, Option<Frame>)>,
    pub on_frame: ArcSwap<Vec<Arc<dyn Fn() + Send + Sync>>>,
    pub stream: ArcSwapOption<StreamStatus>,
    /// Since when the render thread has been at one frame.
    pub busy_since: ArcSwapOption<Instant>,
    /// Set by whoever reads the status, since timing the passes costs a little.
    pub wants_times: AtomicBool,
}

/// The playground as of its last command.
#[derive(Default)]
pub struct PlaygroundReport {
    pub values: Snapshots,
    pub clock: Clock,
    /// Since when nothing has needed the clock to move. It runs on meanwhile.
    pub resting_since: Option<Instant>,
    pub size: [u32; 2],
    pub is_tuning: bool,
    pub catalog: Arc<Catalog>,
    pub sounding: Sounding,
    /// The name of the file or the device that is heard.
    pub audio: Option<Arc<str>>,
}

/// The part that few commands change.
#[derive(Default, PartialEq)]
pub struct Catalog {
    pub showing: Showing,
    pub effects: Vec<EffectInfo>,
    /// The active effect's come first.
    pub diagnostics: Diagnostics,
}

/// What is on show, and whether it is being drawn and recorded.
#[derive(Default, PartialEq)]
pub struct Showing {
    pub active: String,
    pub running: Vec<String>,
    pub fading: bool,
    pub reads_keys: bool,
    pub recording: Option<String>,
    /// `None` while the GPU is lost.
    pub adapter: Option<String>,
    /// Why the picture stands still, though it should not.
    pub trouble: Option<String>,
    pub watches: Vec<Place>,
}

/// The renderer as of its last frame.
#[derive(Clone, Default)]
pub struct PictureReport {
    pub drawn: u64,
    pub draws: VecDeque<Instant>,
    pub compiled: u64,
    pub passes: Vec<PassTime>,
    pub view: Option<Vec<f64>>,
    pub scenes: serde_json::Map<String, serde_json::Value>,
}

impl Default for Published {
    fn default() -> Self {
        Self {
            playground: ArcSwap::default(),
            picture: ArcSwap::default(),
            loaded: SetOnce::new(),
            events: broadcast::Sender::new(256),
            values_changed: watch::Sender::new(()),
            frames: watch::Sender::new((0, None)),
            on_frame: ArcSwap::default(),
            stream: ArcSwapOption::empty(),
            busy_since: ArcSwapOption::empty(),
            wants_times: AtomicBool::new(true),
        }
    }
}

impl Published {
    pub fn tell(&self, event: Event) {
        // Nobody may be listening.
        let _ = self.events.send(event);
    }

    pub fn status(&self) -> Status {
        let (playground, picture) = (self.playground.load(), self.picture.load());
        let (clock, showing) = (playground.clock(), &playground.catalog.showing);
        let reading = clock.reading();
        Status {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            adapter: showing.adapter.clone().unwrap_or_default(),
            effect: showing.active.clone(),
            running: showing.running.clone(),
            fading: showing.fading,
            reads_keys: showing.reads_keys,
            recording: showing.recording.clone(),
            stream: self.stream.load().as_deref().cloned(),
            size: playground.size,
            frame: clock.step(),
            time: reading.time,
            paused: reading.paused,
            speed: reading.speed,
            fps: picture.draws.iter().filter(|drawn| drawn.elapsed() < SECOND).count() as f64,
            drawn: picture.drawn,
            compiled: picture.compiled,
            tuning: playground.is_tuning,
            passes: picture.passes.clone(),
            watches: showing.watches.clone(),
            view: picture.view.clone(),
            scenes: picture.scenes.clone(),
        }
    }
}

impl PlaygroundReport {
    pub fn clock(&self) -> Clock {
        let mut clock = self.clock;
        if let Some(since) = self.resting_since {
            clock.move_towards(clock.now().after(since.elapsed().as_secs_f64()), false);
        }
        clock
    }
}

impl Catalog {
    /// Why an effect has no schema or no picture.
    pub fn why_not_running(&self, effect: &str) -> Error {
        let names = self.effects.iter().map(|effect| effect.name.as_str());
        match names.clone().any(|name| name == effect) {
            true => Error::not_running(effect, self.diagnostics.clone()),
            false => Error::unknown_effect(effect, names),
        }
    }

    /// Tells the terminal what is new since `known`. A mistake in a file that several effects include is told once.
    pub fn log_changes(&self, known: &Diagnostics) {
        let mut told: Vec<_> = known.iter().map(ToString::to_string).collect();
        for diagnostic in &self.diagnostics {
            let text = diagnostic.to_string();
            if !told.contains(&text) {
                diagnostic.log();
                told.push(text);
            }
        }
        let has_errors = |diagnostics: &Diagnostics| diagnostics.iter().any(Diagnostic::is_error);
        if has_errors(known) && !has_errors(&self.diagnostics) {
            tracing::info!("no errors");
        }
    }
}
