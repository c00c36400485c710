//! The values of `params.toml`.

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct BallParams {
    pub count: usize,
    pub radius: f32,
    pub friction: f32,
    pub restitution: f32,
    pub spout: Spout,
    pub drain: Drain,
    pub stir: Stir,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Stir {
    pub radius: f32,
    pub grip: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Spout {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
    pub width: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Drain {
    pub position: [f32; 2],
    pub radius: f32,
}
