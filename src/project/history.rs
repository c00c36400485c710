//! The values that presets, resets, renames and edited defaults have replaced, so that they can be brought back.
//!
//! Each set is a file outside the project, `EFFECT/ID.json`, in the form of a preset.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use parking_lot::Mutex;
use serde_json::Value as Json;

use super::presets::write_values;
use super::{Error, Project, disk};
use crate::files::decode;
use crate::params::Preset;

/// The preset's name that means the latest set, unless the project has a preset of that name.
pub const PREVIOUS: &str = "previous";

/// For each effect.
const MAX_SETS: usize = 24;

/// When a set was replaced, in milliseconds since 1970.
pub type SetId = u64;

#[derive(Clone, PartialEq)]
pub(super) enum Set {
    /// All that a loaded effect held.
    Whole(Preset),
    /// Only the live values, of an effect that may be gone.
    Live(Json),
}

impl Set {
    fn json(&self) -> Json {
        match self {
            Self::Whole(preset) => preset.json(),
            Self::Live(values) => values.clone(),
        }
    }
}

pub struct History {
    folder: Option<PathBuf>,
    /// By effect. A set that cannot be written stays here, where it can still be brought back.
    unsaved: Mutex<HashMap<String, BTreeMap<SetId, Set>>>,
    last_id: Mutex<SetId>,
}

impl History {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, unsaved: Mutex::default(), last_id: Mutex::default() }
    }

    fn new_id(&self) -> SetId {
        let mut id = self.last_id.lock();
        *id = milliseconds_now().max(*id + 1);
        *id
    }

    pub(super) fn add(&self, effect: &str, values: Set) {
        let mut unsaved = self.unsaved.lock();
        let sets = unsaved.entry(effect.to_owned()).or_default();
        sets.insert(self.new_id(), values);
        if sets.len() > MAX_SETS {
            let all: Vec<_> = sets.iter().map(|(id, values)| (*id, values)).collect();
            sets.remove(&least_needed(&all));
        }
    }

    /// The latest first.
    pub fn list(&self, effect: &str) -> Vec<SetId> {
        let mut ids: Vec<_> =
            self.unsaved.lock().get(effect).into_iter().flat_map(BTreeMap::keys).copied().collect();
        ids.extend(self.saved(effect));
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids.dedup();
        ids.truncate(MAX_SETS);
        ids
    }

    pub fn values(&self, effect: &str, id: SetId) -> Result<Json, Error> {
        if let Some(values) = self.unsaved.lock().get(effect).and_then(|sets| sets.get(&id)).cloned() {
            return Ok(values.json());
        }
        let bytes = self.path(effect, id).and_then(|path| std::fs::read(path).ok());
        let bytes =
            bytes.ok_or_else(|| Error::NotFound(format!("the history of `{effect}` has no set {id}")))?;
        Ok(Project::parse_preset(&format!("{id}.json"), &decode(&bytes))?)
    }

    pub(super) fn save(&self) -> Result<(), Error> {
        let unsaved = self.unsaved.lock().clone();
        for (effect, sets) in unsaved.iter().filter(|(_, sets)| !sets.is_empty()) {
            for (id, values) in sets {
                self.write(effect, *id, values.json())?;
                self.unsaved.lock().entry(effect.clone()).or_default().remove(id);
            }
            self.trim(effect);
        }
        Ok(())
    }

    /// Gives one effect's sets to another.
    pub fn rename(&self, old: &str, new: &str) -> Result<(), Error> {
        let mut unsaved = self.unsaved.lock();
        let sets = unsaved.remove(old).unwrap_or_default();
        unsaved.entry(new.to_owned()).or_default().extend(sets);
        drop(unsaved);
        for (from, to) in self.saved(old).filter_map(|id| self.path(old, id).zip(self.path(new, id))) {
            let moved = disk::destination(&to).and_then(|to| std::fs::rename(&from, to));
            moved.map_err(|error| Error::cannot("move", &from, &error))?;
        }
        Ok(())
    }

    fn trim(&self, effect: &str) {
        let mut ids: Vec<_> = self.saved(effect).collect();
        if ids.len() <= MAX_SETS {
            return;
        }
        ids.sort_unstable();
        let read = |id| self.path(effect, id).and_then(|path| std::fs::read(path).ok());
        let mut sets: Vec<_> = ids.into_iter().map(|id| (id, read(id))).collect();
        while sets.len() > MAX_SETS {
            let spare = least_needed(&sets);
            sets.retain(|(id, _)| *id != spare);
            // One that stays is tried again at the next save.
            let _ = self.path(effect, spare).map(std::fs::remove_file);
        }
    }

    /// Adds a set straight to the disk.
    pub(super) fn keep(&self, effect: &str, values: Json) -> Result<(), Error> {
        self.write(effect, self.new_id(), values)
    }

    fn write(&self, effect: &str, id: SetId, values: Json) -> Result<(), Error> {
        let path = self.path(effect, id).expect("only a history with a folder is saved");
        disk::save(&path, write_values(values).as_bytes())
            .map_err(|error| Error::cannot("write", &path, &error))
    }

    fn saved(&self, effect: &str) -> impl Iterator<Item = SetId> + use<> {
        let names = self.folder.as_ref().map(|folder| disk::names_in(&folder.join(effect)));
        names.into_iter().flatten().filter_map(|name| name.strip_suffix(".json")?.parse().ok())
    }

    fn path(&self, effect: &str, id: SetId) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(effect).join(format!("{id}.json")))
    }

    /// An effect's preset, or what `previous` stands for.
    pub fn preset(&self, project: &Project, effect: &str, name: &str) -> Result<Json, Error> {
        match project.preset(effect, name) {
            Err(Error::NotFound(_))
                if name == PREVIOUS
                    && let Some(&latest) = self.list(effect).first() =>
            {
                self.values(effect, latest)
            }
            found => found,
        }
    }
}

/// Since 1970.
pub(super) fn milliseconds_now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// The oldest set that a later one repeats, or else the oldest of all, so that going to and fro between presets
/// pushes nothing else out. `sets` has the oldest first.
fn least_needed<T: PartialEq>(sets: &[(SetId, T)]) -> SetId {
    let is_repeated = |index: &usize| sets[index + 1..].iter().any(|(_, later)| *later == sets[*index].1);
    sets[(0..sets.len()).find(is_repeated).unwrap_or(0)].0
}

impl Project {
    /// What earlier runs have left.
    pub fn history(&self) -> History {
        History::new(Some(super::state::StateFolder::of(self).history_folder()))
    }
}
