//! What an `effect.toml` can say.

mod groups;
mod mistakes;
mod multigrid;
mod names;
mod passes;
mod textures;

use crate::support::*;

const EFFECT: &str = "shaders/it/effect.toml";

/// A project with the effect `it`.
fn effect(manifest: &str, shader: &str) -> Project {
    let project = Project::new();
    project.write(EFFECT, manifest).write("shaders/it/it.wgsl", shader);
    project
}
