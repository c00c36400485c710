//! A watch's picture, in each kind of pass.

use super::{look, place, serve};
use crate::support::*;

#[test]
fn the_range_is_fitted_and_odd_values_are_told_apart() {
    let text = fragment(
        "let x = floor(p.x);
        if x < 60 {
            let value = select(select(x - 20, sqrt(-x), x == 50), 1 / (x - 51), x == 51);
            return vec4f(value);
        }
        return vec4f();",
    );
    let server = serve(&[("main.wgsl", &text)]);
    let query = place(("main.wgsl", &text), "let ‸value");
    let (picture, legend) = look(&server, &format!("watch.png?{query}"));
    let counts = [&legend["range"], &legend["nan"], &legend["infinite"], &legend["unreached"]];
    assert_eq!(json!(counts), json!([[-20.0, 39.0], 48, 48, 4 * 48]));
    assert_close(picture.at(59, 0), &[1.0; 3], 0.0);
    assert_close(picture.at(20, 0), &[0.0; 3], 0.0);
    assert_close(picture.at(50, 0), &[1.0, 0.0, 1.0], 0.0);
    let [negative, infinite, unreached] = [0, 51, 62].map(|x| picture.at(x, 0));
    assert!(negative[2] > 2.0 * negative[0] && infinite[1] > infinite[2] && unreached[0] > unreached[2]);

    let (raw, _) = look(&server, &format!("watch.exr?{query}"));
    assert_eq!([raw.at(3, 9), raw.at(51, 9)], [[-17.0], [f32::INFINITY]]);
    assert!(raw.at(50, 9)[0].is_nan() && raw.at(62, 9)[0].to_bits() == u32::MAX);
    assert_eq!(server.get(&format!("/api/watch?{query}&thread=50"))["values"], json!(["NaN"]));
    assert_eq!(look(&server, &format!("watch.png?{query}&within=16")).1["size"], json!([16, 12]));
}

#[test]
fn values_with_a_long_tail_get_a_logarithmic_scale() {
    let text = fragment("return vec4f(exp2(floor(p.x)));");
    let server = serve(&[("main.wgsl", &text)]);
    let (picture, _) = look(&server, &format!("watch.png?{}", place(("main.wgsl", &text), "‸exp2")));
    assert_close(picture.at(21, 0), &[1.0 / 3.0; 3], 0.01);
}

#[test]
fn the_returned_colour_is_the_picture_itself() {
    let text = "void mainImage(out vec4 color, in vec2 p) {
        color = vec4(p / 20. - 0.5, fwidth(p.x * p.y) / 60., 1);
    }";
    let server = serve(&[("main.glsl", text)]);
    let (picture, _) = look(&server, &format!("watch.png?{}", place(("main.glsl", text), "‸color = ")));
    assert!(picture.distance(&server.frame()) < 1.01 * BYTE);
}

const COUNTER: [(&str, &str); 3] = [
    (
        "count/effect.toml",
        "buffers.counts.count = 100
        step = [{ shader = 'step.wgsl', threads = 100 }]
        draw = [{ shader = 'draw.wgsl' }]",
    ),
    (
        "count/step.wgsl",
        "var<storage, read_write> counts: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x >= 100 { return; }
            counts[id.x] += id.x;
        }",
    ),
    (
        "count/draw.wgsl",
        "var<storage> counts: array<u32>;
        var picture: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(10, 10) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(picture, id.xy, vec4f(f32(counts[id.x] + id.y) / 255));
        }",
    ),
];

#[test]
fn compute_passes_go_by_thread_and_looking_changes_nothing() {
    let server = serve(&COUNTER);
    server.step(3);
    let state =
        || (server.frame(), server.get("/api/buffers/counts"), server.get("/api/status")["compiled"].clone());
    let before = state();
    let query = place(COUNTER[1], "‸counts[id.x] +=");
    for _ in 0..2 {
        assert_eq!(server.get(&format!("/api/watch?{query}&thread=70"))["values"], json!([4 * 70]));
    }
    let (_, legend) = look(&server, &format!("watch.png?{query}"));
    assert_eq!(json!([legend["by_thread"], legend["unreached"], legend["pass"]]), json!([true, 28, "step"]));
    let (raw, _) = look(&server, &format!("watch.exr?{}", place(COUNTER[2], "] ‸+ id.y")));
    assert_eq!((raw.width, raw.height, raw.at(63, 47)), (64, 48, &[3.0 * 63.0 + 47.0][..]));
    server.get("/api/nan");
    look(&server, "cost.png");
    assert_eq!(state(), before);
    server.step(1);
    assert_eq!(server.get("/api/buffers/counts")[70], 4 * 70);
}

#[test]
fn the_nearest_fragment_is_the_one_that_shows() {
    let text =
        "struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) sheet: u32 }
    @vertex fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) sheet: u32) -> Corner {
        let depth = array(0.7, 0.4, 0.1, 0.9)[sheet];
        return Corner(vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4 - 1, depth, 1), sheet);
    }
    @fragment fn paint(in: Corner) -> @location(0) vec4f {
        let which = f32(in.sheet);
        if which == 2 && in.position.x < 32 { discard; }
        return vec4f(which / 4);
    }";
    let manifest = "draw = [{ shader = 'sheets.wgsl', vertices = 3, instances = 4, depth = true }]";
    let files = [("sheets/effect.toml", manifest), ("sheets/sheets.wgsl", text)];
    let server = serve(&files);
    let (raw, _) = look(&server, &format!("watch.exr?{}", place(files[1], "let ‸which")));
    assert_eq!([raw.at(10, 10), raw.at(50, 10)], [[1.0], [2.0]]);
    server.refuses(
        "GET",
        &format!("/api/watch.png?{}", place(files[1], "let ‸depth")),
        "",
        422,
        "vertex stage",
    );
}

#[test]
fn a_place_in_a_text_that_does_not_run_is_refused() {
    let text = fragment("let a = p.x; let b = p.y; return vec4f(a + b);");
    let server = serve(&[("main.wgsl", &text)]);
    let broken = text.replace("let a = p.x; ", "");
    server.save("main.wgsl", &broken);
    let query = place(("main.wgsl", &broken), "let ‸b");
    server.refuses(
        "GET",
        &format!("/api/watch.png?{query}"),
        "",
        409,
        "an earlier text of `main.wgsl` is running",
    );
}
