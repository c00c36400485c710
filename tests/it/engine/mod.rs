//! The clock, still pictures, and what is compiled when.

mod inner;
mod recording;
mod state;
mod switches;
mod timelines;

use serde_json::json;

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

#[test]
fn steps_add_up_exactly_and_time_stays_fine_after_a_year() {
    let server = clock_project().serve(&["--effect", "clock", "--paused"]);
    for _ in 0..9 {
        server.step(10);
    }
    assert_eq!(server.get("/api/clock")["time"].as_f64(), Some(1.5));
    assert_close(server.raw("picture").centre(), &[1.5, 90.0], 0.0);

    server.patch("/api/clock", json!({"time": 365 * 86_400}));
    server.step(1);
    assert_close(server.raw("picture").centre(), &[1.0 / 60.0], 1e-6);
    server.post("/api/clock/reset", "");
    assert_close(server.raw("picture").centre(), &[0.0, 0.0], 0.0);
}

#[test]
fn a_render_skips_to_a_late_time_where_there_is_nothing_to_replay() {
    let late = clock_project().render_raw(&["clock", "--time", "100000.25"]);
    assert_close(late.centre(), &[100_000.25, 6_000_015.0], 0.0);
}

#[test]
fn time_wraps_after_eight_hours_live_and_in_a_render_only_if_asked() {
    let project = clock_project();
    assert_eq!(project.render_raw(&["clock", "--time", "5400", "--wrap", "3600"]).centre()[0], 1800.0);
    let time_at = |flags: &[&str]| {
        let server = project.serve(&[&["--effect", "clock", "--paused"], flags].concat());
        server.patch("/api/clock", json!({ "time": 30_000 }));
        server.raw("picture").centre()[0]
    };
    assert_eq!([time_at(&[]), time_at(&["--wrap", "0"])], [1200.0, 30_000.0]);
    project.write("config.toml", "engine.wrap = 7000");
    assert_eq!(time_at(&[]), 2000.0);
    assert_eq!(project.render_raw(&["clock", "--time", "30000"]).centre()[0], 30_000.0);
}

/// A shader of one colour.
fn flat(color: &str) -> String {
    format!("@fragment fn main() -> @location(0) vec4f {{ return vec4f({color}, 1); }}")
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

fn switch(server: &Server, effect: &str) {
    server.put("/api/active", json!({ "effect": effect }));
}

fn red(server: &Server) -> f32 {
    server.raw("picture").centre()[0]
}

#[test]
fn a_still_picture_is_drawn_only_when_something_changes() {
    let project = Project::new();
    let server = project.write("shaders/grey.wgsl", GREY).serve(&["--effect", "grey"]);
    let drawn = count(&server, "drawn");
    let time = || server.get("/api/clock")["time"].as_f64().unwrap();
    let start = time();
    eventually("the clock to run on", || (time() > start + 0.3).then_some(()));
    assert_eq!(count(&server, "drawn"), drawn);

    server.put("/api/params/grey/grey", 0.5);
    assert_eq!(count(&server, "drawn"), drawn + 1);
    project.write("shaders/grey.wgsl", GREY.replace("(params.grey)", "(params.grey * params.time)"));
    eventually("an animation", || (count(&server, "drawn") > drawn + 10).then_some(()));
}

#[test]
fn only_the_passes_that_an_edit_reaches_are_compiled() {
    let shader = |second: &str| {
        format!(
            "@fragment fn first() -> @location(0) vec4f {{ return vec4f(1); }}
             @fragment fn second() -> @location(0) vec4f {{ return {second}; }}"
        )
    };
    let project = Project::new();
    let manifest =
        "draw = [{ shader = 'two.wgsl', entry = 'first' }, { shader = 'two.wgsl', entry = 'second' }]";
    project.write("shaders/two/effect.toml", manifest).write("shaders/two/two.wgsl", shader("vec4f()"));
    let server = project.serve(&["--effect", "two"]);
    assert_eq!(count(&server, "compiled"), 2);
    for (second, red) in [("vec4f(1)", 1.0), ("vec4f(1) /* white */", 1.0), ("vec4f()", 0.0)] {
        server.put("/api/files/two/two.wgsl", shader(second));
        assert_eq!((count(&server, "compiled"), server.frame().centre()[0]), (3, red), "{second}");
    }
}

#[test]
fn what_wgpu_refuses_leaves_the_last_good_effect_running() {
    let project = clock_project();
    let server = project.serve(&["--effect", "clock", "--paused"]);
    server.step(30);
    server.put("/api/files/clock/clock.wgsl", REFUSED);
    let diagnostics = server.get("/api/diagnostics");
    assert_eq!(diagnostics[0]["file"], "shaders/clock/clock.wgsl");
    assert!(
        diagnostics[0]["message"].as_str().unwrap().starts_with("the GPU cannot run the pass `clock`"),
        "{diagnostics}"
    );
    server.step(30);
    assert_close(server.raw("picture").centre(), &[1.0, 60.0], 0.0);

    server.put("/api/files/clock/clock.wgsl", CLOCK);
    assert_eq!(server.get("/api/diagnostics"), json!([]));
}

#[test]
fn a_switch_to_a_broken_effect_changes_nothing() {
    let project = Project::new();
    project.write("shaders/grey.wgsl", GREY).write("shaders/broken.wgsl", "fn");
    let server = project.serve(&["--effect", "grey"]);
    assert_eq!(server.request("PUT", "/api/active", r#"{"effect": "broken"}"#).status, 409);
    assert_eq!(server.get("/api/status")["effect"], "grey");
    assert_close(server.frame().centre(), &[1.0; 4], 0.0);

    project.write("shaders/broken.wgsl", GREY.replace("params.grey", "params.grey - 1"));
    server.put("/api/active", json!({"effect": "broken"}));
    assert_close(server.frame().centre(), &[0.0, 0.0, 0.0, 1.0], 0.0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_branch_on_a_uniform_takes_no_memory_from_step_to_step() {
    let manifest = "targets.state = {}
        step = [{ shader = 'a.wgsl', target = 'state' }]
        draw = [{ shader = 'a.wgsl' }]";
    let work = "x = sin(x + params.time) + cos(x);".repeat(30);
    for start in ["pixel.x", "dpdx(pixel.x)"] {
        let shader = format!(
            "struct Params {{ rough: f32, time: f32 }}
            @group(0) @binding(0) var<uniform> params: Params;
            @fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {{
                var x = {start};
                if params.rough < 0.5 {{ {work} }}
                return vec4f(x);
            }}"
        );
        let project = Project::new();
        project.write("shaders/branch/effect.toml", manifest).write("shaders/branch/a.wgsl", shader);
        let server = project.serve(&["--effect", "branch", "--paused"]);
        server.step(60);
        server.frame();
        let before = server.peak_mib();
        // A copy of the shader for every step would take 100 MiB.
        server.step(600);
        assert!(server.peak_mib() < before + 20, "{start}: from {before} to {} MiB", server.peak_mib());
    }
}
