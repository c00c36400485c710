//! Shadertoy's inputs, and uniforms as parameters.

use super::{ONE_PASS, shader, toy};
use crate::support::*;

#[test]
fn a_lone_file_is_drawn_the_right_way_up() {
    let project = Project::new();
    project.write("up.glsl", shader("", "o = vec4(step(.5, p / iResolution.xy), 0, 0);"));
    let picture = project.render(&["up.glsl"]);
    assert_close(picture.at(0, 0), &[0.0, 1.0, 0.0, 1.0], 0.0);
    assert_close(picture.at(63, 47), &[1.0, 0.0, 0.0, 1.0], 0.0);
}

#[test]
fn frag_coord_and_derivatives_point_up() {
    let image =
        shader("float row() { return gl_FragCoord.y; }", "o = vec4(p.y, row(), dFdy(p.y), dFdx(p.x));");
    assert_close(toy(&image, ONE_PASS).render_raw(&["toy"]).at(3, 0), &[47.5, 47.5, 1.0, 1.0], 0.0);
}

#[test]
fn inputs_are_filled_even_where_the_shader_declares_them() {
    let body = "o = p.x < 1. ? vec4(iTime, iFrame, iTimeDelta * iFrameRate, iDate.w)
        : vec4(iResolution, iSampleRate + iMouse.z + iChannelTime[0] - iTime);";
    let picture = toy(&shader("uniform float iTime;", body), ONE_PASS).render_raw(&["toy", "--time", "2"]);
    assert_close(picture.at(0, 0), &[2.0, 120.0, 1.0, 2.0], 1e-4);
    assert_close(picture.at(1, 0), &[64.0, 48.0, 1.0, 44100.0], 0.0);
}

#[test]
fn uniforms_are_parameters() {
    let globals = "const float HALF = .5;
        /// How strong. @range(0, 4)
        uniform float gain = 3. * HALF;
        uniform vec3 tint = vec3(.25); /// @color
        uniform bool is_on = true;
        /// @default(7)
        uniform int steps = 2;";
    let project = toy(&shader(globals, "o = vec4(gain, tint.z, is_on, steps);"), ONE_PASS);
    let server = project.serve(&["--effect", "toy"]);
    let defaults = json!({"gain": 1.5, "tint": [0.25, 0.25, 0.25], "is_on": true, "steps": 7});
    assert_eq!(server.get("/api/params/toy"), defaults);
    let schema = &server.get("/api/schema/toy")["properties"];
    assert_eq!(
        (&schema["gain"]["description"], &schema["gain"]["maximum"]),
        (&json!("How strong."), &json!(4))
    );
    assert_eq!(schema["tint"]["x-control"], "color");

    server.patch("/api/params/toy", json!({"gain": 2, "tint": [0, 0, 1], "is_on": false}));
    assert_close(server.raw("picture").centre(), &[2.0, 1.0, 0.0, 7.0], 0.0);
}

#[test]
fn there_may_be_more_uniforms_than_a_gpu_has_bindings() {
    let globals: String = (0..40).map(|index| format!("uniform float u{index} = {index}.;\n")).collect();
    let body: String = (0..40).map(|index| format!("o.x += u{index};")).collect();
    assert_close(toy(&shader(&globals, &body), ONE_PASS).render_raw(&["toy"]).centre(), &[780.0], 0.0);
}

#[test]
fn every_ending_makes_an_effect_in_capitals_too() {
    let project = Project::new();
    let wgsl = "@fragment fn main() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }";
    project.write("shaders/GLOW.WGSL", wgsl);
    for file in ["a.GLSL", "b.frag", "c.Fs"] {
        project.write(format!("shaders/{file}"), shader("", "o = vec4(0, 1, 0, 1);"));
    }
    for effect in ["GLOW", "a", "b", "c"] {
        assert_close(project.render(&[effect]).centre(), &[0.0, 1.0, 0.0], 0.0);
    }
}
