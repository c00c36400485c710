use std::ops::Add;

use super::*;

/// `count` declarations, each made from its number and the one before.
fn chain(count: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|n| link(n, n - 1)).collect()
}

#[track_caller]
fn assert_refused(declarations: &str, body: &str, cause: &str) {
    let error = mistake(&format!("{declarations}\n{}", fragment(body)));
    assert!(error.message.contains(cause), "{}", error.message);
}

#[test]
fn deep_nesting_is_refused() {
    let nested =
        |open: &str, close: &str, depth| format!("x = {}x{};", open.repeat(depth), close.repeat(depth));
    assert_refused("", &nested("(", ")", 500), "nests too deeply");
    assert_refused("", &nested("(", ")", 200_000), "nests too deeply");
    assert_refused("", &nested("- ", "", 200_000), "nests too deeply");
    assert_refused("", &nested("", "+x", 200_000), "too long");
    assert_refused("", &("{".repeat(100_000) + &"}".repeat(100_000)), "nest");
    assert_refused("", &"if x > 1 {} else ".repeat(50_000).add("{}"), "`else if` arms nest");
    assert_refused(
        &format!("alias A = {}f32{};", "array<".repeat(50_000), ", 1>".repeat(50_000)),
        "",
        "nests too deeply",
    );
    assert_refused(
        &chain(5000, |n, m| format!("struct S{n} {{ a: S{m} }}")).add("alias S0 = f32;"),
        "",
        "32 levels",
    );
    assert_refused(
        &chain(500, |n, m| format!("fn call{n}() {{ call{m}(); }}")).add("fn call0() {}"),
        "call500();",
        "calls nest",
    );
}

#[test]
fn exponential_growth_is_refused() {
    let calls = chain(60, |n, m| format!("fn call{n}(x: f32) -> f32 {{ return call{m}(call{m}(x)); }}"));
    assert_refused(
        &calls.add("fn call0(x: f32) -> f32 { return x; }"),
        "x = call60(x);",
        "every call written out",
    );
    let structs = chain(24, |n, m| format!("struct S{n} {{ a: S{m}, b: S{m} }}"));
    assert_refused(&structs.add("alias S0 = f32;"), "", "4096 members");
    let constants = chain(28, |n, m| format!("const c{n} = array(c{m}, c{m});"));
    assert_refused(&constants.add("const c0 = 1.0;"), "_ = c28;", "constant");
}

#[test]
fn absurd_sizes_are_refused() {
    assert_refused("", "var a: array<f32, 100000000>; x = a[u32(x)];", "local and private");
    assert_refused("var<private> a: array<vec4f, 100000>;", "x = a[u32(x)].x;", "local and private");
    assert_refused("", "x = array<f32, 500000000>()[u32(x)];", "storage buffer");
    assert_refused(
        "@group(0) @binding(0) var<storage> a: array<f32, 10000000>;",
        "let b = a; x = b[u32(x)];",
        "storage buffer",
    );
    assert_refused("@group(0) @binding(0) var<uniform> a: array<vec4f, 100000>;", "", "a uniform may hold");
    assert_refused(
        "/// @param\n@group(0) @binding(0) var<storage> a: array<f32, 100000000>;",
        "",
        "a list may hold",
    );
    assert_refused("@compute @workgroup_size(4096, 4096) fn wide() {}", "", "past the limit of 1024");
    let shared =
        "var<workgroup> a: array<f32, 10000000>; @compute @workgroup_size(1) fn deep() { a[0] = 1; }";
    assert_refused(shared, "", "workgroup variables");
    assert_refused(
        &chain(300, |n, _| format!("@compute @workgroup_size(1) fn pass{n}() {{}}")),
        "",
        "256 entry points",
    );
    let members = chain(100, |n, _| format!("_m{n}: f32,\n"));
    let uniforms = chain(200, |n, _| format!("@group(0) @binding(0) var<uniform> block{n}: Many;\n"));
    assert_refused(&format!("struct Many {{ {members} }} {uniforms}"), "", "at most 16384");
    assert_refused(&chain(30_000, |n, m| format!("fn call{n}() {{ call{m}(); }}")), "", "4096 functions");
    assert_refused(&" ".repeat(3 << 20), "", "at most 2 MiB");
}

#[test]
fn mangled_text_never_panics_and_is_blamed_on_a_real_line() {
    let original = format!(
        "#include \"main.wgsl\"\nstruct P {{\n/// É. @range(0, 1) @default(0.5)\na: f32, b: vec2f }}\n\
         @group(0) @binding(0) var<uniform> u: P;\nconst K = mix(-1.5e0, smoothstep(0, 2, 1), 0.0);\n{}",
        fragment("\nfor (var i = 0.0; i < u.a; i += 0.1) {\nx += pow(K, 2.0) * u.b.x;\n}\n")
    );
    let compiler = Compiler::default();
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text: Vec<char> = original.chars().collect();
        for _ in 0..random.usize(1..3) {
            let (at, from) = (random.usize(..text.len()), random.usize(..text.len()));
            match random.u8(..8) {
                0 => text.truncate(at + 1),
                1..4 => text[at] = text[from],
                _ => text.insert(at, text[from]),
            }
        }
        let text = String::from_iter(text);
        for error in compile_with(&compiler, &[(PATH, &text)]).err().unwrap_or_default() {
            assert!(!error.message.contains("compiler failed"), "seed {seed}: {error}");
            let line = text.lines().nth(error.location.line as usize - 1).unwrap_or_default();
            assert!(line.starts_with(&error.location.source), "seed {seed}: {error}");
        }
    }
}

#[test]
fn long_indexed_arrays_are_kept_from_software_drivers() {
    let refusal = |declarations: &str, body: &str| {
        let shader = compile(&format!("{declarations} {}", fragment(body)));
        shader.entries[0].software_refusal.as_ref().map(|refusal| marked(&refusal.location))
    };
    assert_eq!(refusal("", "var a: array<f32, 1025>; x = a[u32(x)];").as_deref(), Some("a[u32(x)]"));
    assert!(refusal("var<private> a: array<array<f32, 64>, 64>;", "x = a[u32(x)][u32(x)];").is_some());
    assert_eq!(refusal("", "var a: array<f32, 1024>; x = a[u32(x)];"), None);
    assert_eq!(
        refusal("@group(0) @binding(0) var<uniform> a: array<vec4f, 4000>;", "x = a[u32(x)].x;"),
        None
    );
}
