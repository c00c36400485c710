//! Errors point at what the user wrote, in words that they know.

use super::{ONE_PASS, shader, toy};
use crate::support::*;

const TOY: &str = "shaders/toy/effect.toml";

#[test]
fn a_mistake_in_a_function_is_placed_and_named() {
    for (body, expected) in [
        ("/* é */ o.x = itime;", "3:15: `itime` is not declared; did you mean `iTime`?"),
        ("o.x = 1.\no.y = 2.;", "4:1: expected `;` or an operator before `o`"),
        ("o.x = 1.", "3:9: expected `;`"),
        ("o.xy = p + o.xyz;", "3:8: Operation Add can't work with `vec2` and `vec3`"),
        ("o = mix(o, p, .5);", "3:5: no function `mix` takes these arguments"),
        ("o.x = 5. % 2.;", "3:10: no function `%` takes these arguments"),
        ("o.x = “1”;", "3:7: this is a curly quote (U+201C); type a straight one in its place"),
        ("o.x = §;", "3:7: GLSL has no such character"),
        ("o = vec4(1.;", "3:9: this `(` is never closed"),
        ("/* o.x = 1.;", "3:1: this `/*` is never closed; it needs a `*/`"),
        ("#if 1", "3:2: this has no `#endif`"),
        (
            "o = texture(iChannel0, p); o = texture(iChannel0, o);",
            "3:32: no function `texture` takes these arguments",
        ),
        ("o = texture(iChannel0, o.xyz); o = wrong;", "3:36: `wrong` is not declared"),
        ("const float K = 4.; float a[int(K)]; o = wrong;", "3:42: `wrong` is not declared"),
    ] {
        assert_eq!(toy(&shader("", body), ONE_PASS).complaint(TOY), format!("image.glsl:{expected}"));
    }
}

#[test]
fn a_mistake_outside_any_function_is_placed_and_named() {
    for (text, expected) in [
        (
            "void paint() {}".to_owned(),
            "1:1: there is no `void main()` and no `void mainImage(out vec4 fragColor, in vec2 fragCoord)`",
        ),
        (shader("float f();", "o.x = f();"), "1:1: this function is called, but never defined"),
        (
            shader("float f(); float f() { return f(); }", "o.x = f();"),
            "1:1: this function comes to call itself, which GLSL does not allow",
        ),
        (shader("varying mat2 turn;", ""), "1:14: no vertex shader gives `turn` a value"),
        (shader("float late = nothing;", "o.x = 1. / 0.;"), "1:14: `nothing` is not declared"),
    ] {
        assert_eq!(toy(&text, ONE_PASS).complaint(TOY), format!("image.glsl:{expected}"));
    }
}

#[test]
fn each_file_keeps_its_own_lines() {
    let project = toy(&shader("", "o.x = wrong;"), &format!("common = 'common.glsl'\n{ONE_PASS}"));
    project.write("shaders/toy/common.glsl", "\n\n#include \"more.glsl\"\nfloat b = wrong;");
    project.write("shaders/toy/more.glsl", "\nfloat a() { return wrong; }");
    assert!(project.complaint(TOY).starts_with("more.glsl:2:20: "));
    project.write("shaders/toy/more.glsl", "");
    project.write("shaders/toy/image.glsl", shader("", ""));
    assert!(project.complaint(TOY).starts_with("common.glsl:4:11: "));
    project
        .write("shaders/toy/common.glsl", "\n\n\n\n\n")
        .write("shaders/toy/image.glsl", shader("", "o.x = wrong;"));
    assert!(project.complaint(TOY).starts_with("image.glsl:3:7: "));
}

#[test]
fn a_comment_ends_within_its_own_file() {
    let project = toy(&shader("/* Not lib/*.glsl */\n#include \"more.glsl\"", "/* Later. */"), ONE_PASS);
    project.write("shaders/toy/more.glsl", "\n/* float a;");
    assert_eq!(project.complaint(TOY), "more.glsl:2:1: this `/*` is never closed; it needs a `*/`");
}

#[test]
fn text_past_a_limit_is_refused() {
    let doubling: String =
        (0..40).map(|level| format!("#define A{} A{level} A{level}\n", level + 1)).collect();
    for text in [
        shader("", &format!("o.x = {}1.{};", "(".repeat(50_000), ")".repeat(50_000))),
        shader("", &format!("o.x = 1.{};", "+p.x".repeat(50_000))),
        shader("", &"if (p.x > 1.) o.x++; else ".repeat(20_000)),
        shader(&doubling, "A40"),
        shader(&format!("#define A0\n{doubling}"), "A40"),
        shader("#define TWICE(x) x x", &format!("{}1{}", "TWICE(".repeat(40), ")".repeat(40))),
    ] {
        assert!(toy(&text, ONE_PASS).complaint(TOY).contains("the limit of"));
    }
}

#[test]
fn a_shader_with_tokens_lost_or_swapped_never_panics() {
    let text = "struct S { float a [ 2 ] ; } s ; const int N = 2 ; uniform vec2 u = vec2 ( 1 ) ; void f ( out S , sampler2D t ) ;
        void mainImage ( out vec4 o , vec2 p ) { for ( int i ; i < N && o . x ++ > 1. ; i ++ ) do s . a [ i ++ ] += 1. ;
        while ( false ) ; switch ( N % 2 ) { case 1 : return ; default : o = true ? o : texture ( iChannel0 , u ) ; } }";
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(3));
    for index in 0..300 {
        let mut tokens: Vec<&str> = text.split_whitespace().collect();
        let (a, b) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        tokens[a] = if random.bool() { "" } else { tokens[b] };
        project.write(format!("shaders/s{index}.glsl"), tokens.join(" "));
    }
    let output = project.run(&["check", "--json"]);
    let diagnostics: Vec<Json> = serde_json::from_slice(&output.stdout).unwrap();
    assert!(diagnostics.len() > 100);
    assert!(!stderr(&output).contains("panicked"), "{output:?}");
}

#[test]
fn an_endless_loop_is_cut_short() {
    let project = toy(&shader("", "\nwhile (p.x > 0.) o.x++;"), ONE_PASS);
    let output = project.run_line("render toy --size 4x4 -o never.png");
    let complaint = stderr(&output);
    assert!(complaint.contains("image.glsl:4:1: error: this loop did not end"), "{complaint}");
}
