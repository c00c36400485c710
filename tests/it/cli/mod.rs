//! The command line.

mod commands;
mod signals;

use std::fs;

use crate::support::*;

const SHADER: &str = "
struct Params {
    /// @range(0, 1) @default(0)
    red: f32,
    /// @range(0, 1) @default(0)
    green: f32,
    /// @choices(dark, bright)
    blue: u32,
}
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main() -> @location(0) vec4f { return vec4f(u.red, u.green, f32(u.blue), 1.0); }";

fn project() -> Project {
    Project::new().write("shaders/glow.wgsl", SHADER).clone()
}
