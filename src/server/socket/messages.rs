//! The text messages, each a JSON object with a `type`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::control::Mapping;
use crate::diagnostic::Diagnostic;
use crate::engine::{EffectInfo, Status};
use crate::params::{Ease, Method, Value};
use crate::playground::Phase;
use crate::scene::Pointer;
use crate::server::problem::Problem;
use crate::sound::{Profile, Signals};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromServer {
    Hello {
        controls_only: bool,
        /// The API paths that visitors may change, where the owner has listed them.
        #[serde(skip_serializing_if = "Option::is_none")]
        visitors_may: Option<Vec<String>>,
    },
    Effects {
        effects: Vec<EffectInfo>,
    },
    Status(Status),
    Schema {
        effect: String,
        schema: Json,
        values: Value,
        /// What a reset gives.
        defaults: Value,
        /// During a transition, where it ends.
        #[serde(skip_serializing_if = "Option::is_none")]
        destination: Option<Value>,
    },
    Change {
        effect: String,
        changes: Vec<ValueChange>,
        /// During a transition, the changes to where it ends.
        #[serde(skip_serializing_if = "Option::is_none")]
        destination: Option<Vec<ValueChange>>,
    },
    Signals {
        #[serde(flatten)]
        signals: Signals,
        spectrum: Profile,
        is_tempo_set: bool,
        source: Option<Arc<str>>,
    },
    /// By effect, and then by path.
    Drivers {
        drivers: Map<String, Json>,
    },
    /// By effect: how its drivers change what was set.
    Driven {
        changes: BTreeMap<String, Vec<ValueChange>>,
    },
    Mappings {
        mappings: Arc<[Mapping]>,
    },
    Diagnostics {
        diagnostics: Vec<Diagnostic>,
    },
    Files {
        paths: Vec<String>,
    },
    Presets {
        effect: String,
    },
    Done {
        id: Json,
        #[serde(skip_serializing_if = "Option::is_none")]
        index: Option<usize>,
    },
    Problem {
        id: Option<Json>,
        problem: Problem,
    },
}

#[derive(Serialize)]
pub struct ValueChange {
    pub path: String,
    pub value: Value,
}

impl ValueChange {
    pub fn between(before: &Value, now: &Value) -> Vec<Self> {
        now.changes_since(before).into_iter().map(|(path, value)| Self { path, value }).collect()
    }
}

/// Less `id` and `value`, which are taken out first: one is needed to refuse the rest, and the other may be large.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum FromClient {
    Update {
        method: Method,
        path: String,
        over: Option<f64>,
        ease: Option<Ease>,
        #[serde(default)]
        expect: Map<String, Json>,
    },
    Pointer(Pointer),
    Key {
        code: u8,
        down: bool,
    },
    Zoom {
        by: f32,
    },
    Gesture {
        phase: Phase,
    },
    Frame,
    /// Does nothing. Its answer follows all news from before it.
    Ping,
}
