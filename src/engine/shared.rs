//! What the engine's threads publish, for anyone to read without waiting for them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};

use super::catalog::{Catalog, blame, unknown_effect};
use super::clock::Timekeeper;
use super::report::{EffectInfo, Error, Status};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::effect::Plan;
use crate::gpu::Frame;
use crate::params::Store;
use crate::project::{Config, Keeper, Project};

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

pub struct Shared {
    pub project: Project,
    pub store: Arc<Store>,
    pub keeper: Arc<Keeper>,
    pub events: broadcast::Sender<Event>,
    /// The last good picture, and how many there have been.
    pub frames: watch::Sender<Option<(u64, Frame)>>,
    pub on_frame: Mutex<Option<Box<dyn Fn() + Send>>>,
    /// Set by whoever reads the status, since timing the passes costs a little.
    pub wants_times: AtomicBool,
    pub progress: Mutex<Progress>,
    library: Mutex<Library>,
}

/// The renderer's state as of its last turn.
pub struct Progress {
    pub status: Status,
    pub clock: Timekeeper,
    /// Since when the renderer has been asleep. The clock runs on meanwhile.
    pub resting_since: Option<Instant>,
    pub draws: VecDeque<Instant>,
}

/// The effects, and all that is wrong with them.
#[derive(Default)]
pub struct Library {
    pub catalog: Catalog,
    pub active: String,
    pub config: Config,
    pub config_error: Diagnostics,
    /// What the running effect has met with.
    pub trouble: Diagnostics,
    effects: Vec<EffectInfo>,
    diagnostics: Diagnostics,
}

impl Library {
    /// Notes why a plan that loaded cannot run, unless a newer one has taken its place.
    pub fn reject(&mut self, effect: &str, plan: &Arc<Plan>, reason: Diagnostic) {
        if let Some(listing) = self.catalog.get_mut(effect).filter(|listing| listing.holds(plan)) {
            listing.errors = vec![reason];
        }
    }
}

impl Shared {
    pub fn new(project: Project, store: Arc<Store>, keeper: Arc<Keeper>, clock: Timekeeper) -> Self {
        let progress =
            Progress { status: Status::default(), clock, resting_since: None, draws: VecDeque::new() };
        Self {
            project,
            store,
            keeper,
            events: broadcast::Sender::new(256),
            frames: watch::Sender::new(None),
            on_frame: Mutex::default(),
            wants_times: AtomicBool::new(true),
            progress: Mutex::new(progress),
            library: Mutex::default(),
        }
    }

    pub fn tell(&self, event: Event) {
        // Nobody may be listening.
        let _ = self.events.send(event);
    }

    pub fn clock(&self) -> Timekeeper {
        let Progress { mut clock, resting_since, .. } = *self.progress.lock();
        clock.position = clock.after(resting_since.map_or(0.0, |since| since.elapsed().as_secs_f64()));
        clock
    }

    pub fn status(&self) -> Status {
        self.wants_times.store(true, Ordering::Relaxed);
        let (clock, effect) = (self.clock(), self.read(|library| library.active.clone()));
        let progress = self.progress.lock();
        let fps =
            progress.draws.iter().filter(|drawn| drawn.elapsed() < Duration::from_secs(1)).count() as f64;
        let Timekeeper { position, paused, speed, .. } = clock;
        Status {
            effect,
            frame: position as u64,
            time: clock.report().time,
            paused,
            speed,
            fps,
            ..progress.status.clone()
        }
    }

    pub fn effects(&self) -> Vec<EffectInfo> {
        self.library.lock().effects.clone()
    }

    pub fn diagnostics(&self) -> Diagnostics {
        // The keeper does not say when it has news.
        self.review();
        self.library.lock().diagnostics.clone()
    }

    /// Why an effect has no schema or no picture.
    pub fn why_missing(&self, effect: &str) -> Error {
        let library = self.library.lock();
        if !library.catalog.contains_key(effect) {
            return unknown_effect(effect, library.catalog.keys().map(String::as_str));
        }
        let errors = library
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.effect == effect && diagnostic.is_error());
        match errors.cloned().collect::<Diagnostics>() {
            errors if errors.is_empty() => Error::Unavailable(format!("`{effect}` is not running yet")),
            errors => Error::Broken(errors),
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Library) -> T) -> T {
        read(&self.library.lock())
    }

    /// Looks again at what the store and the keeper have to say.
    pub fn review(&self) {
        self.write(|_| {});
    }

    /// Changes the library, and tells the terminal and the listeners whatever that makes new.
    pub fn write(&self, write: impl FnOnce(&mut Library)) {
        let mut library = self.library.lock();
        write(&mut library);
        let (effects, diagnostics) = (self.list_effects(&library), self.list_diagnostics(&library));
        if effects != library.effects {
            library.effects = effects;
            self.tell(Event::Effects);
        }
        if diagnostics != library.diagnostics {
            let known = std::mem::replace(&mut library.diagnostics, diagnostics.clone());
            drop(library);
            log(&known, &diagnostics);
            self.tell(Event::Diagnostics);
        }
    }

    fn list_effects(&self, library: &Library) -> Vec<EffectInfo> {
        let effects = library.catalog.iter().map(|(name, listing)| EffectInfo {
            name: name.clone(),
            description: listing.plan.as_ref().map(|plan| plan.description.clone()).unwrap_or_default(),
            active: *name == library.active,
            builtin: !listing.file.on_disk,
            files: listing.files.found().iter().filter_map(|path| self.project.source_name(path)).collect(),
        });
        effects.collect()
    }

    /// The active effect's come first.
    fn list_diagnostics(&self, library: &Library) -> Diagnostics {
        let Library { catalog, active, config, .. } = library;
        let mut all: Diagnostics = catalog.values().flat_map(|listing| listing.diagnostics()).collect();
        all.extend(library.trouble.iter().chain(&library.config_error).cloned());
        all.extend(self.keeper.diagnostics());
        for effect in config.params.keys() {
            let misfits = self.store.config_misfits(effect);
            all.extend(blame(effect, misfits.iter().map(|misfit| config.diagnose(effect, misfit))));
        }
        // Beside a lone shader, the config may well speak of other effects.
        if !self.project.source_folder().is_empty() {
            all.extend(config.unknown_effects(&catalog.keys().map(String::as_str).collect::<Vec<_>>()));
        }
        all.sort_by_key(|diagnostic| (diagnostic.effect != *active, !diagnostic.is_error()));
        all
    }
}

fn log(known: &Diagnostics, now: &Diagnostics) {
    // A mistake in a file that several effects include is told once.
    let mut told: Vec<_> = known.iter().map(ToString::to_string).collect();
    for diagnostic in now {
        let text = diagnostic.to_string();
        if !told.contains(&text) {
            diagnostic.log();
            told.push(text);
        }
    }
    let has_errors = |diagnostics: &Diagnostics| diagnostics.iter().any(Diagnostic::is_error);
    if has_errors(known) && !has_errors(now) {
        tracing::info!("no errors");
    }
}
