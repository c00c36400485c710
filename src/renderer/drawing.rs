//! What a render may ask of effects beyond what is shown live.

use super::simulation::Inputs;
use crate::effect::Plan;
use crate::gpu::Images;
use crate::playground::{Playing, Turn};

#[derive(Clone, Copy, Debug)]
pub struct Drawing {
    /// Effects are asked to leave their background out.
    pub wants_alpha: bool,
    /// They draw this many times wider and higher.
    pub supersample: u32,
}

impl Default for Drawing {
    fn default() -> Self {
        Self { wants_alpha: false, supersample: 1 }
    }
}

impl Drawing {
    /// Whether an effect is left at the picture's size, since it would be another simulation at a larger one.
    pub fn spares(self, plan: &Plan, size: [u32; 2]) -> bool {
        self.supersample > 1 && plan.has_state_per_pixel([size, self.enlarged(size)])
    }

    fn enlarged(self, size: [u32; 2]) -> [u32; 2] {
        size.map(|side| side * self.supersample)
    }

    pub(super) fn inputs(self, playing: &Playing, turn: &Turn, images: Images) -> Inputs {
        // An effect inside another is an opaque image to it.
        let is_inner = || turn.effects.iter().any(|outer| outer.shows(&playing.effect));
        Inputs {
            values: playing.values.clone(),
            images,
            mesh: playing.inputs.iter().find_map(|(_, content)| content.mesh()),
            size: if self.spares(&playing.build.plan, turn.size) {
                turn.size
            } else {
                self.enlarged(turn.size)
            },
            time: turn.time,
            mouse: turn.mouse,
            wants_alpha: self.wants_alpha && !is_inner(),
        }
    }
}
