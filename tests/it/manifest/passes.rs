//! Each kind of pass and resource, held to the pixels that it must give.

use super::*;

const COUNTER_MANIFEST: &str = r#"
[params.side]
type = "integer"
default = 4

[targets.count]
size = ["side", "side"]
format = "r32float"

[[reset]]
shader = "it.wgsl"
entry = "start"
target = "count"

[[step]]
shader = "it.wgsl"
entry = "add"
target = "count"

[[draw]]
shader = "it.wgsl"
entry = "show"
"#;

const COUNTER: &str = "
@group(0) @binding(0) var count: texture_2d<f32>;
@fragment fn start() -> @location(0) vec4f { return vec4f(100); }
@fragment fn add() -> @location(0) vec4f { return textureLoad(count, vec2(0), 0) + 1; }
@fragment fn show() -> @location(0) vec4f { return textureLoad(count, vec2(0), 0) / 255; }
";

#[test]
fn feedback_steps_with_the_clock_and_outlasts_a_reload() {
    let project = effect(COUNTER_MANIFEST, COUNTER);
    assert_eq!(project.render_raw(&["it", "--time", "0.5", "--target", "count"]).centre(), [130.0]);

    let server = project.serve(&["--effect", "it", "--paused"]);
    server.step(7);
    for _ in 0..2 {
        assert_close(server.frame().centre(), &[107.0 / 255.0, 0.0, 0.0, 1.0], 1e-6);
    }
    server.save("it/it.wgsl", COUNTER.replace("+ 1;", "+ abs(10.0);"));
    server.step(2);
    assert_eq!(server.raw("count").centre(), [127.0]);

    server.post("/api/clock/reset", "");
    assert_eq!(server.raw("count").centre(), [100.0]);
    server.step(1);
    server.put("/api/params/it/side", 5);
    let resized = server.raw("count");
    assert_eq!((resized.width, resized.centre()), (5, &[100.0][..]));
}

#[test]
fn the_clock_waits_for_steps_that_cannot_keep_up() {
    let server = effect(COUNTER_MANIFEST, COUNTER).serve(&["--effect", "it", "--paused"]);
    server.put("/api/params/it/side", 2048);
    server.patch("/api/clock", json!({"speed": 64, "paused": false}));
    let frame = || server.get("/api/status")["frame"].as_f64().unwrap();
    wait_until("some steps", || frame() >= 10.0);
    server.patch("/api/clock", json!({"paused": true}));
    assert_eq!(server.get("/api/pixel?x=0&y=0&target=count")[0].as_f64(), Some(100.0 + frame()));
}

#[test]
fn a_size_that_cannot_be_had_is_refused_with_the_largest_that_can() {
    let server = effect(COUNTER_MANIFEST, COUNTER).serve(&["--effect", "it", "--paused"]);
    server.refuses("PUT", "/api/params/it/side", 100_000, 422, "8192");
    assert_eq!(server.get("/api/params/it/side"), json!(4));
}

#[test]
fn instances_are_culled_depth_tested_and_blended() {
    let manifest = r#"
        [[draw]]
        shader = "it.wgsl"
        instances = 3
        depth = true
        cull = "back"
        clear = [0.25, 0.25, 0.25, 1]
        blend = "add"
    "#;
    // The first is nearer than the second, and the third is nearest but faces away.
    let shader = "
        struct Corner { @builtin(position) at: vec4f, @location(0) color: vec4f }
        @vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
            let corners = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3));
            var color = vec4f();
            color[instance] = 0.5;
            let depth = array(0.4, 0.6, 0.2)[instance];
            return Corner(vec4f(corners[select(vertex, 2 - vertex, instance == 2)], depth, 1), color);
        }
        @fragment fn paint(corner: Corner) -> @location(0) vec4f { return corner.color; }
    ";
    assert_close(effect(manifest, shader).render(&["it"]).centre(), &[0.75, 0.25, 0.25], 0.005);
}

