//! One mouse, shared among clients: whoever holds the button has it until they let go.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::command::ClientId;
use crate::effect::Mouse;
use crate::params::{Named, Value};
use crate::scene::{Gesture, Pointer};

/// A drag may leave the picture, but by no more than this many times its size.
const REACH: f32 = 16.0;

#[derive(Clone, Copy, Default)]
pub struct SharedMouse {
    pub mouse: Mouse,
    holder: ClientId,
    /// Steps that have ended since the button went down.
    steps_since_press: u64,
}

impl SharedMouse {
    /// Gives the drag that the movement makes, if it makes one.
    pub fn point(&mut self, client: ClientId, position: [f32; 2], down: bool) -> Option<Gesture> {
        let before = self.mouse.pointer;
        if (before.down && client != self.holder) || position.iter().any(|share| share.is_nan()) {
            return None;
        }
        let position = position.map(|share| share.clamp(-REACH, REACH));
        self.holder = client;
        self.mouse.pointer = Pointer { position, down };
        if down && !before.down {
            self.steps_since_press = 0;
            self.mouse.is_click = true;
        }
        if down {
            let start = self.mouse.drag.filter(|_| before.down).map_or(position, |[start, _]| start);
            self.mouse.drag = Some([start, position]);
        }
        let by = [0, 1].map(|axis| position[axis] - before.position[axis]);
        (before.down && down && by != [0.0; 2]).then_some(Gesture::Drag { by })
    }

    /// A click lasts through the first step after it, so that a simulation sees it exactly once.
    pub fn advance(&mut self, steps: u64) {
        self.steps_since_press += steps;
        self.mouse.is_click &= self.steps_since_press <= 1;
    }

    /// The movements that bring a new mouse to where this one is.
    pub fn movements(&self) -> Vec<(ClientId, Pointer)> {
        let dragged = self.mouse.drag.into_iter().flatten().map(|position| Pointer { position, down: true });
        dragged.chain([self.mouse.pointer]).map(|pointer| (self.holder, pointer)).collect()
    }
}

/// For each client whose gesture is under way, by effect and scene.
pub type WaysBack = HashMap<ClientId, IndexMap<(String, &'static str), WayBack>>;

/// Two merge patches of the parameters that a scene moves.
pub struct WayBack {
    /// Where drags and zooms have put them. If they are elsewhere, someone has set them since, and that stands.
    pub moved: Json,
    /// Where those of the other clients alone would have.
    pub otherwise: Json,
}

impl WayBack {
    pub fn is_open(&self, values: &Value) -> bool {
        Named::in_patch(&self.moved).pick(values).json() == self.moved
    }
}
