//! What the rapier2d scenes share: a closed tank with obstacles in it, the view of it, and the hand that stirs it.
//!
//! Lengths are metres, +Y is up, and the origin is the tank's lower left corner. A scene joins `params.toml` to its
//! own parameters.

mod tank;
mod view;

pub use tank::{Fixtures, Solid, TankParams};
pub use view::{Hand, TankView, VIEW_SIZE};