#[test]
fn one_pass_fills_several_targets_and_each_keeps_its_own_channels() {
    let manifest = r#"
        targets.pair = { format = "rg16float", size = [33, "height / 2"] }
        targets.whole = { format = "r32sint", size = [33, "height / 2"] }
        draw = [{ shader = "it.wgsl", target = ["pair", "whole"], values = { offset = [0.5, "-width"] } }]
    "#;
    let shader = "
        struct Given { resolution: vec2f, offset: vec2f }
        @group(0) @binding(0) var<uniform> given: Given;
        struct Both { @location(0) pair: vec2f, @location(1) whole: i32 }
        @fragment fn main() -> Both { return Both(given.resolution + given.offset, -7); }
    ";
    let project = effect(manifest, shader);
    let pair = project.render_raw(&["it", "--target", "pair"]);
    assert_eq!((pair.width, pair.height, pair.at(32, 23)), (33, 24, &[33.5, -40.0][..]));
    assert_eq!(project.render_raw(&["it", "--target", "whole"]).centre(), [-7.0]);
}

#[test]
fn the_inspector_stops_after_any_round_of_a_repeat() {
    let manifest = r#"
        targets.sum = { format = "r32float" }
        draw = [
            { shader = "it.wgsl", entry = "zero", target = "sum" },
            { shader = "it.wgsl", entry = "append", target = "sum", repeat = 3, from = 1, down = true },
        ]
    "#;
    let shader = "
        @group(0) @binding(0) var sum: texture_2d<f32>;
        @group(0) @binding(1) var<uniform> i: f32;
        @fragment fn zero() -> @location(0) vec4f { return vec4f(); }
        @fragment fn append() -> @location(0) vec4f { return textureLoad(sum, vec2(0), 0) * 10 + i; }
    ";
    let server = effect(manifest, shader).serve(&["--effect", "it"]);
    let passes = server.get("/api/passes");
    let names: Vec<_> =
        passes.as_array().unwrap().iter().map(|pass| pass["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["zero", "append 3", "append 2", "append 1"]);
    for (pass, sum) in [(2, 32.0), (0, 0.0), (3, 321.0), (1, 3.0)] {
        assert_eq!(server.get(&format!("/api/pixel?x=0.5&y=0.5&pass={pass}"))[0].as_f64(), Some(sum));
    }
    assert_eq!(server.raw("sum").centre(), [321.0]);
}

#[test]
fn a_long_dispatch_is_folded_into_rows() {
    let manifest = r#"
        buffers.total = {}
        draw = [{ zero = "total" }, { shader = "it.wgsl", threads = 70001 }]
    "#;
    let shader = "
        @group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
            if id.x + id.y * groups.x < 70001 { atomicAdd(&total, 1); }
        }
    ";
    assert_eq!(effect(manifest, shader).serve(&["--effect", "it"]).get("/api/buffers/total"), json!([70001]));
}

#[test]
fn a_list_reaches_the_shader_with_its_length() {
    let manifest = "defaults.dots = [{ weight = 0.25 }, {}]\ndraw = [{ shader = 'it.wgsl' }]";
    let shader = "
        struct Dot {
            at: vec3f,
            /// @default(0.5)
            weight: f32,
        }
        /// @param
        @group(0) @binding(0) var<storage> dots: array<Dot>;
        @group(0) @binding(1) var<uniform> dots_count: u32;
        @fragment fn main() -> @location(0) vec4f {
            var total = 0.0;
            for (var i = 0u; i < dots_count; i++) { total += dots[i].weight; }
            return vec4f(total, f32(dots_count) / 4, 0, 1);
        }
    ";
    let server = effect(manifest, shader).serve(&["--effect", "it"]);
    assert_close(server.frame().centre(), &[0.75, 0.5], 0.005);
    server.put("/api/params/it/dots", "[]");
    assert_close(server.frame().centre(), &[0.0, 0.0], 0.0);
    assert_eq!(server.get("/api/buffers/dots"), json!([]));
    assert_eq!(server.get("/api/params/it"), json!({"dots": []}));
}
