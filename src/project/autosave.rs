//! Keeps what was set live across runs, and the values that something has replaced.

use std::fs::File;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::{Condvar, Mutex};
use serde_json::{Value as Json, json};

use super::bases::{Base, Bases, Edits};
use super::history::{History, Set};
use super::state::{Live, StateFolder};
use super::{Error, Project};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::params::{Layer, Misfit, Notice, Snapshots, Store};

/// A knob's stream of updates becomes a few writes, and a value that ends the process at once is never saved.
const SAVE_DELAY: Duration = Duration::from_millis(250);

/// How often a run that cannot save tries again.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// One run may end before its first frame by bad luck. If this many do in a row, the live values are to blame.
const MAX_FAILED_TRIALS: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    /// Neither reads nor writes live values.
    #[default]
    Fresh,
    /// Reads them, and writes nothing at all.
    Read,
    Keep,
}

pub struct Autosave {
    pub history: History,
    /// By effect, as last heard.
    live: Mutex<IndexMap<String, Layer>>,
    /// The latest schemas, and what the last run had beneath the effects that have not loaded since.
    bases: Mutex<(Snapshots, Bases)>,
    state: StateFolder,
    memory: Memory,
    last_effect: Option<String>,
    on_trial: Mutex<bool>,
    verdict: Condvar,
    unsaved: Mutex<Unsaved>,
    /// Held through a save, so that an older one never lands on a newer.
    disk: Mutex<Disk>,
    wake_saver: SyncSender<()>,
    warnings: Mutex<Diagnostics>,
    /// Why the last save failed.
    failure: Mutex<Option<Diagnostic>>,
    on_diagnostics: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

#[derive(Default)]
struct Unsaved {
    live: bool,
    effect: Option<String>,
}

#[derive(Default)]
struct Disk {
    /// The right to write, once this run has it.
    lock: Option<File>,
    /// The live values that this run began with, until it has that right.
    restored: Live,
    bases: Bases,
}

impl Autosave {
    /// Reads the live values of the last run, and from then on saves those that it hears of.
    pub fn open(project: &Project, memory: Memory) -> Arc<Self> {
        let state = StateFolder::of(project);
        if let Some(before) = (memory == Memory::Keep).then(|| state.follow_rename()).flatten() {
            let before = dunce::simplified(&before).display();
            tracing::info!("This project was `{before}`; its live values have come along");
        }
        let bases = if memory == Memory::Fresh { Bases::new() } else { state.bases() };
        let lock = (memory == Memory::Keep).then(|| state.lock().ok().flatten()).flatten();
        let (wake_saver, woken) = sync_channel(1);
        let mut autosave = Self {
            history: History::new((memory != Memory::Fresh).then(|| state.history_folder())),
            live: Mutex::default(),
            bases: Mutex::new((Snapshots::default(), bases.clone())),
            state,
            memory,
            last_effect: None,
            on_trial: Mutex::new(false),
            verdict: Condvar::new(),
            unsaved: Mutex::default(),
            disk: Mutex::new(Disk { lock, restored: Live::new(), bases }),
            wake_saver,
            warnings: Mutex::default(),
            failure: Mutex::default(),
            on_diagnostics: OnceLock::new(),
        };
        if memory != Memory::Fresh {
            autosave.restore();
        }
        autosave.save(|autosave, _| autosave.state.save_origin());
        let autosave = Arc::new(autosave);
        let saver = Arc::downgrade(&autosave);
        std::thread::spawn(move || {
            let patience = || {
                saver
                    .upgrade()
                    .filter(|autosave| autosave.failure.lock().is_some())
                    .map_or(Duration::MAX, |_| RETRY_PAUSE)
            };
            while woken.recv_timeout(patience()) != Err(RecvTimeoutError::Disconnected) {
                // It holds live values that are about to be overwritten, so it does not wait.
                with(&saver, |autosave| _ = autosave.may_write().then(|| autosave.history.save()));
                std::thread::sleep(SAVE_DELAY);
                with(&saver, |autosave| autosave.save(Autosave::save_all));
            }
        });
        autosave
    }

    fn may_write(&self) -> bool {
        self.memory == Memory::Keep && self.disk.lock().lock.is_some()
    }

    fn restore(&mut self) {
        let keeping = self.may_write();
        let failed_trials = if keeping { self.state.failed_trials() } else { 0 };
        let is_to_blame = failed_trials >= MAX_FAILED_TRIALS;
        self.last_effect = self.state.effect().filter(|_| !is_to_blame);
        let trouble = match self.state.live() {
            Ok(live) if is_to_blame && !live.is_empty() => {
                "the last runs ended before they could draw their live values".to_owned()
            }
            Ok(live) => {
                let on_trial = keeping && (!live.is_empty() || self.last_effect.is_some());
                self.on_trial = on_trial.into();
                if keeping {
                    self.state.set_failed_trials(if on_trial { failed_trials + 1 } else { 0 });
                }
                let layers = live.iter().map(|(effect, patch)| (effect.clone(), Layer::from_patch(patch)));
                self.live = Mutex::new(layers.collect());
                self.disk.get_mut().restored = live;
                return;
            }
            Err(error) => error.to_string(),
        };
        if self.set_aside(&trouble, Vec::new()) && self.state.save_live(Live::new()).is_ok() {
            self.state.set_failed_trials(0);
        } else {
            self.memory = Memory::Read;
        }
    }

