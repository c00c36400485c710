//! Presets, and the live values that outlast a run.

mod files;
mod history;
mod live_values;

use std::fs;
use std::path::PathBuf;

use crate::support::*;

const SHADER: &str = "
struct Params {
    /// @range(0, 1) @default(0.25)
    red: f32,
    /// @range(0, 1) @default(0.5)
    green: f32,
    /// @color @default(0, 0, 1)
    tint: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main() -> @location(0) vec4f { return vec4f(u.red, u.green, u.tint.b, 1.0); }";

const FILE: &str = "shaders/glow.wgsl";
const VALUES: &str = "/api/params/glow";

fn project() -> Project {
    Project::new().write(FILE, SHADER).clone()
}

fn state_file(project: &Project, name: &str) -> PathBuf {
    fs::read_dir(project.state()).unwrap().next().unwrap().unwrap().path().join(name)
}

fn apply(server: &Server, name: &str) -> Json {
    server.post(&format!("/api/presets/glow/{name}/apply"), "")
}
