//! What is drawn and compiled, and when.

use super::*;

#[test]
fn a_still_picture_is_drawn_only_when_something_changes() {
    let project = Project::new();
    let server = project.write("shaders/grey.wgsl", GREY).serve(&["--effect", "grey"]);
    let drawn = count(&server, "drawn");
    let time = || server.get("/api/clock")["time"].as_f64().unwrap();
    let start = time();
    wait_until("the clock to run on", || time() > start + 0.3);
    assert_eq!(count(&server, "drawn"), drawn);

    server.put("/api/params/grey/grey", 0.5);
    assert_eq!(count(&server, "drawn"), drawn + 1);
    project.write("shaders/grey.wgsl", GREY.replace("(params.grey)", "(params.grey * params.time)"));
    wait_until("an animation", || count(&server, "drawn") > drawn + 10);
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
        server.save("two/two.wgsl", shader(second));
        assert_eq!((count(&server, "compiled"), server.frame().centre()[0]), (3, red), "{second}");
    }
}

#[test]
fn what_wgpu_refuses_leaves_the_last_good_effect_running() {
    let project = clock_project();
    let server = project.serve(&["--effect", "clock", "--paused"]);
    server.step(30);
    server.save("clock/clock.wgsl", REFUSED);
    let diagnostics = server.get("/api/diagnostics");
    assert_eq!(diagnostics[0]["file"], "shaders/clock/clock.wgsl");
    assert!(
        diagnostics[0]["message"].as_str().unwrap().starts_with("the GPU cannot run the pass `clock`"),
        "{diagnostics}"
    );
    server.step(30);
    assert_close(server.raw("picture").centre(), &[1.0, 60.0], 0.0);

    server.save("clock/clock.wgsl", CLOCK);
    assert_eq!(server.get("/api/diagnostics"), json!([]));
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
        let server = project.serve(&["--effect", "branch", "--paused", "--size", "8x8"]);
        server.step(60);
        server.frame();
        let before = server.peak_mib();
        // A copy of the shader for every step would take 100 MiB.
        server.step(600);
        assert!(server.peak_mib() < before + 20, "{start}: from {before} to {} MiB", server.peak_mib());
    }
}
