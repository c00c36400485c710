//! Bonzomatic's inputs, and the desktop GLSL that it is written in.

use super::{assert_color, frame, project_with};
use crate::support::*;

fn entry(globals: &str, body: &str) -> Project {
    let head = "#version 420 core
        uniform float fGlobalTime, fFrameTime; uniform vec2 v2Resolution;
        uniform sampler1D texFFT; uniform sampler1D texFFTSmoothed; uniform sampler1D texFFTIntegrated;
        uniform sampler2D texPreviousFrame; uniform sampler2D texNoise; uniform sampler2D texLogo;
        layout(r32ui) uniform coherent uimage2D[3] computeTex;
        layout(r32ui) uniform coherent uimage2D[3] computeTexBack;
        layout(location = 0) out vec4 out_color;";
    project_with("toy.glsl", &format!("{head}\n{globals}\nvoid main(void) {{ {body} }}"))
}

#[test]
fn inputs_are_filled_and_silence_is_zero() {
    let globals =
        "float bass(sampler1D spectrum) { return texture(spectrum, 0).r + texelFetch(spectrum, 1, 0).r; }";
    let body = "out_color.rgb = vec3(fGlobalTime + fFrameTime, v2Resolution.x / 255, bass(texFFT) + bass(texFFTIntegrated));";
    assert_color(frame(&entry(globals, body), 11).centre(), [51, 8, 0]);
}

#[test]
fn only_what_is_used_gets_a_control() {
    let project = entry("uniform float fMidiKnob;", "out_color = fMidiKnob * texture(texNoise, vec2(0));");
    let values = project.serve(&["--effect", "toy"]).get("/api/params/toy");
    assert_eq!(values, json!({ "texNoise": "clouds", "fMidiKnob": 0 }));
}

#[test]
fn the_previous_frame_is_upright() {
    let body = "out_color = gl_FragCoord.y < 1 ? vec4(1) : texture(texPreviousFrame, (gl_FragCoord.xy - vec2(0, 1)) / v2Resolution);";
    let picture = frame(&entry("", body), 2);
    assert_color(picture.at(0, 1), [255; 3]);
    assert_color(picture.at(0, 0), [0; 3]);
}

#[test]
fn images_gather_one_frame_and_show_it_in_the_next() {
    let body = "imageAtomicAdd(computeTex[0], ivec2(1, 0), 2);
        imageAtomicMax(computeTex[1], ivec2(1, 0), int(gl_FragCoord.x));
        imageStore(computeTex[2], ivec2(1, 0), ivec4(9));
        imageAtomicAdd(computeTex[0], ivec2(9, -1), 1);
        for (int i = 0; i < 3; i++) out_color[i] = imageLoad(computeTexBack[i], ivec2(gl_FragCoord.xy)).x / 255.;";
    let picture = frame(&entry("", body), 3);
    assert_color(picture.at(1, 3), [64, 7, 9]);
    assert_color(picture.at(1, 0), [0; 3]);
}

#[test]
fn desktop_glsl_converts_and_swizzles_freely() {
    let globals = "const uint MOST = -1u; float one() { return 1; } vec2 pair(uint n) { return uvec2(n); }";
    let body = "float half_ = .5f; out_color = vec4(-half_.xx.y * -float(MOST) / float(-1u), pair(0u).x + one().x, (7u - 1u) / 255., 1);";
    assert_color(frame(&entry(globals, body), 0).centre(), [128, 255, 6]);
}
