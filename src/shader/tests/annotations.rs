use serde_json::json;

use super::*;
use crate::params::{Handle, Kind};

fn with_members(members: &str) -> String {
    format!("struct P {{\n{members}\n}}\n@group(0) @binding(0) var<uniform> u: P;\n{}", fragment(""))
}

#[test]
fn members_become_parameters_and_inputs_and_padding_do_not() {
    let members = "time: f32, iResolution: vec3f, _a: f32, pad1: u32, window_size: vec2u, cursor: vec2f,
        /// @range(0, 10)
        frame: f32,
        mouse: f32, turn: mat2x2f, @align(16) lamp: Lamp,
        @align(16) on: u32, /// @toggle @default(true)
        /// @choices(soft, hard) @default(hard)
        @size(16) edge: i32,
        /// @color @default(0.5)
        tints: array<vec4f, 2>";
    let shader = compile(&format!("struct Lamp {{ time: f32, _pad: f32 }} {}", with_members(members)));
    let expected = json!({
        "frame": 5, "mouse": 1, "turn": [1, 0, 0, 1], "lamp": {"time": 1}, "on": true, "edge": "hard",
        "tints": [[0.5, 0.5, 0.5, 0.5], [0.5, 0.5, 0.5, 0.5]],
    });
    assert_eq!(shader.params.default_value().json().to_string(), expected.to_string());
    assert_eq!(["frame", "mouse"].map(|name| shader.params.at([name]).unwrap().owned), [true, false]);
}

#[test]
fn a_marked_storage_array_is_a_list() {
    let shader = compile(&format!(
        "struct Hole {{ /// @handle(radius) @when(shape, ball)\n radius: f32 }}
        /// About the file.

        /// Cut out. @param @max(9) @place(geometry)
        @group(0) @binding(0) var<storage> holes: array<Hole>;
        @group(0) @binding(0) var<storage> scratch: array<u32>;
        {}",
        fragment("")
    ));
    let holes = shader.params.at(["holes"]).unwrap();
    assert!(matches!(holes.kind, Kind::List { min: 0, max: 9, .. }));
    assert_eq!(holes.description, "Cut out.");
    assert_eq!(holes.handle, Some(Handle::Place { target: "geometry".into() }));
    let radius = holes.at(["0", "radius"]).unwrap();
    assert_eq!((&radius.handle, &radius.when["shape"]), (&Some(Handle::Radius), &vec!["ball".to_owned()]));
    assert!(shader.params.at(["scratch"]).is_none());
    assert_eq!(shader.buffers.len(), 2);
}

#[test]
fn a_wrong_annotation_is_marked() {
    for (annotation, ty, cause) in [
        ("@range(1)", "f32", "takes two numbers"),
        ("@range(2, 1)", "f32", "low to high"),
        ("@range(0, x)", "f32", "`x` is none"),
        ("@range(0, 1e99)", "f32", "`1e99` is none"),
        ("@range(0, 0.5)", "i32", "whole numbers"),
        ("@range(-1, 1)", "u32", "below zero"),
        ("@default(1, 2)", "f32", "one value"),
        ("@default(1, 2)", "vec3f", "does not fit"),
        ("@default(0.5)", "u32", "does not fit"),
        ("@step(0)", "f32", "above zero"),
        ("@color", "vec2f", "`vec3f`"),
        ("@toggle", "vec2f", "single"),
        ("@button", "vec2f", "single"),
        ("@choices(a, a)", "u32", "`a` twice"),
        ("@handle(position)", "f32", "`vec2f`"),
        ("@max(4)", "f32", "storage array"),
    ] {
        let error = mistake(&with_members(&format!("/// Ünits. {annotation} More.\nvalue: {ty},")));
        assert!(error.message.contains(cause), "{error}");
        assert_eq!((error.location.line, marked(&error.location).as_str()), (2, annotation));
    }
}

#[test]
fn an_annotation_that_would_be_ignored_is_a_warning() {
    for (comment, advice) in
        [("/// @rnage(0, 1)", "did you mean `range`?"), ("// @range(0, 1)", "three slashes")]
    {
        let shader = compile(&with_members(&format!("{comment}\nvalue: f32,")));
        assert!(shader.warnings[0].message.contains(advice), "{}", shader.warnings[0]);
    }
    assert_eq!(compile(&with_members("/// By me@example.org, for `@vertex`.\nvalue: f32,")).warnings, []);
}

#[test]
fn order_spacing_and_line_breaks_make_no_difference() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (low, high) = (f64::from(random.i32(-999..0)) / 100.0, f64::from(random.i32(1..999)) / 10.0);
        let gap = ["", " ", "\t"][random.usize(..3)];
        let mut parts = [
            format!("@range{gap}({gap}{low},{gap}{high:e}{gap})"),
            format!("@default({low}f)"),
            "@step(.01)".to_owned(),
            "Höhe (m).".to_owned(),
        ];
        random.shuffle(&mut parts);
        let comment: String =
            parts.iter().flat_map(|part| [part, [" ", "\n///", "\r\n  /// "][random.usize(..3)]]).collect();
        let shader =
            compile(&with_members(&format!("before: f32, // Other.\n///{comment}\nvalue: f32, after: f32")));
        let value = shader.params.at(["value"]).unwrap();
        assert!(
            matches!(value.kind, Kind::Number(n) if n.range == Some([low, high]) && n.step == Some(0.01)),
            "seed {seed}"
        );
        assert_eq!((value.default_value().number(), value.description.as_str()), (Some(low), "Höhe (m)."));
        assert!(["before", "after"].iter().all(|name| !shader.params.at([name]).unwrap().owned));
    }
}
