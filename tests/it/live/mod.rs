//! Drivers, sound and mappings.

#[cfg(target_os = "linux")]
mod devices;
mod drivers;
mod mappings;
#[cfg(target_os = "linux")]
mod midi;
mod sound;
mod sources;

use std::f32::consts::TAU;

use crate::support::*;

/// It reads no time, so only a driver can move it.
const GLOW: &str = "
struct Params {
    /// @range(0, 1) @default(0.25)
    red: f32,
    /// @range(0, 10) @default(0)
    green: f32,
    /// @color @default(0, 0, 0)
    tint: vec3f,
    /// @toggle @default(false)
    lit: u32,
    /// @choices(a, b, c)
    mode: u32,
}
struct Dot {
    /// @range(0, 100) @default(1)
    size: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
/// @param
@group(0) @binding(1) var<storage> dots: array<Dot>;
@fragment fn main() -> @location(0) vec4f {
    return vec4f(vec3f(u.red, u.green / 10, dots[0].size * f32(u.lit * u.mode)) + u.tint, 1);
}";

/// Shadertoy's spectrum from left to right, with the signals in its other channels.
const EARS: &str = "
/// @range(0, 1) @default(0) @drive(audio.level * (0.5 + 0.5 * beat.phase))
uniform float level;
/// @default(audio)
uniform sampler2D sound;
void mainImage(out vec4 color, vec2 pixel) {
    color = vec4(texture(sound, vec2(pixel.x / iResolution.x, 0.25)).r, level, 0, 1);
}";

const SIZE: [&str; 2] = ["--size", "65x4"];

fn project() -> Project {
    let project = Project::new();
    project.write("shaders/glow.wgsl", GLOW).write("shaders/ears.glsl", EARS);
    project
}

/// The bin of this tone is under the middle of `EARS`.
const MIDDLE_HERTZ: f32 = 5512.5;

/// Half a second of silence, and then a tone that swells four times a second.
fn wav(seconds: f32, hertz: f32) -> Vec<u8> {
    let sample = |index: u32| {
        let time = index as f32 / 44_100.0;
        let loudness = if time < 0.5 { 0.0 } else { 0.5 - 0.2 * (time * 4.0).fract() };
        ((loudness * (TAU * (hertz * time).fract()).sin() * 32767.0) as i16).to_le_bytes()
    };
    let data: Vec<u8> = (0..(seconds * 44_100.0) as u32).flat_map(sample).collect();
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let (size, format) = (data.len() as u32, words(&[16, 0x1_0001, 44_100, 88_200, 0x10_0002]));
    [b"RIFF", &words(&[36 + size])[..], b"WAVEfmt ", &format, b"data", &words(&[size]), &data].concat()
}

/// At a size whose middle column is the middle of `EARS`.
fn serve(project: &Project, args: &[&str]) -> Server {
    project.serve(&[&SIZE, args].concat())
}
