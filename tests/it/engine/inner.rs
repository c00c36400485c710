//! One effect inside another.

use super::*;

const FILTER: &str = "@group(0) @binding(0) var photo: texture_2d<f32>;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f { return textureLoad(photo, vec2u(pixel.xy), 0).brga; }";

const FOLLOWER: &str = "struct Params { mouse: vec2f, resolution: vec2f, blue: f32 }
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main() -> @location(0) vec4f { return vec4f(u.mouse / u.resolution, u.blue, 0); }";

fn project() -> Project {
    let project = counter_project();
    project
        .write("shaders/filter.wgsl", FILTER)
        .write("shaders/again.wgsl", FILTER)
        .write("shaders/follower.wgsl", FOLLOWER);
    project
}

#[test]
fn an_inner_effect_stays_editable_and_controllable_and_gets_the_pointer() {
    let server = project().serve(&["--effect", "filter", "--paused"]);
    let mut socket = server.socket();
    server.put("/api/params/filter/photo", json!("effect:follower"));
    socket.until("its controls", |message| message["type"] == "schema" && message["effect"] == "follower");
    socket.point([0.2, 0.6], false);
    server.put("/api/params/follower/blue", 0.4);
    assert_close(server.frame().centre(), &[0.4, 0.2, 0.6], 0.003);
    assert_eq!(server.get("/api/status")["running"], json!(["filter", "follower"]));

    server.save("follower.wgsl", flat("1, 0, 0"));
    assert_close(server.frame().centre(), &[0.0, 1.0, 0.0], 0.0);
    server.save("follower.wgsl", ENDLESS);
    assert_close(server.frame().centre(), &[0.0, 1.0, 0.0], 0.0);
}

#[test]
fn an_inner_effect_runs_while_it_is_shown_and_gives_the_same_frame() {
    let project = project();
    project.write("shaders/counter/count.wgsl", COUNTER.replace("vec4f(count,", "vec4f(count / 10,"));
    let server = project.serve(&["--effect", "again", "--paused"]);
    server.put("/api/params/filter/photo", json!("effect:counter"));
    server.step(3);
    server.put("/api/params/again/photo", json!("effect:filter"));
    server.step(4);
    assert_close(server.frame().centre(), &[0.0, 0.0, 0.4], 0.003);

    let flags = ["filter", "--set", "photo=effect:counter", "--set", "counter/stride=0.5", "--time", "0.05"];
    assert_close(project.render(&flags).centre(), &[0.0, 0.6, 0.0], 0.003);
}

#[test]
fn a_circle_or_an_unknown_effect_is_refused() {
    let project = project();
    let server = project.serve(&["--effect", "filter", "--paused"]);
    server.put("/api/params/filter/photo", json!("effect:red"));
    server.put("/api/params/again/photo", json!("effect:filter"));
    for (value, cause) in [("effect:filter", "itself"), ("effect:again", "circle"), ("effect:bleu", "`blue`")]
    {
        server.refuses("PUT", "/api/params/filter/photo", json!(value), 422, cause);
    }
    // A preset is not asked first, so there the circle is a diagnostic.
    server.frame();
    project.write_preset("filter/round", json!({"photo": "effect:again"}));
    server.post("/api/presets/filter/round/apply", "");
    server.frame();
    assert!(server.warns("circle"));
}

#[test]
fn an_inner_effect_that_cannot_draw_leaves_the_picture_as_it_is() {
    let project = project();
    let server = project
        .write("shaders/endless.wgsl", ENDLESS)
        .serve(&["--effect", "filter", "--paused", "--size", "8x8"]);
    for inner in ["effect:red", "effect:endless"] {
        server.put("/api/params/filter/photo", json!(inner));
        assert_close(server.frame().centre(), &[0.0, 1.0, 0.0], 0.0);
    }
    assert!(server.warns("`endless` cannot be drawn"));
}

#[test]
fn a_simulation_sees_every_step_of_an_effect_two_levels_down() {
    let manifest = "targets.picture.format = 'rgba32float'
        buffers.sum = {}
        images.photo.file = 'effect:filter'
        step = [{ shader = 'sum.wgsl', entry = 'add', threads = 1 }]
        draw = [{ shader = 'sum.wgsl', entry = 'show' }]";
    let shader = "@group(0) @binding(0) var<storage, read_write> sum: f32;
        @group(0) @binding(1) var photo: texture_2d<f32>;
        @compute @workgroup_size(1) fn add() { sum += textureLoad(photo, vec2u(), 0).g; }
        @fragment fn show() -> @location(0) vec4f { return vec4f(sum); }";
    let project = project();
    project.write("shaders/counter/count.wgsl", COUNTER.replace("vec4f(count,", "vec4f(count / 5,"));
    project.write("shaders/sum/effect.toml", manifest).write("shaders/sum/sum.wgsl", shader);
    let sum = project.render_raw(&["sum", "--set", "filter/photo=effect:counter", "--time", "0.05"]);
    assert_close(sum.centre(), &[0.2 + 0.4 + 0.6], 0.005);
}

#[test]
fn mosaic_shows_liquid_as_it_is_now() {
    let server = Project::new().serve(&["--effect", "mosaic", "--paused", "--size", "160x90"]);
    server.put("/api/params/mosaic/image", json!("effect:liquid"));
    for (channel, background) in [(0, [1, 0, 0]), (1, [0, 1, 0])] {
        server.patch("/api/params/liquid", json!({ "background": background, "shine": 0 }));
        let frame = server.frame();
        let sum = |channel: usize| frame.pixels().map(|pixel| pixel[channel]).sum::<f32>();
        assert!(sum(channel) > 1.5 * sum(1 - channel), "the tiles do not show {background:?}");
    }
}

#[test]
fn effects_go_sixteen_deep_and_no_deeper() {
    let project = project();
    let mut config = String::new();
    for depth in 1..=16 {
        project.write(format!("shaders/f{depth}.wgsl"), FILTER);
        let inner = if depth == 1 { "follower".to_owned() } else { format!("f{}", depth - 1) };
        config += &format!("[params.f{depth}]\nphoto = \"effect:{inner}\"\n");
    }
    project.write("config.toml", config + "[params.follower]\nblue = 1\n");
    assert_close(project.render(&["f15"]).centre(), &[0.0, 0.0, 1.0], 0.003);
    let complaint = stderr(&project.run_line("render f16 -o out.png"));
    assert!(complaint.contains("`follower` cannot be shown: effects go at most 16 deep"), "{complaint}");

    let server = project.serve(&["--effect", "f15", "--paused", "--size", "8x8"]);
    for (effect, is_whole) in [("f15", true), ("f16", false), ("f15", true)] {
        server.switch(effect);
        assert_eq!(server.frame().centre()[..3] == [0.0, 0.0, 1.0], is_whole, "{effect}");
        assert_eq!(server.warns("at most 16 deep"), !is_whole, "{effect}");
        assert_eq!(server.get("/api/status")["running"].as_array().unwrap().len(), 16, "{effect}");
    }
}
