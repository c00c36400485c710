//! What each kind of place means, in both languages.

use super::{place, serve};
use crate::support::*;

const LIBRARY: (&str, &str) = ("lib/twice.wgsl", "fn twice(amount: f32) -> f32 { return amount * 2; }");

const WGSL: (&str, &str) = (
    "main.wgsl",
    "#include \"lib/twice.wgsl\"
    struct Hit { distance: f32, index: i32 }
    const SCALE = 0.25;
    var<private> calls = 0u;
    fn unused(x: f32) -> f32 { return sin(x); }
    fn bump(total: ptr<function, f32>) { *total += 100; calls++; }
    @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        let x = floor(p.x);
        var sum = 1.0;
        for (var i = 0; i < 3; i++) {
            let step = twice(f32(i)) + x;
            sum += step; /// @watch
        }
        let before = sum;
        bump(&sum);
        let same = x;
        let hit = Hit((x + 8) * SCALE, -4);
        var tint = vec3f(0.5);
        tint.y = before - hit.distance;
        if x > 50 && sum > 0 { let step = x * x; tint.x = step; }
        return vec4f(tint * same, /* é😀 */ f32(calls));
    }",
);

const GLSL: (&str, &str) = (
    "main.glsl",
    "#define GAIN 3.
    #define SQUARE(a) ((a) * (a) + 1.)
    const float OFFSET = 0.5; /* These do not /* nest. */
    float twice(float amount) { amount *= 2.; return amount; }
    float unused(float x) { return sin(x); }
    void bump(inout float total) { total += 100.; return; }
    void idle() {}
    void mainImage(out vec4 color, in vec2 p) {
        float x = floor(p.x), sum = 1.;
        for (int i = 0; i < 3; i++) sum += twice(float(i)) + x;
        bump(sum);
        x > 1. ? idle() : x > 0. ? idle() : idle();
        mat2 turn = mat2(x, 1, 2, 3);
        vec3 tint = vec3(GAIN * x);
        tint.zy = vec2(SQUARE(x + 1.), OFFSET + x) * turn;
        float chosen = x > 1. && sum > 0. ? (x + 1.) * 7. : mod(x, 2.);
        gl_FragColor = vec4(p * x, 0, 1);
        color = vec4(tint, chosen / iResolution.y);
    }",
);

