//! What a render may ask of effects beyond what is shown live.

use super::simulation::Inputs;
use crate::gpu::{Images, Offset};
use crate::playground::{Playing, Turn};

#[derive(Clone, Copy, Debug)]
pub struct Drawing {
    /// Effects are asked to leave their background out.
    pub wants_alpha: bool,
    /// Samples along each side of a pixel.
    pub supersample: u32,
}

impl Default for Drawing {
    fn default() -> Self {
        Self { wants_alpha: false, supersample: 1 }
    }
}

impl Drawing {
    pub(super) fn inputs(self, playing: &Playing, turn: &Turn, images: Images) -> Inputs {
        Inputs {
            values: playing.values.clone(),
            images,
            mesh: playing.inputs.iter().find_map(|(_, content)| content.mesh()),
            size: if self.enlarges(playing, turn) { self.enlarged(turn.size) } else { turn.size },
            time: turn.time,
            mouse: turn.mouse,
            // An effect inside another is an opaque image to it.
            wants_alpha: self.wants_alpha && !is_inner(playing, turn),
        }
    }

    fn enlarged(self, size: [u32; 2]) -> [u32; 2] {
        size.map(|side| side * self.supersample)
    }

    /// Whether an effect draws all of a pixel's samples at once, in a larger picture. That reaches compute passes too,
    /// so it is done wherever it changes no simulation. Any other effect draws once for each of the `offsets`.
    pub(super) fn enlarges(self, playing: &Playing, turn: &Turn) -> bool {
        // An effect may read one inside it pixel for pixel, so their sizes must agree.
        let is_nested = |effect: &Playing| is_inner(effect, turn) || is_outer(effect, turn);
        let nested = turn.effects.iter().filter(|other| is_nested(playing) && is_nested(other));
        let needs_its_size = |effect: &Playing| {
            let plan = &effect.build.plan;
            plan.compiled_for.is_some()
                || (plan.has_steps() && is_outer(effect, turn))
                || plan.state_depends_on_size(&effect.values, [turn.size, self.enlarged(turn.size)])
        };
        self.supersample == 1 || !nested.chain([playing]).any(needs_its_size)
    }

    /// The draws that make up a turn's picture. Each samples an effect that is not enlarged at one place in its pixels.
    pub(super) fn offsets(self, turn: &Turn) -> Vec<Option<Offset>> {
        if turn.effects.iter().all(|playing| self.enlarges(playing, turn)) {
            return vec![None];
        }
        let side = self.supersample;
        let offset =
            |index| [index % side, index / side].map(|place| (place as f32 + 0.5) / side as f32 - 0.5);
        (0..side * side).map(offset).map(Some).collect()
    }
}

fn is_inner(playing: &Playing, turn: &Turn) -> bool {
    turn.effects.iter().any(|outer| outer.shows(&playing.effect))
}

fn is_outer(playing: &Playing, turn: &Turn) -> bool {
    turn.effects.iter().any(|inner| playing.shows(&inner.effect))
}
