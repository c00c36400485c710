//! What the rapier2d scenes share: a closed tank with obstacles in it, the view of it, and the hand that stirs it.
//!
//! Lengths are metres, +Y is up, and the origin is the tank's lower left corner. A scene joins `params.toml` to its
//! own parameters.

mod obstacles;
mod view;

pub use obstacles::{Fixtures, Obstacle};
pub use view::{Hand, VIEW_SIZE, View};

/// The values of `params.toml`.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
pub struct Stage {
    pub tank: [f32; 2],
    pub gravity: [f32; 2],
    pub obstacles: Vec<Obstacle>,
}
