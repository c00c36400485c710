//! What a render may ask of effects beyond what is shown live.

use super::simulation::Inputs;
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
    pub(super) fn inputs(self, playing: &Playing, turn: &Turn, images: Images) -> Inputs {
        let is_enlarged = self.why_not_enlarged(playing, turn).is_none();
        Inputs {
            values: playing.values.clone(),
            images,
            mesh: playing.inputs.iter().find_map(|(_, content)| content.mesh()),
            size: if is_enlarged { self.enlarged(turn.size) } else { turn.size },
            time: turn.time,
            mouse: turn.mouse,
            // An effect inside another is an opaque image to it.
            wants_alpha: self.wants_alpha && !is_inner(playing, turn),
        }
    }

    fn enlarged(self, size: [u32; 2]) -> [u32; 2] {
        size.map(|side| side * self.supersample)
    }

    /// Why an effect is left at the picture's size, though supersampling is asked for.
    pub(super) fn why_not_enlarged(self, playing: &Playing, turn: &Turn) -> Option<&'static str> {
        if self.supersample == 1 {
            return None;
        }
        // An effect may read one inside it pixel for pixel, so their sizes must agree.
        let is_nested = |effect: &Playing| is_inner(effect, turn) || is_outer(effect, turn);
        let mut nested = turn.effects.iter().filter(|other| is_nested(playing) && is_nested(other));
        self.why_size_matters(playing, turn).or_else(|| {
            nested.find_map(|other| self.why_size_matters(other, turn))?;
            Some("it shows an effect that cannot be, or is shown in one")
        })
    }

    fn why_size_matters(self, playing: &Playing, turn: &Turn) -> Option<&'static str> {
        let plan = &playing.build.plan;
        if plan.compiled_for.is_some() {
            Some("the picture's size is compiled into it")
        } else if plan.has_state_per_pixel(&playing.values, [turn.size, self.enlarged(turn.size)]) {
            Some("it simulates each pixel, so more would change its results")
        } else if plan.has_steps() && is_outer(playing, turn) {
            Some("it simulates with another effect's picture, so a finer one would change its results")
        } else {
            None
        }
    }
}

fn is_inner(playing: &Playing, turn: &Turn) -> bool {
    turn.effects.iter().any(|outer| outer.shows(&playing.effect))
}

fn is_outer(playing: &Playing, turn: &Turn) -> bool {
    turn.effects.iter().any(|inner| playing.shows(&inner.effect))
}
