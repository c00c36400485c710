//! The one place where values change: every update is checked, applied in order and numbered.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::{Mutex, RwLock};
use serde_json::{Map, Value as Json};

use super::layers::Layer;
use super::state::{State, no_such_effect};
use super::update::{Place, not_found};
use super::{Error, Gate, Misfit, Schema, Transition, Update, Value, Written};

#[derive(Clone, Debug)]
pub struct Snapshot {
    /// Grows with every change to the effect's values or schema.
    pub number: u64,
    pub schema: Arc<Schema>,
    pub values: Value,
    pub in_transition: bool,
}

/// What listeners hear, outside the store's lock. They must return quickly.
#[derive(Clone, Debug)]
pub enum Notice<'a> {
    /// The values or the schema changed. `live` says whether what is worth saving did too.
    Changed { effect: &'a str, live: bool },
    /// A preset, a reset or an edited default has replaced live values; `before` is all that the effect held.
    Replaced { effect: &'a str, before: &'a Value },
}

type Listener = Box<dyn Fn(&Notice) + Send + Sync>;

#[derive(Default)]
pub struct Store {
    writer: Mutex<Writer>,
    /// Under a lock of their own, so that a frame does not wait while a long list is checked.
    snapshots: RwLock<HashMap<String, Snapshot>>,
    listeners: RwLock<Vec<Listener>>,
}

#[derive(Default)]
struct Writer {
    effects: IndexMap<String, State>,
    number: u64,
    is_configured: bool,
}

/// What a change to an effect's state came to.
enum Changed {
    Nothing,
    Values,
    Live,
}

impl Changed {
    fn values_and_live_if(live: bool) -> Self {
        if live { Self::Live } else { Self::Values }
    }
}

impl Store {
    pub fn listen(&self, listener: impl Fn(&Notice) + Send + Sync + 'static) {
        self.listeners.write().push(Box::new(listener));
    }

    /// Gives an effect the schema of a good load. Live values that do not fit it are kept for a later one.
    pub fn declare(&self, effect: &str, schema: Arc<Schema>, gate: Gate) {
        self.change(effect, |state| (Changed::values_and_live_if(state.declare(schema, gate)), ()));
    }

    /// Hides an effect whose files are gone. Its live values wait for its return.
    pub fn withdraw(&self, effect: &str) {
        self.change(effect, |state| (Changed::Values, state.withdraw()));
    }

    /// Sets the config's layer, by effect name.
    pub fn configure(&self, params: &Map<String, Json>) {
        let mut writer = self.writer.lock();
        let is_first = !std::mem::replace(&mut writer.is_configured, true);
        let left_out: Vec<_> =
            writer.effects.keys().filter(|effect| !params.contains_key(*effect)).cloned().collect();
        drop(writer);
        let nothing = Json::Object(Map::new());
        for (effect, config) in params.iter().chain(left_out.iter().map(|effect| (effect, &nothing))) {
            self.change(effect, |state| (Changed::values_and_live_if(state.configure(config, is_first)), ()));
        }
    }

    /// The config's values that the effect's schema refuses.
    pub fn config_misfits(&self, effect: &str) -> Vec<Misfit> {
        self.writer.lock().effects.get(effect).map(|state| state.config.misfits.clone()).unwrap_or_default()
    }

    /// The live values that the effect's schema or gate refuses.
    pub fn live_misfits(&self, effect: &str) -> Vec<Misfit> {
        self.writer.lock().effects.get(effect).map(|state| state.live.misfits.clone()).unwrap_or_default()
    }

    /// Every effect's live layer as a merge patch, with transitions at their destinations.
    pub fn live(&self) -> Map<String, Json> {
        let layers: Vec<_> = self
            .writer
            .lock()
            .effects
            .iter()
            .map(|(effect, state)| (effect.clone(), state.live.clone()))
            .collect();
        layers
            .into_iter()
            .filter(|(_, live)| !live.is_empty())
            .map(|(effect, live)| (effect, live.to_patch()))
            .collect()
    }

