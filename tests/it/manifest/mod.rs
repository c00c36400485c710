//! What an `effect.toml` can say.

mod groups;
mod mistakes;
mod multigrid;
mod names;
mod passes;
mod textures;

use crate::support::*;

/// A project with the effect `it`.
fn effect(manifest: &str, shader: &str) -> Project {
    let project = Project::new();
    project.write("shaders/it/effect.toml", manifest).write("shaders/it/it.wgsl", shader);
    project
}
