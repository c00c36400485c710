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
    let cube = fragment("x = f32(textureDimensions(sky).x);");
    assert_says(
        &format!("@group(0) @binding(0) var sky: texture_cube<f32>; {cube}"),
        "var sky",
        "`texture_2d`",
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
