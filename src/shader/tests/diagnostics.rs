use super::*;

#[track_caller]
fn assert_says(text: &str, mark: &str, message: &str) {
    let error = mistake(text);
    assert!(error.message.contains(message) && marked(&error.location).starts_with(mark), "{error}");
}

#[test]
fn a_file_needs_an_entry_point() {
    for text in ["", " \n", "// Nothing.", "fn helper() {}"] {
        assert_says(text, "", "there is no entry point");
    }
}

#[test]
fn text_for_other_tools_is_told_what_to_change() {
    assert_says("[[stage(fragment)]] fn main() {}", "[[", "write `@location(0)` for `[[location(0)]]`");
    assert_says("@stage(fragment) fn main() {}", "@stage", "`@fragment`");
    assert_says("struct A { a: f32; b: f32; };", ";", "commas");
    assert_says("let PI = 3.14;", "let", "write `const`");
    assert_says("#import bevy_pbr::forward_io::VertexOutput", "#import", "#include");
    assert_says("#define PI 3.14", "#define", "`const NAME = value;`");
    assert_says("void mainImage(out vec4 c, in vec2 p) {}", "void mainImage", "`.glsl`");
    assert_says(&fragment("x = iTime;"), "iTime", "var<uniform> iTime: f32;");
    assert_says(&fragment("x = uniforms.time;"), "uniforms", "no prelude");
    assert_says(&fragment("_ = textureDimensions(screen);"), "screen", "compute.toys");
    assert_says(&fragment("let radius = 1.0; x = raduis;"), "raduis", "did you mean `radius`?");
    let buffered = "@vertex fn vs(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }";
    assert_says(buffered, "vs", "`at` would come from a vertex buffer");
}

#[test]
fn what_cannot_be_bound_is_named() {
    let read = fragment("x = f32(textureDimensions(sky).x);");
    assert_says(
        &format!("@group(0) @binding(0) var sky: texture_depth_2d; {read}"),
        "var sky",
        "can be bound",
    );
    assert_says(&format!("override gain: f32; {}", fragment("x = gain;")), "override", "needs a value");
}

#[test]
fn mistakes_of_type_name_the_types_and_mark_the_use() {
    for (body, mark, message) in [
        ("_ = p.xy + p.xyz;", "p.xy + p.xyz", "Operation Add can't work with `vec2<f32>` and `vec3<f32>`"),
        ("x = p.xy;", "x = p.xy", "cannot assign `vec2<f32>` to `f32`"),
        ("if p {}", "if p", "a condition must be a `bool`, and this one is `vec4<f32>`"),
        ("x = p[x];", "p[x]", "an index must be an integer, and this one is `f32`"),
        ("\nhalve(p);", "p);", "expected `f32`, found `vec4<f32>`"),
    ] {
        let error = mistake(&format!("fn halve(a: f32) {{}} {}", fragment(body)));
        assert_eq!(error.message, message);
        let rest: String = error.location.source.chars().skip(error.location.column as usize - 1).collect();
        assert!(rest.starts_with(mark), "{error}");
    }
    assert_says("\nfn f() -> f32 {}", "fn f", "can end without returning");
    assert_says("fn f() -> f32 { loop { if true { break; } } }", "fn f", "can end without returning");
    assert_says("@fragment fn main(p: vec4f) {}", "main", "must all have bindings");
}

#[test]
fn what_is_left_open_is_marked_in_its_own_file() {
    let main = format!("#include \"part.wgsl\"\n{}", fragment(""));
    for (part, place, message) in [
        ("fn a() {}\nfn b() {\n    if true {\n    }\n", "2:8", "this `{` is never closed; it needs a `}`"),
        (
            "fn a() {\n    if true {\n        _ = 1;\n}\nfn b() {}",
            "2:13",
            "this `{` is never closed; it needs a `}`",
        ),
        (
            "struct A {\n    a: f32,\n\nstruct B { b: f32 }",
            "1:10",
            "this `{` is never closed; it needs a `}`",
        ),
        ("fn a() {\n    _ = max(min(1, 2), 3;\n}", "2:12", "this `(` is never closed; it needs a `)`"),
        ("const A = array(1)[0;", "1:19", "this `[` is never closed; it needs a `]`"),
        ("/* Whole. */\n/* One /* two */\nfn a() {}", "2:1", "this `/*` is never closed; it needs a `*/`"),
        ("fn a() {}\n}", "2:1", "found \"}\""),
    ] {
        let files = [(PATH, &*main), ("shaders/part.wgsl", part)];
        let error = compile_with(&Compiler::default(), &files).unwrap_err().remove(0);
        assert_eq!(error.location.to_string(), format!("shaders/part.wgsl:{place}"), "{error}");
        assert!(error.message.ends_with(message), "{error}");
    }
}

#[test]
fn mistakes_that_naga_gives_no_place_have_one() {
    assert_says("\n@group(0) @binding(0) var video: texture_external;", "var video", "`texture_2d<f32>`");
    assert_says("\nfn f(video: texture_external) {}", "video", "`texture_2d<f32>`");
    assert_says("enable wgpu_f64;\nstruct A { a: f32, b: array<f64, 2> }", "b:", "FLOAT64");
    assert_says("enable wgpu_f64; fn f() { var wide: vec2<f64>; }", "var wide", "FLOAT64");
    assert_says(&fragment(&format!("x = {}x{};", "(".repeat(500), ")".repeat(500))), "(", "nests too deeply");
    assert_says(&fragment("x =\u{a0}1;"), "\u{a0}", "a no-break space (U+00A0)");
}

#[test]
fn a_mistake_within_or_after_a_constant_call_keeps_its_place() {
    assert_says(&fragment("x = smoothstep(0, 1, 0.5) + oops;"), "oops", "no definition");
    assert_says(&fragment("x = mix(0, oops(1), 0.5);"), "oops", "no definition");
    assert_says(&fragment("x = mix(0, 1);"), "mix", "arguments");
    assert_says("const A = transpose(mat2x2f());", "transpose", "inside a function");
}
