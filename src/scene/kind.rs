//! What a scene must say of itself, and do.

use super::{Feed, Gesture, Moment};
use crate::diagnostic::Diagnostics;

#[derive(Debug)]
pub struct SceneKind {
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
