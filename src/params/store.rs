//! The one place where values change: every update is checked, applied in order and numbered.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{Schema, Value};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error("{path}: {reason}")]
    Invalid { path: String, reason: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    Patch,
    Put,
    Post,
    Delete,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ease {
    #[default]
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    pub seconds: f64,
    pub ease: Ease,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub method: Method,
    /// Within the effect, with slashes: `holes/0/radius`. Empty for the whole effect.
    pub path: String,
    pub value: Json,
    pub transition: Option<Transition>,
}

/// A stored or configured value that the schema has no room for.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Misfit {
    pub path: String,
    pub reason: String,
}

/// Refuses, with the reason, values that fit the schema but not the machine.
pub type Gate = Arc<dyn Fn(&Value) -> Result<(), String> + Send + Sync>;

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

#[derive(Default)]
pub struct Store {}

impl Store {
    pub fn listen(&self, _listener: impl Fn(&Notice) + Send + Sync + 'static) {
        todo!()
    }

    /// Gives an effect the schema of a good load. Live values that do not fit it are kept for a later one.
    pub fn declare(&self, _effect: &str, _schema: Arc<Schema>, _gate: Gate) {
        todo!()
    }

    /// Hides an effect whose files are gone. Its live values wait for its return.
    pub fn withdraw(&self, _effect: &str) {
        todo!()
    }

    /// Sets the config's layer, by effect name.
    pub fn configure(&self, _params: &serde_json::Map<String, Json>) {
        todo!()
    }

    /// The config's values that the effect's schema refuses.
    pub fn config_misfits(&self, _effect: &str) -> Vec<Misfit> {
        todo!()
    }

    /// The live values that the effect's schema or gate refuses.
    pub fn live_misfits(&self, _effect: &str) -> Vec<Misfit> {
        todo!()
    }

    /// Every effect's live layer as a merge patch, with transitions at their destinations.
    pub fn live(&self) -> serde_json::Map<String, Json> {
        todo!()
    }

    /// Puts back what `live` gave, before or after `declare`.
    pub fn restore(&self, _live: serde_json::Map<String, Json>) {
        todo!()
    }

    /// Applies an update whole or not at all. A POST answers with the new item's index.
    pub fn apply(&self, _effect: &str, _update: &Update) -> Result<Option<usize>, Error> {
        todo!()
    }

    /// Replaces the live layer with all of a preset's values that fit, and reports the rest.
    pub fn replace(&self, _effect: &str, _values: &Json, _over: Option<Transition>) -> Result<Vec<Misfit>, Error> {
        todo!()
    }

    /// `None` until the effect has been declared.
    pub fn snapshot(&self, _effect: &str) -> Option<Snapshot> {
        todo!()
    }

    /// Moves every transition on by `seconds` of the clock.
    pub fn advance(&self, _seconds: f64) {
        todo!()
    }

    pub fn finish_transitions(&self) {
        todo!()
    }

    /// Whether any effect has a transition under way.
    pub fn in_transition(&self) -> bool {
        todo!()
    }
}
