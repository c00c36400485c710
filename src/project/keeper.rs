//! Keeps what was set live across runs, and the values that something has replaced.

use std::fs::File;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::{Condvar, Mutex};
use serde_json::{Value as Json, json};

use super::history::History;
use super::state::{Live, State};
use super::{Error, Project};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::params::{Layer, Misfit, Notice, Store};

/// A knob's stream of updates becomes a few writes, and a value that ends the process at once is never saved.
const SAVE_DELAY: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    /// Neither reads nor writes live values.
    #[default]
    Fresh,
    /// Reads them, and writes nothing at all.
    Read,
    Keep,
}

pub struct Keeper {
    pub history: History,
    /// By effect, as last heard.
    live: Mutex<IndexMap<String, Layer>>,
    state: State,
    memory: Memory,
    _lock: Option<File>,
    last_effect: Option<String>,
    on_trial: Mutex<bool>,
    verdict: Condvar,
    unsaved: Mutex<Unsaved>,
    /// Held through a save, so that an older one never lands on a newer. Holds its failure, to report each once.
    saving: Mutex<Option<String>>,
    wake_saver: SyncSender<()>,
    warnings: Mutex<Diagnostics>,
}

#[derive(Default)]
struct Unsaved {
    live: bool,
    effect: Option<String>,
}

impl Keeper {
    /// Reads the live values of the last run, and from then on saves those that it hears of.
    pub fn open(project: &Project, memory: Memory) -> Arc<Self> {
        let state = State::of(project);
        let lock = (memory == Memory::Keep).then(|| claim(&state)).flatten();
        let memory = if memory == Memory::Keep && lock.is_none() { Memory::Read } else { memory };
        let (wake_saver, woken) = sync_channel(1);
        let mut keeper = Self {
            history: History::new((memory != Memory::Fresh).then(|| state.history_folder())),
            live: Mutex::default(),
            state,
            memory,
            _lock: lock,
            last_effect: None,
            on_trial: Mutex::new(false),
            verdict: Condvar::new(),
            unsaved: Mutex::default(),
            saving: Mutex::default(),
            wake_saver,
            warnings: Mutex::default(),
        };
        if memory != Memory::Fresh {
            keeper.restore();
        }
        let keeper = Arc::new(keeper);
        let saver = Arc::downgrade(&keeper);
        std::thread::spawn(move || {
            for () in woken {
                with(&saver, |keeper| keeper.save(Keeper::save_history));
                std::thread::sleep(SAVE_DELAY);
                with(&saver, |keeper| keeper.save(Keeper::save_all));
            }
        });
        keeper
    }

    fn restore(&mut self) {
        let keeping = self.memory == Memory::Keep;
        let died = keeping && self.state.is_on_trial();
        self.last_effect = self.state.effect().filter(|_| !died);
        let trouble = match self.state.live() {
            Ok(live) if died && !live.is_empty() => {
                "the last run ended before it could draw its live values".to_owned()
            }
            Ok(live) => {
                let on_trial = keeping && (!live.is_empty() || self.last_effect.is_some());
                self.on_trial = on_trial.into();
                if keeping {
                    self.state.set_on_trial(on_trial);
                }
                let layers = live.iter().map(|(effect, patch)| (effect.clone(), Layer::from_patch(patch)));
                self.live = Mutex::new(layers.collect());
                return;
            }
            Err(error) => error.to_string(),
        };
        if self.set_aside(&trouble, Vec::new()) && self.state.save_live(Live::new()).is_ok() {
            self.state.set_on_trial(false);
        } else {
            self.memory = Memory::Read;
        }
    }

    /// Reports `trouble`, and says whether the saved values now have a copy, so that they may be replaced.
    fn set_aside(&self, trouble: &str, notes: Vec<String>) -> bool {
        let copy = (self.memory == Memory::Keep).then(|| self.state.copy_aside().ok()).flatten();
        let (file, outcome) = match &copy {
            Some(copy) => (copy.clone(), "they are set aside in this file"),
            None => (self.state.live_path(), "they are left as they are, unused"),
        };
        let warning = Location::of_file(&file.to_string_lossy()).warning(format!("{trouble}; {outcome}"));
        self.warnings.lock().push(Diagnostic { notes, ..warning });
        copy.is_some()
    }

    /// Every effect's live values, with transitions at their destinations.
    pub fn live(&self) -> Live {
        let layers = self.live.lock().clone();
        let set = layers.into_iter().filter(|(_, layer)| !layer.is_empty());
        set.map(|(effect, layer)| (effect, layer.to_patch())).collect()
    }

