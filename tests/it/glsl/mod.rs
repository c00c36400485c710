//! Shadertoy's GLSL, from the file to the pixels.

mod channels;
mod constructs;
mod inputs;
mod mistakes;

use crate::support::*;

/// A project with the effect `toy`, whose picture holds floats. `manifest` is the rest of its `effect.toml`.
fn toy(image: &str, manifest: &str) -> Project {
    let project = Project::new();
    let manifest = format!("{manifest}\n[targets.picture]\nformat = 'rgba32float'");
    project.write("shaders/toy/image.glsl", image).write("shaders/toy/effect.toml", manifest);
    project
}

const ONE_PASS: &str = "[[draw]]\nshader = 'image.glsl'";

/// A shader in which `body` sets the colour `o` of the pixel at `p`.
fn shader(globals: &str, body: &str) -> String {
    format!("{globals}\nvoid mainImage(out vec4 o, in vec2 p) {{\n{body}\n}}\n")
}
