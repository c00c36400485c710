//! The one place where values change: every update is checked, and applied whole or not at all.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use super::snapshot::no_such_effect;
use super::state::Layers;
use super::{Error, Gate, Layer, Misfit, Preset, Schema, Snapshot, Snapshots, Transition, Update, Written};

/// What is worth keeping beyond this run.
#[derive(Clone, Debug)]
pub enum Notice {
    /// All that is now set live, with transitions at their destinations. It replaces one that was not taken.
    Live { effect: String, layer: Layer },
    /// A preset, a reset or an edited default has replaced values; `before` is all that the effect held.
    Replaced { effect: String, before: Preset },
}

#[derive(Clone, Default)]
pub struct Store {
    effects: IndexMap<String, Layers>,
    snapshots: Snapshots,
    notices: Vec<Notice>,
    is_configured: bool,
}

/// What a change to an effect came to.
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
    /// Gives an effect the schema of a good load. Live values that do not fit it are kept for a later one.
    pub fn declare(&mut self, effect: &str, schema: Arc<Schema>, gate: Gate) {
        self.change(effect, |layers| (Changed::values_and_live_if(layers.declare(schema, gate)), ()));
    }

    /// The code that the schema came with works, so what its edited defaults have cleared stays cleared.
    pub fn confirm(&mut self, effect: &str) {
        self.change(effect, |layers| (Changed::Nothing, layers.confirm()));
    }

    /// That code does not work, so those live values come back.
    pub fn retract(&mut self, effect: &str) {
        self.change(effect, |layers| (Changed::Live, layers.retract()));
    }

    /// Hides an effect whose files are gone. Its live values wait for its return.
    pub fn withdraw(&mut self, effect: &str) {
        self.change(effect, |layers| (Changed::Values, layers.withdraw()));
    }

    /// Sets the config's layer, by effect name.
    pub fn configure(&mut self, params: &Map<String, Json>) {
        let is_first = !std::mem::replace(&mut self.is_configured, true);
        let left_out: Vec<_> =
            self.effects.keys().filter(|effect| !params.contains_key(*effect)).cloned().collect();
        let nothing = Json::Object(Map::new());
        for (effect, config) in params.iter().chain(left_out.iter().map(|effect| (effect, &nothing))) {
            self.change(effect, |layers| {
                (Changed::values_and_live_if(layers.configure(config, is_first)), ())
            });
        }
    }

    /// The config's values that the effect's schema refuses.
    pub fn config_misfits(&self, effect: &str) -> &[Misfit] {
        self.effects.get(effect).map_or(&[], |layers| &layers.config.misfits)
    }

    /// What was set live in an effect, with what its schema or gate refuses of that.
    pub fn live(&self, effect: &str) -> Layer {
        self.effects.get(effect).map(|layers| layers.live.clone()).unwrap_or_default()
    }

    /// Puts back a live layer, as a merge patch, before or after `declare`.
    pub fn restore(&mut self, effect: &str, patch: &Json) {
        self.change(effect, |layers| {
            layers.live = Layer::from_patch(patch);
            (Changed::Live, layers.resolve())
        });
    }

    pub fn write(&mut self, effect: &str, update: &Update) -> Result<Written, Error> {
        self.change_live(effect, |layers| layers.write(effect, update))
    }

    /// Sets the driver at a path, or removes it for `null`. With no path, `formula` has all of them by theirs.
    pub fn drive(&mut self, effect: &str, path: &str, formula: &Json) -> Result<(), Error> {
        self.change_live(effect, |layers| layers.drive(effect, path, formula))
    }

    /// Replaces the live layer with all of a preset's values that fit, and reports the rest.
    pub fn replace(
        &mut self,
        effect: &str,
        values: &Json,
        over: Option<Transition>,
    ) -> Result<Vec<Misfit>, Error> {
        self.change_live(effect, |layers| layers.replace(effect, values, over))
    }

    /// `None` until the effect has been declared.
    pub fn snapshot(&self, effect: &str) -> Option<&Snapshot> {
        self.snapshots.of(effect)
    }

    pub fn snapshots(&self) -> &Snapshots {
        &self.snapshots
    }

    /// Moves every transition on by `seconds` of the clock.
    pub fn advance(&mut self, seconds: f64) {
        let moving = self.snapshots.0.iter().filter(|(_, now)| now.in_transition && seconds > 0.0);
        for effect in moving.map(|(effect, _)| effect.clone()).collect::<Vec<_>>() {
            self.change(&effect, |layers| (Changed::Values, layers.advance(seconds)));
        }
    }

    pub fn finish_transitions(&mut self) {
        self.advance(f64::INFINITY);
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn change_live<T>(
        &mut self,
        effect: &str,
        change: impl FnOnce(&mut Layers) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.snapshot(effect).ok_or_else(|| no_such_effect(effect))?;
        self.change(effect, |layers| {
            let outcome = change(layers);
            (if outcome.is_ok() { Changed::Live } else { Changed::Nothing }, outcome)
        })
    }

    fn change<T>(&mut self, effect: &str, change: impl FnOnce(&mut Layers) -> (Changed, T)) -> T {
        let layers = self.effects.entry(effect.to_owned()).or_default();
        let (changed, outcome) = change(layers);
        if matches!(changed, Changed::Nothing) {
            return outcome;
        }
        match layers.snapshot() {
            Some(snapshot) => self.snapshots.0.insert(effect.into(), snapshot),
            None => self.snapshots.0.remove(effect),
        };
        if let Some(before) = layers.replaced.take() {
            self.notices.push(Notice::Replaced { effect: effect.to_owned(), before });
        }
        if matches!(changed, Changed::Live) {
            self.notices
                .retain(|notice| !matches!(notice, Notice::Live { effect: own, .. } if own == effect));
            self.notices.push(Notice::Live { effect: effect.to_owned(), layer: layers.live.clone() });
        }
        outcome
    }
}
