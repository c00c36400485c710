//! All that changes the picture, as data. Timelines and recordings hold this JSON.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::clock::ClockChange;
use crate::gpu::LiftedPasses;
use crate::params::{Ease, Method, Misfit, Written};
use crate::sound::Heard;

/// Files' texts by their paths from the project's root; `None` for a file that is not there.
pub type Texts = IndexMap<String, Option<Arc<str>>>;

/// An empty `effect` is the active one, or the one whose name an update's `path` starts with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    Update {
        #[serde(default)]
        effect: String,
        #[serde(default)]
        method: Method,
        #[serde(default)]
        path: String,
        #[serde(default)]
        value: Json,
        #[serde(skip_serializing_if = "Option::is_none")]
        over: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        ease: Option<Ease>,
    },
    /// Puts those of `values` that fit in place of all that was set.
    Preset {
        #[serde(default)]
        effect: String,
        values: Arc<Json>,
        #[serde(skip_serializing_if = "Option::is_none")]
        over: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        ease: Option<Ease>,
    },
    /// Puts back what was once set, whether or not it fits today.
    Restore {
        effect: String,
        values: Json,
    },
    /// Has a parameter follow a formula, or stops that for `null`. With no path, `formula` has them all by theirs.
    Drive {
        #[serde(default)]
        effect: String,
        #[serde(default)]
        path: String,
        formula: Json,
    },
    /// The sound up to now.
    Hear(Heard),
    /// Keeps a beat, from `beats` or from where it is. With no `bpm`, the beat is the one that is heard.
    Tempo {
        bpm: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        beats: Option<f64>,
    },
    /// A beat falls now.
    Tap,
    /// Takes effect once the effect has drawn a picture.
    Switch {
        effect: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        over: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        ease: Option<Ease>,
    },
    Clock(ClockChange),
    Step {
        frames: u32,
    },
    /// Back to time zero, with every simulation at its start.
    Reset,
    Pointer {
        #[serde(default)]
        client: ClientId,
        /// From (0, 0) at the picture's top left to (1, 1).
        position: [f32; 2],
        #[serde(default)]
        down: bool,
    },
    Key {
        /// JavaScript's `keyCode`.
        code: u8,
        down: bool,
    },
    /// `by` is the factor by which things grow.
    Zoom {
        #[serde(default)]
        client: ClientId,
        by: f32,
    },
    /// Brackets a client's drags and zooms, so that they can be taken back.
    Gesture {
        #[serde(default)]
        client: ClientId,
        phase: Phase,
    },
    Resize {
        size: [u32; 2],
    },
    /// Texts that stand in for an effect's files, which are left as they are.
    Save {
        #[serde(default)]
        effect: String,
        /// Its shader or manifest, for an effect that the project may not have.
        #[serde(skip_serializing_if = "Option::is_none")]
        main: Option<String>,
        files: Texts,
        /// The passes that read their numbers from a buffer. A driver folds constants in the others, so a replay
        /// gives the same bytes only in the same form.
        #[serde(default, skip_serializing_if = "LiftedPasses::is_empty")]
        lifted: LiftedPasses,
    },
    /// These files or folders have changed on disk.
    Reload {
        paths: Vec<String>,
    },
    /// The config's part in the picture.
    Configure {
        params: Map<String, Json>,
        loop_budget: u32,
    },
    /// An image or a mesh began to load, or has arrived. With these a replay shows it at the same step.
    Loading {
        effect: String,
        input: String,
        done: bool,
    },
    /// What came before reaches the picture before what comes after, even within one step.
    Wait,
}

impl Command {
    /// An update that takes effect at once.
    pub fn update(effect: &str, method: Method, path: &str, value: Json) -> Self {
        Self::Update {
            effect: effect.to_owned(),
            method,
            path: path.to_owned(),
            value,
            over: None,
            ease: None,
        }
    }

    pub fn preset(effect: &str, values: Json) -> Self {
        Self::Preset { effect: effect.to_owned(), values: values.into(), over: None, ease: None }
    }

    pub fn switch(effect: &str) -> Self {
        Self::Switch { effect: effect.to_owned(), over: None, ease: None }
    }

    /// The effect that it is about, as written.
    pub fn effect(&self) -> Option<&str> {
        match self {
            Self::Update { effect, .. }
            | Self::Preset { effect, .. }
            | Self::Restore { effect, .. }
            | Self::Drive { effect, .. }
            | Self::Switch { effect, .. }
            | Self::Save { effect, .. }
            | Self::Loading { effect, .. } => Some(effect),
            _ => None,
        }
    }

    /// How long it takes to play out.
    pub fn seconds(&self) -> f64 {
        match *self {
            Self::Update { over, .. } | Self::Preset { over, .. } | Self::Switch { over, .. } => {
                over.unwrap_or(0.0)
            }
            Self::Step { frames } => f64::from(frames) * crate::scene::STEP,
            _ => 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Begin,
    End,
    /// Ends it, and leaves the values as they would be had it never begun.
    Cancel,
}

/// Whose pointer it is. The default is the window's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ClientId(pub u32);

/// Stands for an answer that is still to come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub(super) u64);

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Done,
    Written(Written),
    /// A preset's values that the effect has no room for.
    Skipped(Vec<Misfit>),
    /// `Playground::take_answers` will tell how it ended.
    Later(Ticket),
}
