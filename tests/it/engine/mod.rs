//! The engine, on small effects whose pictures show the time or count the steps.

mod clock;
mod frames;
mod inner;
mod recording;
mod state;
mod switches;
mod timelines;

use crate::support::*;

const CLOCK: &str = "
struct Inputs { time: f32, frame: u32 }
@group(0) @binding(0) var<uniform> inputs: Inputs;
@fragment fn main() -> @location(0) vec4f { return vec4f(inputs.time, f32(inputs.frame), 0, 1); }
";

const GREY: &str = "
struct Params { time: f32, grey: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@fragment fn main() -> @location(0) vec4f { return vec4f(params.grey); }
";

fn clock_project() -> Project {
    let project = Project::new();
    let manifest = "targets.picture.format = 'rgba32float'\ndraw = [{ shader = 'clock.wgsl' }]";
    project.write("shaders/clock/effect.toml", manifest).write("shaders/clock/clock.wgsl", CLOCK);
    project
}

fn count(server: &Server, what: &str) -> u64 {
    server.frame();
    server.get("/api/status")[what].as_u64().unwrap()
}

/// Valid, but beyond any GPU.
const REFUSED: &str = "struct Corner { @builtin(position) clip: vec4f, @location(60) far: f32 }
@vertex fn corner() -> Corner { return Corner(); }
@fragment fn main(corner: Corner) -> @location(0) vec4f { return vec4f(corner.far); }";

const ENDLESS: &str = "@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var x = pixel.x; while x > 0 { x += 1; } return vec4f(x); }";

/// Counts its steps in a buffer, and shows the count as red. With a `stride` of 0 its step never ends.
const COUNTER: &str = "@group(0) @binding(0) var<storage, read_write> count: f32;
@group(0) @binding(1) var<uniform> stride: f32;
@compute @workgroup_size(1) fn add() { for (var done = 0.0; done < 1; done += stride) { count += 1; } }
@fragment fn show() -> @location(0) vec4f { return vec4f(count, 0, 0, 1); }";

fn counter_project() -> Project {
    let manifest = "targets.picture.format = 'rgba32float'
        buffers.count = {}
        step = [{ shader = 'count.wgsl', entry = 'add', threads = 1 }]
        draw = [{ shader = 'count.wgsl', entry = 'show' }]";
    let project = Project::new();
    project.write("shaders/counter/effect.toml", manifest).write("shaders/counter/count.wgsl", COUNTER);
    project.write("shaders/red.wgsl", flat("1, 0, 0")).write("shaders/blue.wgsl", flat("0, 0, 1"));
    project
}

fn red(server: &Server) -> f32 {
    server.raw("picture").centre()[0]
}
