//! What an effect needs from the CPU. A scene follows the parameters and feeds shaders named numbers and buffers.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;

use crate::diagnostic::Diagnostics;
use crate::params::Value;

mod balls;
mod bodies;
mod camera;
mod cavity;
mod mesh;
mod motion;
mod physics;
mod slosh;
mod tilt;

pub use mesh::{MESH_ENDINGS, MESH_PARAMETER, MeshRequest, Model, load_mesh, mesh_parameters, wanted_mesh};

/// Every scene that a manifest can ask for.
pub const KINDS: &[&Kind] =
    &[&balls::KIND, &bodies::KIND, &camera::KIND, &cavity::KIND, &mesh::KIND, &slosh::KIND, &tilt::KIND];

/// The length of a step, in seconds.
pub const STEP: f64 = 1.0 / 60.0;

/// A scene that feeds this matrix, column by column, gets handles on the panel's preview.
pub const VIEW: &str = "clip_from_world";

/// The list parameter that is taken out of the mesh, in an effect that has one.
const HOLES: &str = "holes";

#[derive(Debug)]
pub struct Kind {
    pub name: &'static str,
    /// TOML with a `[params]` table, as in a manifest.
    pub params: &'static str,
    /// All that it feeds, each of them from the first `update` on.
    pub numbers: &'static [&'static str],
    pub buffers: &'static [&'static str],
    /// A reset makes a new one.
    pub create: fn() -> Box<dyn Scene>,
    /// Turns a gesture into a merge patch of the parameters.
    pub gesture: Option<fn(Moment, Gesture) -> Option<serde_json::Value>>,
}

/// The world as it stands.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    /// All of the effect's parameters, whoever declared them.
    pub values: &'a Value,
    /// The picture's size in pixels.
    pub size: [u32; 2],
    pub pointer: Pointer,
    /// While the button is down: where it went down.
    pub pressed_at: Option<[f32; 2]>,
    /// The last that loaded, of those that `wanted_mesh` has named.
    pub mesh: Option<&'a Arc<Model>>,
}

impl<'a> Moment<'a> {
    /// With no pointer and no mesh.
    pub fn new(values: &'a Value, size: [u32; 2]) -> Self {
        Self { values, size, pointer: Pointer::default(), pressed_at: None, mesh: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
pub struct Pointer {
    /// From (0, 0) at the picture's top left to (1, 1).
    pub position: [f32; 2],
    pub down: bool,
}

/// A movement of the pointer, from the window or the panel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    /// With the button down, in the units of `Pointer::position`.
    Drag { by: [f32; 2] },
    /// A wheel or a pinch, as the factor by which things should grow.
    Zoom { by: f32 },
}

pub trait Scene: Send {
    /// Catches up with the values. Runs before every step and every frame, so it is quick when nothing changed.
    fn update(&mut self, now: Moment, feed: &mut Feed);

    /// Whether stepping would change anything. An effect with nothing to step or animate is not redrawn.
    fn is_moving(&self) -> bool {
        false
    }

    /// The effect's buffer that the next step needs from the GPU, if any. Reading it makes the step wait.
    fn reads(&self) -> Option<&'static str> {
        None
    }

    /// Moves on by `STEP`, just before the effect's `step` passes. `read` holds the buffer that `reads` named.
    fn step(&mut self, _now: Moment, _read: &[u8], _feed: &mut Feed) {}

    /// What is wrong with what it has been given.
    fn diagnostics(&self) -> Diagnostics {
        Vec::new()
    }

    /// What the status shows under the scene's name. The panel's handles follow two of its members, each a map from
    /// parameters' paths: `moved` to the values that they have drifted to, and `carried` to the matrix from their
    /// frame to the world.
    fn status(&self) -> Option<serde_json::Value> {
        None
    }
}

/// What an effect's scenes give to its shaders and its arithmetic, and to each other.
#[derive(Clone, Default)]
pub struct Feed {
    numbers: HashMap<&'static str, Value>,
    buffers: HashMap<&'static str, Bytes>,
    revision: u64,
}

impl Feed {
    pub fn set_number(&mut self, name: &'static str, value: impl Into<Value>) {
        let value = value.into();
        if self.numbers.get(name) != Some(&value) {
            self.revision += 1;
            self.numbers.insert(name, value);
        }
    }

    /// Every call means an upload and a redraw.
    pub fn set_buffer<T: bytemuck::Pod + Send + Sync>(
        &mut self,
        name: &'static str,
        items: impl Into<Arc<[T]>>,
    ) {
        self.revision += 1;
        self.buffers.insert(name, Bytes::from_owner(Items(items.into())));
    }

    pub fn number(&self, name: &str) -> Option<&Value> {
        self.numbers.get(name)
    }

    pub fn buffer(&self, name: &str) -> Option<&Bytes> {
        self.buffers.get(name)
    }

    /// Grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }
}

struct Items<T>(Arc<[T]>);

impl<T: bytemuck::Pod> AsRef<[u8]> for Items<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}
