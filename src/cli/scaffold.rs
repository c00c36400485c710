//! `cutwater new` and `cutwater copy`. Neither overwrites anything.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::terminal::print;
use crate::effect::Plan;
use crate::engine;
use crate::files::{Files, Tracked};
use crate::project::{self, Builtin, CONFIG, EngineConfig, Project};
use crate::shader::Compiler;

const STARTER: [(&str, &str); 3] = [
    (CONFIG, include_str!("../../config.toml")),
    ("shaders/ripples.wgsl", include_str!("starter/ripples.wgsl")),
    ("presets/ripples/ember.json", include_str!("starter/ember.json")),
];

pub fn new(folder: &Path) -> Result<()> {
    if let Some((path, _)) = STARTER.iter().find(|(path, _)| folder.join(path).exists()) {
        bail!("`{}` exists already; name a new folder", folder.join(path).display());
    }
    std::fs::create_dir_all(folder).map_err(|error| project::Error::cannot("make", folder, &error))?;
    let project = Project::open(folder)?;
    for (path, text) in STARTER {
        project.create(path, text.as_bytes())?;
        print(&folder.join(path).display().to_string())?;
    }
    tracing::info!("Run `cutwater` in that folder, then edit shaders/ripples.wgsl and save");
    Ok(())
}

pub fn copy(name: &str, folder: &Path) -> Result<()> {
    let builtin = Builtin::effects();
    let unknown = || engine::Error::unknown_effect(name, builtin.iter().map(|effect| effect.name.as_str()));
    let effect = builtin.iter().find(|effect| effect.name == name).ok_or_else(unknown);
    let effect = effect.context("only a built-in effect can be copied")?;
    let project = Project::open(folder)?;
    for own in project.effects().iter().filter(|own| own.name == name) {
        ensure!(own.path == effect.path, "the project has an effect of that name already, in `{}`", own.path);
    }
    let files = Tracked::new(Arc::new(Builtin));
    Plan::load(&effect.path, &files, &Compiler::default(), EngineConfig::default().loop_budget)
        .map_err(engine::Error::Broken)?;
    // The effect's own file goes last, so that a running instance finds all the rest when it appears.
    for path in files.found().into_iter().rev() {
        if project.create(&path, &Builtin.read(&path, u64::MAX)?)? {
            print(&path)?;
        } else {
            tracing::info!("Kept your {path}");
        }
    }
    Ok(())
}
