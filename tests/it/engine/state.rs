//! An effect keeps its last good version and its state, whatever is saved, tried or switched.

use super::*;

#[test]
fn the_last_good_version_and_its_state_outlast_a_broken_save_and_a_switch() {
    let project = counter_project();
    let server = project.serve(&["--effect", "counter", "--paused", "--size", "8x8"]);
    let other_layout =
        COUNTER.replace("count: f32", "count: vec2f").replace("vec4f(count, 0,", "vec4f(count,");
    let broken = [
        COUNTER.replace("done += stride", "done *= stride"),
        other_layout.replace("{ return", "{ var x = count.x; while x >= 0 { x += 1; } return x *"),
        COUNTER.replace("count += 1;", "count += huge[u32(done)];")
            + "var<workgroup> huge: array<f32, 16000>;",
    ];
    for (text, steps) in broken.iter().zip(1..) {
        server.step(1);
        server.save("counter/count.wgsl", text);
        server.switch("blue");
        server.switch("counter");
        assert_eq!(red(&server), steps as f32, "{text}");
        assert_eq!(server.get("/api/diagnostics")[0]["effect"], "counter", "{text}");
    }
}

#[test]
fn the_last_good_mesh_and_image_outlast_a_switch() {
    let project = counter_project();
    let server = project.write("torn.obj", "f 1 2 3").write("torn.png", "torn").serve(&["--paused"]);
    for (effect, path, file) in [("cut", "mesh", "torn.obj"), ("mosaic", "image", "torn.png")] {
        server.switch(effect);
        let good = server.frame();
        server.put(&format!("/api/params/{effect}/{path}"), json!(file));
        server.switch("blue");
        server.switch(effect);
        assert!(server.frame() == good, "{effect}");
        assert_eq!(server.get("/api/diagnostics")[0]["file"], file);
    }
}

#[test]
fn a_step_that_is_cut_short_is_undone_and_reported() {
    let server = counter_project().serve(&["--effect", "counter", "--paused"]);
    server.step(10);
    server.put("/api/params/counter/stride", 0);
    server.step(1);
    assert_eq!(server.get("/api/diagnostics")[0]["line"], 3);
    assert_eq!(server.get("/api/buffers/count"), json!([10.0]));
    server.put("/api/params/counter/stride", 1);
    server.step(1);
    assert_eq!(json!([red(&server), server.get("/api/diagnostics")]), json!([11.0, []]));
}

#[test]
fn a_save_that_fails_its_trial_takes_no_value_and_no_image_with_it() {
    let shader = "/// @default(0.2)\n@group(0) @binding(0) var<uniform> level: f32;
        @group(0) @binding(1) var photo: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return vec4f(level, textureLoad(photo, vec2u(), 0).r, 0, 1); }";
    let project = Project::new();
    let server = project.write("shaders/show.wgsl", shader).write("torn.png", "torn").serve(&["--paused"]);
    server.patch("/api/params/show", json!({ "level": 0.8, "photo": "black" }));
    server.frame();
    server.put("/api/params/show/photo", json!("torn.png"));
    server.save(
        "show.wgsl",
        format!("/// @default(0.4)\n@group(0) @binding(0) var<uniform> level: f32; {ENDLESS}"),
    );
    assert_close(server.frame().centre(), &[0.8, 0.0], 0.003);
}

#[test]
fn a_save_that_failed_for_its_values_runs_once_they_are_mended() {
    let server = counter_project().serve(&["--effect", "counter", "--paused"]);
    server.step(2);
    server.put("/api/params/counter/stride", 0);
    server.step(1);
    server.save("counter/count.wgsl", COUNTER.replace("vec4f(count,", "vec4f(-count,"));
    assert_eq!(red(&server), 2.0);
    server.put("/api/params/counter/stride", 1);
    wait_until("the save runs", || red(&server) == -2.0);
    assert_eq!(server.get("/api/diagnostics"), json!([]));
}