/// Each case is a place, the type there, and the values that it takes where `x` is 2.
#[track_caller]
fn assert_values(files: &[(&str, &str)], cases: &[(usize, &str, &str, Json)]) {
    let server = serve(files);
    let wrong = cases.iter().filter_map(|(file, marked, ty, values)| {
        let found = server
            .request("GET", &format!("/api/watch?{}&x=0.04&y=0.5", place(files[*file], marked)), "")
            .json();
        (found["type"] != *ty || found["values"] != *values).then(|| format!("{marked}: {found}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn each_kind_of_place_in_wgsl_has_its_values() {
    let cases = [
        (0, "let ‸x = floor", "f32", json!([2.0])),
        (0, "‸floor(p.x)", "f32", json!([2.0])),
        (0, "floor(‸p.x)", "vec4<f32>", json!([[2.5, 24.5, 0.0, 1.0]])),
        (0, "floor(p.‸x)", "f32", json!([2.5])),
        (0, "var ‸sum", "f32", json!([1.0, 3.0, 7.0, 13.0, 113.0])),
        (0, "var ‸i = 0", "i32", json!([0, 1, 2, 3])),
        (0, "f32(‸i)", "i32", json!([0, 1, 2])),
        (0, "i ‸< 3", "bool", json!([true, true, true, false])),
        (0, "‸twice(f32(i))", "f32", json!([0.0, 2.0, 4.0])),
        (0, "‸twice(f32(i)) + x‸", "f32", json!([2.0, 4.0, 6.0])),
        (0, "+ ‸x;", "f32", json!([2.0, 2.0, 2.0])),
        (0, "‸sum += step", "f32", json!([3.0, 7.0, 13.0])),
        (0, "sum += ‸step", "f32", json!([2.0, 4.0, 6.0])),
        (0, "step‸; /// @watch", "f32", json!([3.0, 7.0, 13.0])),
        (0, "= ‸before -", "f32", json!([13.0])),
        (0, "* ‸same", "f32", json!([2.0])),
        (0, "‸let hit", "Hit", json!([[2.5, -4]])),
        (0, "Hit(‸(x + 8)", "f32", json!([10.0])),
        (0, "* ‸SCALE", "f32", json!([0.25])),
        (0, "‸tint.y =", "vec3<f32>", json!([[0.5, 10.5, 0.5]])),
        (0, "tint.‸y =", "f32", json!([10.5])),
        (0, "50 ‸&& sum", "bool", json!([false])),
        (0, "tint.x = ‸step", "f32", json!([])),
        (0, "😀 */ f32(‸calls)", "u32", json!([1])),
        (0, "*‸total +=", "f32", json!([113.0])),
        (0, "‸return vec4f", "vec4<f32>", json!([[1.0, 21.0, 1.0, 1.0]])),
        (0, "‸sin(x)", "", json!([])),
        (1, "(‸amount: f32", "f32", json!([0.0, 1.0, 2.0])),
        (1, "fn ‸twice", "f32", json!([0.0, 2.0, 4.0])),
    ];
    assert_values(&[WGSL, LIBRARY], &cases);
}

#[test]
fn each_kind_of_place_in_glsl_has_its_values() {
    let cases = [
        (0, "‸float x = floor", "float", json!([2.0])),
        (0, "floor(‸p.x)", "vec2", json!([[2.5, 23.5]])),
        (0, ", ‸sum = 1.", "float", json!([1.0, 3.0, 7.0, 13.0, 113.0])),
        (0, "int ‸i = 0", "int", json!([0, 1, 2, 3])),
        (0, "‸sum += twice", "float", json!([3.0, 7.0, 13.0])),
        (0, "‸twice(float(i))", "float", json!([0.0, 2.0, 4.0])),
        (0, "float ‸amount", "float", json!([0.0, 0.0, 1.0, 2.0, 2.0, 4.0])),
        (0, "return ‸amount", "float", json!([0.0, 2.0, 4.0])),
        (0, "‸return amount", "float", json!([0.0, 2.0, 4.0])),
        (0, "float ‸twice", "float", json!([0.0, 2.0, 4.0])),
        (0, "‸total += 100.", "float", json!([113.0])),
        (0, "bump(‸sum)", "float", json!([13.0])),
        (0, "mat2 ‸turn", "mat2", json!([[2.0, 1.0, 2.0, 3.0]])),
        (0, "vec3(‸GAIN", "float", json!([3.0])),
        (0, "GAIN ‸* x", "float", json!([6.0])),
        (0, "‸SQUARE(x + 1.)", "float", json!([10.0])),
        (0, "((a) ‸* (a)", "float", json!([9.0])),
        (0, "‸OFFSET + x", "float", json!([0.5])),
        (0, "const float ‸OFFSET", "float", json!([0.5])),
        (0, "‸tint.zy =", "vec3", json!([[6.0, 27.5, 22.5]])),
        (0, "tint.‸zy =", "vec2", json!([[22.5, 27.5]])),
        (0, "1. ‸&& sum", "bool", json!([true])),
        (0, "0. ‸? (x", "float", json!([21.0])),
        (0, "‸(x + 1.) * 7.‸", "float", json!([21.0])),
        (0, "‸mod(x, 2.)", "float", json!([])),
        (0, "iResolution.‸y", "float", json!([48.0])),
        (0, "‸iResolution.y", "vec3", json!([[64.0, 48.0, 1.0]])),
        (0, "‸floor(p.x)", "float", json!([2.0])),
        (0, "floor(‸p.x‸)", "float", json!([2.5])),
        (0, "3; ‸i++", "int", json!([1, 2, 3])),
        (0, "3; i+‸+", "int", json!([1, 2, 3])),
        (0, "void ‸mainImage", "vec4", json!([[6.0, 27.5, 22.5, 0.4375]])),
        (0, "vec4(p ‸* x", "vec2", json!([[5.0, 47.0]])),
        (0, "‸gl_FragColor", "vec4", json!([[5.0, 47.0, 0.0, 1.0]])),
        (0, "‸sin(x)", "", json!([])),
    ];
    assert_values(&[GLSL], &cases);
}

#[test]
fn a_subgroup_operation_has_its_value() {
    let text = fragment("let most = subgroupMax(p.w * 3); return vec4f(most);");
    let cases = ["let ‸most", "‸subgroupMax"].map(|marked| (0, marked, "f32", json!([3.0])));
    assert_values(&[("main.wgsl", &text)], &cases);
}

#[test]
fn a_place_without_a_value_says_why() {
    let server = serve(&[WGSL, LIBRARY]);
    for (query, status, reason) in [
        (place(WGSL, "struct ‸Hit"), 422, "a type has no value"),
        (place(WGSL, "‸for (var"), 422, "`for` has no value"),
        ("file=main.wgsl&line=999&column=1".into(), 422, "there is no code there"),
        ("file=main.wgsl&line=0&column=0".into(), 422, "there is no code there"),
        ("file=other.wgsl&line=1&column=1".into(), 404, "no pass that now runs is made from"),
        (place(WGSL, "‸floor") + "&pass=mian", 404, "did you mean `main`?"),
    ] {
        server.refuses("GET", &format!("/api/watch.png?{query}"), "", status, reason);
    }
}

#[test]
fn a_void_function_has_no_value() {
    let server = serve(&[GLSL]);
    let choices = ["1. ‸? idle", "0. ‸? idle", "idle()‸;"];
    for marked in ["‸bump(sum)", "‸bump(sum)‸", "bump(sum)‸;", "‸return; }"].into_iter().chain(choices)
    {
        server.refuses("GET", &format!("/api/watch.png?{}", place(GLSL, marked)), "", 422, "`void` function");
    }
}

#[test]
fn marked_statements_are_listed() {
    let server = serve(&[WGSL, LIBRARY]);
    let (line, column) = super::find(WGSL.1, "step‸; /// @watch");
    assert_eq!(
        server.get("/api/status")["watches"],
        json!([{"file": "main.wgsl", "line": line, "column": column}])
    );
}
