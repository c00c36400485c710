//! Finding where a NaN comes from.

use super::{find, look, serve};
use crate::support::*;

const MAGENTA: [f32; 3] = [1.0, 0.0, 1.0];

/// Each as its file, line, column, pass, pixels and finding.
fn culprits(server: &Server) -> Json {
    let brief =
        |found: &Json| json!(["file", "line", "column", "pass", "pixels", "found"].map(|key| &found[key]));
    server.get("/api/nan").as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn the_maker_is_named_though_a_blur_spreads_it() {
    let (make, blur) = (
        fragment("let lit = select(1, 1 + log(-p.x), p.x < 0) + select(0, sqrt(p.x - 4) * 2, p.y > 0); return vec4f(lit);"),
        "var light: texture_2d<f32>;\n".to_owned()
            + &fragment(
                "var sum = vec4f();
                for (var i = 0; i < 9; i++) { sum += textureLoad(light, vec2i(max(p.xy - f32(i), vec2f())), 0); }
                return sum / 9;",
            ),
    );
    let manifest = "targets.light.format = 'rgba16float'
        draw = [{ shader = 'make.wgsl', target = 'light' }, { shader = 'blur.wgsl' }]";
    let server =
        serve(&[("glow/effect.toml", manifest), ("glow/make.wgsl", &make), ("glow/blur.wgsl", &blur)]);
    let (line, column) = find(&make, "‸sqrt");
    assert_eq!(culprits(&server), json!([["glow/make.wgsl", line, column, "make", 4 * 48, "NaN"]]));
    for route in ["nan.png", "frame.png?target=light", "frame.png?target=light&channel=g"] {
        let (marked, _) = look(&server, route);
        assert_eq!([3, 4].map(|x| marked.at(x, 20)[..3] == MAGENTA), [true, false], "{route}");
    }
}

#[test]
fn neither_eight_bits_nor_a_harmless_infinity_hides_it() {
    let text = "#define UNIT(v) normalize(v)
    void mainImage(out vec4 color, in vec2 p) {
        float near = min(1. / floor(p.x), 1.);
        color = vec4(clamp(near * UNIT(floor(p / 2.)), 0., 1.), 0, 1);
    }";
    let server = serve(&[("main.glsl", text)]);
    let ((line, column), (nan_line, _)) = (find(text, "‸1. / floor"), find(text, "‸UNIT(floor"));
    let found = culprits(&server);
    assert_eq!(json!([found[0][1], found[0][4], found[0][5]]), json!([nan_line, 4, "NaN"]), "{found}");
    assert_eq!(found[1], json!(["main.glsl", line, column, "main", 48, "Infinity"]));
}

#[test]
fn a_half_float_that_overflows_is_found() {
    let text = format!("enable f16; {}", fragment("return vec4f(f32(min(f16(p.x) * 10000h, 1h)));"));
    let (line, column) = find(&text, "‸f16(p.x) *");
    let found = culprits(&serve(&[("main.wgsl", &text)]));
    assert_eq!(found, json!([["main.wgsl", line, column, "main", (64 - 7) * 48, "Infinity"]]));
}

#[test]
fn one_that_an_earlier_step_left_is_traced_to_it() {
    let step = "var<uniform> frame: u32; var heat: texture_2d<f32>;\n".to_owned()
        + &fragment("return textureLoad(heat, vec2i(p.xy), 0) + sqrt(abs(f32(frame) - 2) + floor(p.x) - 1);");
    let show =
        "var heat: texture_2d<f32>;\n".to_owned() + &fragment("return textureLoad(heat, vec2i(p.xy), 0);");
    let manifest = "targets.heat.format = 'rgba32float'
        step = [{ shader = 'step.wgsl', target = 'heat' }]
        draw = [{ shader = 'show.wgsl' }]";
    let server =
        serve(&[("heat/effect.toml", manifest), ("heat/step.wgsl", &step), ("heat/show.wgsl", &show)]);
    assert_eq!(culprits(&server), json!([]));
    server.step(6);
    let (line, column) = find(&step, "‸sqrt");
    assert_eq!(culprits(&server), json!([["heat/step.wgsl", line, column, "step", 48, "NaN"]]));
    assert_eq!(server.get("/api/nan")[0]["step"], 3);
    let (marked, _) = look(&server, "nan.png");
    assert_eq!([0, 1].map(|x| marked.at(x, 20)[..3] == MAGENTA), [true, false]);
}

#[test]
fn json_spells_what_is_not_finite() {
    let text =
        "var<storage, read_write> odd: array<f32>; var picture: texture_storage_2d<rgba32float, write>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            let zero = f32(id.z);
            let numbers = vec4f(sqrt(zero - 1), 1 / zero, -1 / zero, 0.1);
            odd[id.x % 4] = numbers[id.x % 4];
            textureStore(picture, id.xy, numbers);
        }";
    let manifest =
        "buffers.odd.count = 4\ntargets.picture.format = 'rgba32float'\ndraw = [{ shader = 'odd.wgsl' }]";
    let server = serve(&[("odd/effect.toml", manifest), ("odd/odd.wgsl", text)]);
    for path in ["/api/pixel?x=0&y=0", "/api/buffers/odd"] {
        assert_eq!(server.get(path), json!(["NaN", "Infinity", "-Infinity", 0.1]), "{path}");
    }
}