    /// Reports `trouble`, and says whether the saved values now have a copy, so that they may be replaced.
    fn set_aside(&self, trouble: &str, notes: Vec<String>) -> bool {
        let copy = self.may_write().then(|| self.state.copy_aside().ok()).flatten();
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
                self.history.add(&effect, Set::Whole(before));
                self.note(|_| ());
            }
        }
    }

    /// Adds an effect's live values to its history, if it has any, before another's take their place.
    pub fn shelve(&self, effect: &str) {
        if let Some(values) = self.live().remove(effect) {
            self.history.add(effect, Set::Live(values));
            self.note(|_| ());
        }
    }

    fn note(&self, change: impl FnOnce(&mut Unsaved)) {
        change(&mut self.unsaved.lock());
        // A full channel means that the saver is due to wake anyway.
        let _ = self.wake_saver.try_send(());
    }

    /// Takes the effects' latest schemas. For each that has just had its first load, gives what was edited since the last
    /// run beneath its live values.
    pub fn follow(&self, snapshots: &Snapshots) -> Vec<(String, Edits)> {
        let (latest, unchecked) = &mut *self.bases.lock();
        latest.clone_from(snapshots);
        self.note(|_| ());
        let loaded = unchecked.extract_if(.., |effect, _| snapshots.of(effect).is_some());
        let edits = loaded.filter_map(|(effect, earlier)| {
            let snapshot = snapshots.of(&effect)?;
            let edits = Base::of(snapshot).edits_since(&earlier, self.live.lock().get(&effect)?);
            // A reset of values puts them into the history by itself.
            if edits.values.is_none() && !edits.drivers.is_empty() {
                self.history.add(&effect, Set::Whole(snapshot.preset()));
            }
            Some((effect, edits))
        });
        edits.collect()
    }

    fn save(&self, write: fn(&Self, &mut Disk) -> Result<(), Error>) {
        if self.memory != Memory::Keep {
            return;
        }
        let mut disk = self.disk.lock();
        let saved = self.claim(&mut disk).and_then(|()| write(self, &mut disk));
        let place = Location::of_file(&self.state.live_path().to_string_lossy());
        let failure =
            saved.err().map(|error| place.warning(format!("live values are not being saved: {error}")));
        if std::mem::replace(&mut *self.failure.lock(), failure.clone()) != failure {
            self.on_diagnostics.get().inspect(|callback| callback());
        }
    }

    /// Takes over from an instance that has ended. What that one set meanwhile goes into the history, and stays the
    /// saved values of the effects that this one has not touched.
    fn claim(&self, disk: &mut Disk) -> Result<(), Error> {
        if disk.lock.is_some() {
            return Ok(());
        }
        let lock = self.state.lock()?;
        let lock = lock.ok_or_else(|| Error::Refused("another instance has this project open".to_owned()))?;
        let own = self.live();
        for (effect, values) in self.state.live()? {
            if disk.restored.get(&effect) != Some(&values) {
                if own.get(&effect) == disk.restored.get(&effect) {
                    self.live.lock().insert(effect.clone(), Layer::from_patch(&values));
                }
                self.history.keep(&effect, values)?;
            }
        }
        disk.lock = Some(lock);
        self.unsaved.lock().live = true;
        Ok(())
    }

    /// In the order in which a stop between two files loses nothing.
    fn save_all(&self, disk: &mut Disk) -> Result<(), Error> {
        self.history.save()?;
        let (snapshots, mut bases) = self.bases.lock().clone();
        let effects: Vec<_> = self.live.lock().keys().cloned().collect();
        let base = |effect: &String| snapshots.of(effect).map(Base::of).or(disk.bases.get(effect).cloned());
        bases.extend(effects.into_iter().filter_map(|effect| Some((effect.clone(), base(&effect)?))));
        if bases != disk.bases {
            self.state.save_bases(&bases)?;
            disk.bases = bases;
        }
        if std::mem::take(&mut self.unsaved.lock().live) {
            self.state.save_live(self.live()).inspect_err(|_| self.unsaved.lock().live = true)?;
        }
        let effect = self.unsaved.lock().effect.take();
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
            self.state.set_failed_trials(0);
            self.verdict.notify_all();
        }
    }

    /// Waits for `survived`, after which being killed costs nothing that was restored.
    pub fn wait_until_safe(&self) {
        const SLOWEST_FIRST_FRAME: Duration = Duration::from_secs(20);
        self.verdict.wait_while_for(&mut self.on_trial.lock(), |on_trial| *on_trial, SLOWEST_FIRST_FRAME);
    }

    /// What was set aside, and why nothing is being saved.
    pub fn diagnostics(&self) -> Diagnostics {
        self.warnings.lock().iter().chain(&*self.failure.lock()).cloned().collect()
    }

    /// Has another thread call back whenever `diagnostics` changes.
    pub fn on_diagnostics(&self, callback: impl Fn() + Send + Sync + 'static) {
        self.on_diagnostics.get_or_init(|| Box::new(callback));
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
impl Drop for Autosave {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.close();
        }
    }
}

fn with(autosave: &Weak<Autosave>, act: impl FnOnce(&Autosave)) {
    if let Some(autosave) = autosave.upgrade() {
        act(&autosave);
    }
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
