//! Keeps what was set live: across runs, and as the preset `previous` when something replaces it.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde_json::{Value as Json, json};

use super::state::{Live, State};
use super::{Error, Project};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::params::{Misfit, Notice, Store, Transition, Value};

const PREVIOUS: &str = "previous";

/// A knob's stream of updates becomes a few writes, and a value that ends the process at once is never saved.
const SAVE_DELAY: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Neither reads nor writes live values.
    Fresh,
    /// Reads them, and writes nothing at all.
    Read,
    Keep,
}

/// Presets, and the live values that outlast a run.
pub struct Keeper {
    project: Project,
    store: Arc<Store>,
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
    /// By effect. One that cannot be written stays here, where it can still be applied.
    previous: HashMap<String, Value>,
}

impl Keeper {
    /// Restores live values into the store, and from then on saves them and the preset `previous`.
    pub fn open(project: &Project, store: &Arc<Store>, memory: Memory) -> Arc<Self> {
        let state = State::of(project);
        let lock = (memory == Memory::Keep).then(|| claim(&state)).flatten();
        let memory = if memory == Memory::Keep && lock.is_none() { Memory::Read } else { memory };
        let (wake_saver, woken) = sync_channel(1);
        let mut keeper = Self {
            project: project.clone(),
            store: store.clone(),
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
        let (listener, saver) = (Arc::downgrade(&keeper), Arc::downgrade(&keeper));
        store.listen(move |notice| with(&listener, |keeper| keeper.hear(notice)));
        std::thread::spawn(move || {
            for () in woken {
                with(&saver, |keeper| keeper.save(false));
                std::thread::sleep(SAVE_DELAY);
                with(&saver, |keeper| keeper.save(true));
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
                return self.store.restore(live);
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

    fn hear(&self, notice: &Notice) {
        match *notice {
            Notice::Changed { live: false, .. } => {}
            Notice::Changed { live: true, .. } => self.note(|unsaved| unsaved.live = true),
            Notice::Replaced { effect, before } => {
                self.note(|unsaved| drop(unsaved.previous.insert(effect.to_owned(), before.clone())));
            }
        }
    }

    fn note(&self, change: impl FnOnce(&mut Unsaved)) {
        change(&mut self.unsaved.lock());
        // A full channel means that the saver is due to wake anyway.
        let _ = self.wake_saver.try_send(());
    }

    /// Writes `previous` first, since the live values that it holds are about to be overwritten.
    fn save(&self, live_too: bool) {
        if self.memory == Memory::Read {
            return;
        }
        let mut last_failure = self.saving.lock();
        let previous = self.save_previous();
        let live = if live_too && self.memory == Memory::Keep { self.save_live() } else { Ok(()) };
        if let Err(failure) = live.and(previous).map_err(|error| error.to_string())
            && last_failure.as_ref() != Some(&failure)
        {
            tracing::warn!("{failure}");
            *last_failure = Some(failure);
        }
    }

    fn save_previous(&self) -> Result<(), Error> {
        let previous = self.unsaved.lock().previous.clone();
        previous.into_iter().try_for_each(|(effect, values)| {
            self.project.write_preset(&effect, PREVIOUS, json!(values))?;
            self.unsaved.lock().previous.retain(|name, newest| *name != effect || !newest.same(&values));
            Ok(())
        })
    }

    fn save_live(&self) -> Result<(), Error> {
        let effect = self.unsaved.lock().effect.take();
        if std::mem::take(&mut self.unsaved.lock().live) {
            self.state.save_live(self.store.live()).inspect_err(|_| self.unsaved.lock().live = true)?;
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

    /// Every effect has had its first load: sets aside, with a message, restored values that do not fit.
    pub fn loaded(&self) {
        let mut live = self.store.live();
        let mut notes = Vec::new();
        for (effect, values) in &mut live {
            for Misfit { path, reason } in self.store.live_misfits(effect) {
                notes.push(format!("{effect}/{path}: {reason}"));
                remove(values, &path);
            }
        }
        if !notes.is_empty() && self.set_aside("some saved live values no longer fit", notes) {
            self.store.restore(live);
            self.note(|unsaved| unsaved.live = true);
        }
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
        self.save(true);
    }

    /// This project's token: generated once, and kept where only the user can read it.
    pub fn token(&self) -> Result<String, Error> {
        self.state.token()
    }

    pub fn presets(&self, effect: &str) -> BTreeSet<String> {
        let unsaved = self.unsaved.lock().previous.contains_key(effect);
        self.project.presets(effect).into_iter().chain(unsaved.then(|| PREVIOUS.to_owned())).collect()
    }

    pub fn save_preset(&self, effect: &str, name: &str) -> Result<(), Error> {
        let snapshot = self
            .store
            .snapshot(effect)
            .ok_or_else(|| Error::NotFound(format!("`{effect}` is not loaded")))?;
        self.drop_unsaved(effect, name);
        self.project.write_preset(effect, name, json!(snapshot.values))
    }

    pub fn delete_preset(&self, effect: &str, name: &str) -> Result<(), Error> {
        let dropped = self.drop_unsaved(effect, name);
        self.project.remove_preset(effect, name).or_else(|error| match error {
            Error::NotFound(_) if dropped => Ok(()),
            _ => Err(error),
        })
    }

    pub fn apply_preset(
        &self,
        effect: &str,
        name: &str,
        over: Option<Transition>,
    ) -> Result<Vec<Misfit>, Error> {
        let unsaved = self.unsaved.lock().previous.get(effect).filter(|_| name == PREVIOUS).cloned();
        let values = unsaved.map_or_else(|| self.project.preset(effect, name), |values| Ok(json!(values)))?;
        self.store.replace(effect, &values, over).map_err(|error| match error {
            crate::params::Error::NotFound(message) => Error::NotFound(message),
            invalid => Error::Refused(invalid.to_string()),
        })
    }

    /// Stops a `previous` that is yet to be written from undoing what is done to that preset now.
    fn drop_unsaved(&self, effect: &str, name: &str) -> bool {
        let _not_while_saving = self.saving.lock();
        name == PREVIOUS && self.unsaved.lock().previous.remove(effect).is_some()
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
