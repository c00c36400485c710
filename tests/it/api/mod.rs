//! The HTTP routes and the WebSocket, on small effects of their own.

mod description;
mod errors;
mod files;
mod panels;
mod params;
mod pictures;

mod socket;

use crate::support::*;

/// Red is `level`, green is the sum of the holes' radii, and blue is the tint's.
pub const DOTS: &str = "
struct Params {
    /// How red. @range(0, 1) @default(0.2)
    level: f32,
    /// @range(0, 9) @default(3)
    rings: u32,
    /// @toggle
    lit: u32,
    /// @choices(ball, box, cone)
    shape: u32,
    /// @color @default(0, 0, 0)
    tint: vec3f,
    holes_count: u32,
}
struct Hole {
    /// @handle(position) @default(0, 0)
    position: vec2f,
    /// @handle(radius) @range(0, 1) @default(0.25)
    radius: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
/// @param
@group(0) @binding(1) var<storage> holes: array<Hole>;

@fragment
fn main() -> @location(0) vec4f {
    var radii = 0.0;
    for (var i = 0u; i < min(u.holes_count, 8u); i++) {
        radii += holes[i].radius;
    }
    return vec4f(u.level, radii, u.tint.b, 1.0);
}
";

const PLAIN: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(0.0, 0.0, 1.0, 1.0); }";

pub fn dots_project() -> Project {
    let project = Project::new();
    project.write("shaders/dots.wgsl", DOTS).write("shaders/plain.wgsl", PLAIN);
    project
}

/// Paused, with `dots` active.
#[track_caller]
pub fn serve_dots(project: &Project, args: &[&str]) -> Server {
    project.serve(&[&["--effect", "dots", "--paused"], args].concat())
}

#[track_caller]
pub fn assert_shows(server: &Server, colour: [f32; 3]) {
    assert_close(&server.frame().centre()[..3], &colour, BYTE);
}
