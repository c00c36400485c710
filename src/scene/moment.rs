//! What a scene is told.

use std::sync::Arc;

use super::model::Model;
use crate::params::Value;

/// The length of a step, in seconds.
pub const STEP: f64 = 1.0 / 60.0;

/// The list parameter that is taken out of the mesh, in an effect that has one.
pub const HOLES: &str = "holes";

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
