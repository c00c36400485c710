//! What the engine tells about itself.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::gpu::Fault;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// No such effect, target, buffer or pass.
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    /// The effect has never loaded or cannot be drawn.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Broken(Diagnostics),
    /// There is no GPU to be had just now.
    #[error("{0}")]
    Unavailable(String),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unfit(diagnostic) | Fault::Endless(diagnostic) => Self::Broken(vec![diagnostic]),
            Fault::Lost | Fault::Refused(_) => Self::Unavailable(fault.to_string()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Status {
    pub version: String,
    pub adapter: String,
    pub effect: String,
    pub size: [u32; 2],
    /// Steps since the clock's zero.
    pub frame: u64,
    pub time: f64,
    pub paused: bool,
    pub speed: f64,
    /// Frames drawn in the last second; 0 for a still picture.
    pub fps: f64,
    /// Frames drawn since the start.
    pub drawn: u64,
    /// Pipelines compiled since the start.
    pub compiled: u64,
    /// GPU time of each pass in a recent frame.
    pub passes: Vec<PassTime>,
    /// The matrix from the effect's world to clip space, column by column, if it has a world.
    pub view: Option<Vec<f64>>,
    /// What each scene reports, by its name: `mesh` gives its `centre` and `scale`.
    #[schema(value_type = Object)]
    pub scenes: serde_json::Map<String, serde_json::Value>,
}

/// All runs of one pass in a frame, together.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct PassTime {
    pub name: String,
    pub ms: f64,
}

/// One run of a draw pass.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct PassInfo {
    /// With the index of each repeat that it is in: `blur 3`.
    pub name: String,
    /// The targets that it writes.
    pub targets: Vec<String>,
    pub ms: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct EffectInfo {
    pub name: String,
    pub description: String,
    pub active: bool,
    /// Whether it comes from the binary and not from the project's folder.
    pub builtin: bool,
    /// Its shaders and manifests, the main one first, as paths for `/api/files`.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Resources {
    pub targets: Vec<TargetInfo>,
    pub buffers: Vec<BufferInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct TargetInfo {
    pub name: String,
    pub size: [u32; 2],
    pub format: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct BufferInfo {
    pub name: String,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Clock {
    pub time: f64,
    pub paused: bool,
    pub speed: f64,
    /// The period after which shaders' 32-bit `time` starts again at zero; 0 for never.
    pub wrap: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClockChange {
    /// Moves the clock without running the steps between.
    #[schema(minimum = 0, maximum = 1e12)]
    pub time: Option<f64>,
    pub paused: Option<bool>,
    #[schema(minimum = 0, maximum = 64)]
    pub speed: Option<f64>,
    #[schema(minimum = 0, maximum = 1e12)]
    pub wrap: Option<f64>,
}