    pub fn hear(&self, notice: Notice) {
        match notice {
            Notice::Live { effect, layer } => {
                self.live.lock().insert(effect, layer);
                self.note(|unsaved| unsaved.live = true);
            }
            Notice::Replaced { effect, before } => {
                self.history.add(&effect, before);
                self.note(|_| ());
            }
        }
    }

    fn note(&self, change: impl FnOnce(&mut Unsaved)) {
        change(&mut self.unsaved.lock());
        // A full channel means that the saver is due to wake anyway.
        let _ = self.wake_saver.try_send(());
    }

    fn save(&self, write: fn(&Self) -> Result<(), Error>) {
        if self.memory != Memory::Keep {
            return;
        }
        let mut last_failure = self.saving.lock();
        if let Err(failure) = write(self).map_err(|error| error.to_string())
            && last_failure.as_ref() != Some(&failure)
        {
            tracing::warn!("{failure}");
            *last_failure = Some(failure);
        }
    }

    fn save_history(&self) -> Result<(), Error> {
        self.history.save()
    }

    /// The history first, since the live values that it holds are about to be overwritten.
    fn save_all(&self) -> Result<(), Error> {
        self.save_history()?;
        let effect = self.unsaved.lock().effect.take();
        if std::mem::take(&mut self.unsaved.lock().live) {
            self.state.save_live(self.live()).inspect_err(|_| self.unsaved.lock().live = true)?;
        }
        effect.map_or(Ok(()), |effect| self.state.save_effect(&effect))
    }

    /// The effect that was active last time.
    pub fn last_effect(&self) -> Option<String> {
        self.last_effect.clone()
    }

    pub fn remember_effect(&self, effect: &str) {
        self.note(|unsaved| unsaved.effect = Some(effect.to_owned()));
    }

    /// Every effect has had its first load. If some restored values do not fit, sets them aside with a message, and
    /// gives the rest.
    pub fn fitting(&self, store: &Store) -> Option<Live> {
        let mut live = self.live();
        let mut notes = Vec::new();
        for (effect, values) in &mut live {
            for Misfit { path, reason } in store.live(effect).misfits {
                notes.push(format!("{effect}/{path}: {reason}"));
                remove(values, &path);
            }
        }
        (!notes.is_empty() && self.set_aside("some saved live values no longer fit", notes)).then_some(live)
    }

    /// A frame was drawn with the restored values, so they are not what a crash would be blamed on.
    pub fn survived(&self) {
        let mut on_trial = self.on_trial.lock();
        if std::mem::take(&mut *on_trial) {
            self.state.set_on_trial(false);
            self.verdict.notify_all();
        }
    }

    /// Waits for `survived`, after which being killed costs nothing that was restored.
    pub fn wait_until_safe(&self) {
        const SLOWEST_FIRST_FRAME: Duration = Duration::from_secs(20);
        self.verdict.wait_while_for(&mut self.on_trial.lock(), |on_trial| *on_trial, SLOWEST_FIRST_FRAME);
    }

    /// What was set aside.
    pub fn diagnostics(&self) -> Diagnostics {
        self.warnings.lock().clone()
    }

    /// Saves what is unsaved, before a clean exit.
    pub fn close(&self) {
        self.survived();
        self.save(Self::save_all);
    }

    /// This project's token: generated once, and kept where only the user can read it.
    pub fn token(&self) -> Result<String, Error> {
        self.state.token()
    }
}

/// A start that fails for a reason of its own must not leave the live values under suspicion.
impl Drop for Keeper {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.close();
        }
    }
}

fn with(keeper: &Weak<Keeper>, act: impl FnOnce(&Keeper)) {
    if let Some(keeper) = keeper.upgrade() {
        act(&keeper);
    }
}

fn claim(state: &State) -> Option<File> {
    let reason = match state.lock() {
        Ok(Some(lock)) => return Some(lock),
        Ok(None) => "another instance has this project open".to_owned(),
        Err(error) => error.to_string(),
    };
    tracing::warn!("{reason}, so this run will not save its live values");
    None
}

/// Takes the member at a slash path out of a merge patch. A list goes whole.
fn remove(patch: &mut Json, path: &str) {
    let (name, rest) = path.split_once('/').unwrap_or((path, ""));
    match patch.as_object_mut().filter(|_| !name.is_empty()) {
        Some(members) => match members.get_mut(name) {
            Some(inner) if inner.is_object() && !rest.is_empty() => remove(inner, rest),
            _ => drop(members.shift_remove(name)),
        },
        None => *patch = json!({}),
    }
}