    /// Puts back what `live` gave, before or after `declare`.
    pub fn restore(&self, live: Map<String, Json>) {
        for (effect, patch) in &live {
            self.change(effect, |state| {
                state.live = Layer::from_patch(patch);
                (Changed::Values, state.resolve())
            });
        }
    }

    /// Applies an update whole or not at all. A POST answers with the new item's index.
    pub fn apply(&self, effect: &str, update: &Update) -> Result<Option<usize>, Error> {
        self.write(effect, update).map(|written| written.index)
    }

    /// As `apply`, for a caller that wants to know what was written.
    pub fn write(&self, effect: &str, update: &Update) -> Result<Written, Error> {
        self.change_live(effect, |state| state.write(effect, update))
    }

    /// Replaces the live layer with all of a preset's values that fit, and reports the rest.
    pub fn replace(
        &self,
        effect: &str,
        values: &Json,
        over: Option<Transition>,
    ) -> Result<Vec<Misfit>, Error> {
        self.change_live(effect, |state| state.replace(effect, values, over))
    }

    /// `None` until the effect has been declared.
    pub fn snapshot(&self, effect: &str) -> Option<Snapshot> {
        self.snapshots.read().get(effect).cloned()
    }

    /// The schema and the current value at a path, which may end in a vector's component.
    pub fn inspect<T>(
        &self,
        effect: &str,
        path: &str,
        look: impl FnOnce(&Schema, Value) -> T,
    ) -> Result<T, Error> {
        let Snapshot { schema, values, .. } = self.snapshot(effect).ok_or_else(|| no_such_effect(effect))?;
        let place =
            Place::find(&schema, &values, &values, path).map_err(|misfit| not_found(effect, misfit))?;
        Ok(look(&place.schema, place.value))
    }

    /// Moves every transition on by `seconds` of the clock.
    pub fn advance(&self, seconds: f64) {
        if seconds <= 0.0 {
            return;
        }
        let moving: Vec<_> = self
            .snapshots
            .read()
            .iter()
            .filter(|(_, now)| now.in_transition)
            .map(|(effect, _)| effect.clone())
            .collect();
        for effect in moving {
            self.change(&effect, |state| {
                (if state.advance(seconds) { Changed::Values } else { Changed::Nothing }, ())
            });
        }
    }

    pub fn finish_transitions(&self) {
        self.advance(f64::INFINITY);
    }

    /// Whether any effect has a transition under way.
    pub fn in_transition(&self) -> bool {
        self.snapshots.read().values().any(|snapshot| snapshot.in_transition)
    }

    fn change_live<T>(
        &self,
        effect: &str,
        change: impl FnOnce(&mut State) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if !self.snapshots.read().contains_key(effect) {
            return Err(no_such_effect(effect));
        }
        self.change(effect, |state| {
            let outcome = change(state);
            (if outcome.is_ok() { Changed::Live } else { Changed::Nothing }, outcome)
        })
    }

    /// Runs a change under the lock, publishes its snapshot, and then tells the listeners.
    fn change<T>(&self, effect: &str, change: impl FnOnce(&mut State) -> (Changed, T)) -> T {
        let mut writer = self.writer.lock();
        let Writer { effects, number, .. } = &mut *writer;
        let state = effects.entry(effect.to_owned()).or_default();
        let (changed, outcome) = change(state);
        if matches!(changed, Changed::Nothing) {
            return outcome;
        }
        *number += 1;
        // Bound to a name so that it is freed, which takes a while for a long list, after the locks are let go.
        let _superseded = match state.snapshot(*number) {
            Some(snapshot) => self.snapshots.write().insert(effect.to_owned(), snapshot),
            None => self.snapshots.write().remove(effect),
        };
        let replaced = state.replaced.take();
        drop(writer);

        let replaced = replaced.as_ref().map(|before| Notice::Replaced { effect, before });
        for notice in
            replaced.into_iter().chain([Notice::Changed { effect, live: matches!(changed, Changed::Live) }])
        {
            self.listeners.read_recursive().iter().for_each(|listener| listener(&notice));
        }
        outcome
    }
}
