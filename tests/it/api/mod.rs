//! The HTTP routes and the WebSocket, on small effects of their own.

mod description;
mod errors;
mod files;
mod panels;
mod params;
mod pictures;
mod project;
mod socket;

use serde_json::Value as Json;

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

/// One step of an 8-bit channel.
pub const BYTE: f32 = 1.0 / 255.0;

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

/// The body of a reply that must be a problem with this status, and with `words` in its detail.
#[track_caller]
pub fn problem(reply: &Reply, status: u16, words: &str) -> Json {
    assert_eq!(reply.status, status, "{}", reply.text());
    assert_eq!(reply.header("content-type"), "application/problem+json");
    let body = reply.json();
    assert_eq!(body["status"], status);
    assert!(body["type"].is_string() && body["title"].is_string(), "{body}");
    assert!(body["detail"].as_str().unwrap().contains(words), "no {words:?} in {body}");
    body
}

#[track_caller]
pub fn assert_shows(server: &Server, colour: [f32; 3]) {
    assert_close(&server.frame().centre()[..3], &colour, BYTE);
}