#[test]
fn a_reset_ends_the_steps_that_were_asked_for() {
    let server = counter_project().serve(&["--effect", "counter", "--paused"]);
    let status = std::thread::scope(|scope| {
        let steps = scope.spawn(|| server.request("POST", "/api/clock/step", r#"{"frames": 36000}"#).status);
        wait_until("a step", || server.get("/api/status")["frame"] != 0);
        server.post("/api/clock/reset", "");
        steps.join().unwrap()
    });
    assert_eq!((status, red(&server)), (409, 0.0));
}

#[test]
fn effects_that_were_shown_long_ago_start_afresh() {
    let project = counter_project();
    (0..17).for_each(|other| _ = project.write(format!("shaders/other{other}.wgsl"), flat("0, 1, 0")));
    let server = project.serve(&["--effect", "counter", "--paused"]);
    server.step(5);
    for (others, count) in [(16, 5.0), (17, 0.0)] {
        (0..others).for_each(|other| server.switch(format!("other{other}")));
        server.switch("counter");
        assert_eq!(red(&server), count, "after {others} others");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_stream_of_images_is_decoded_one_at_a_time_and_the_last_wins() {
    let project = Project::new();
    for level in 0..24 {
        let picture = image::RgbImage::from_pixel(2048, 2048, image::Rgb([10 * level; 3]));
        project.write(format!("{level}.bmp"), encoded(picture, image::ImageFormat::Bmp));
    }
    let shader = "@group(0) @binding(0) var photo: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(photo, vec2u(), 0); }";
    let server = project.write("shaders/show.wgsl", shader).serve(&["--paused"]);
    server.frame();
    let before = server.peak_mib();
    (0..24).for_each(|level| _ = server.put("/api/params/show/photo", json!(format!("{level}.bmp"))));
    assert_close(server.frame().centre(), &[230.0 / 255.0], 0.001);
    // All at once would take a gigabyte.
    assert!(server.peak_mib() < before + 300, "from {before} to {} MiB", server.peak_mib());
}

/// A Shadertoy with one buffer, which counts its frames and keeps the clicks that it has seen.
fn shadertoy() -> Project {
    let manifest = "targets.a.format = 'rgba32float'
        step = [{ shader = 'a.glsl', target = 'a', bind = { iChannel0 = 'a' } }]
        draw = [{ shader = 'image.glsl', bind = { iChannel0 = 'a' } }]";
    let buffer = "void mainImage(out vec4 o, vec2 p) {
        vec4 last = texelFetch(iChannel0, ivec2(p), 0);
        o = vec4(last.x + 1.0, iFrame, iTime, last.w + float(iMouse.w > 0.0)); }";
    let image = "void mainImage(out vec4 o, vec2 p) {
        vec4 a = texelFetch(iChannel0, ivec2(p), 0);
        o = vec4(0, a.x == float(iFrame + 1) && a.y == float(iFrame) && a.z == iTime, 0, 1); }";
    let project = Project::new();
    project
        .write("shaders/toy/effect.toml", manifest)
        .write("shaders/toy/a.glsl", buffer)
        .write("shaders/toy/image.glsl", image);
    project
}

#[test]
fn a_shadertoys_buffers_and_image_see_the_same_frame() {
    let project = shadertoy();
    let server = project.serve(&["--paused"]);
    for steps in [0, 1, 7] {
        server.step(steps);
        assert_close(server.frame().centre(), &[0.0, 1.0], 0.0);
    }
    assert_close(project.render(&["toy", "--time", "0.5"]).centre(), &[0.0, 1.0], 0.0);
}

#[test]
fn a_click_is_seen_by_one_step_and_in_whole_pixels() {
    let project = shadertoy();
    let manifest = "targets.picture.format = 'rgba32float'\ndraw = [{ shader = 'a.glsl' }]";
    project.write("shaders/mouse/effect.toml", manifest);
    project.write("shaders/mouse/a.glsl", "void mainImage(out vec4 o, vec2 p) { o = iMouse; }");
    let server = project.serve(&["--effect", "toy", "--paused"]);
    server.frame();
    let (mut socket, mut other) = (server.socket(), server.socket());
    socket.point([0.26, 0.26], true);
    // Another client's mouse cannot take over a drag.
    other.point([0.9, 0.9], false);
    server.step(5);
    assert_eq!(server.raw("a").centre()[3], 1.0);
    server.switch("mouse");
    assert_close(server.raw("picture").centre(), &[16.0, 35.0, 16.0, -35.0], 0.0);
}
