//! `cutwater check`: every mistake that can be found without a GPU.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use indexmap::IndexSet;
use rayon::prelude::*;

use super::{plural, print};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::effect::Plan;
use crate::files::{Files, Recorder, SHADERS};
use crate::params::Store;
use crate::project::{CONFIG, Config, EffectFile, PRESETS, Project};
use crate::shader::{self, Compiler};

#[derive(clap::Args)]
pub struct Check {
    /// Projects' folders, or files. A file in a project is checked as part of each effect that uses it
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Print the diagnostics as a JSON array
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let mut found = IndexSet::new();
        for outcome in self.paths.par_iter().map(|path| check(path)).collect::<Vec<_>>() {
            let (root, diagnostics) = outcome?;
            found.extend(diagnostics.into_iter().map(|diagnostic| (root.clone(), diagnostic)));
        }
        if self.json {
            print(&serde_json::to_string(
                &found.iter().map(|(_, diagnostic)| diagnostic).collect::<Vec<_>>(),
            )?)?;
        }
        // A mistake in a shared file is each of its effects', but is worth reading once.
        let distinct: IndexSet<_> =
            found.iter().map(|(root, diagnostic)| as_seen_from_here(root, diagnostic)).collect();
        if !self.json {
            distinct.iter().for_each(Diagnostic::log);
        }
        let errors = distinct.iter().filter(|diagnostic| diagnostic.is_error()).count() as u64;
        ensure!(errors == 0, "found {}", plural(errors, "error"));
        if !self.json {
            tracing::info!("No errors");
        }
        Ok(())
    }
}

/// With a path that the terminal can open.
fn as_seen_from_here(root: &Path, diagnostic: &Diagnostic) -> Diagnostic {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let file = root.strip_prefix(here).unwrap_or(root).join(&diagnostic.location.file).display().to_string();
    Diagnostic {
        effect: String::new(),
        location: Location { file, ..diagnostic.location.clone() },
        ..diagnostic.clone()
    }
}

/// The root of the project that `path` belongs to, and what is wrong at or under `path`.
fn check(path: &Path) -> Result<(PathBuf, Diagnostics)> {
    let (project, part) = match enclosing_project(path) {
        Some((root, part)) => (Project::open(&root)?, part),
        None => (Project::open(path)?, String::new()),
    };
    let is_asked = |file: &str| Path::new(file).starts_with(&part);
    let config = project.config();
    let mut found: Diagnostics =
        config.as_ref().err().filter(|_| is_asked(CONFIG)).cloned().into_iter().collect();
    let config = config.unwrap_or_default();
    let effects = project.effects();
    if is_asked(CONFIG) {
        found.extend(config.unknown_effects(&effects.iter().map(|effect| &*effect.name).collect::<Vec<_>>()));
    }

    // An effect's own file concerns no other, and need not wait for them to load.
    let named = effects.iter().find(|effect| effect.path == part).map(std::slice::from_ref);
    let outcomes =
        named.unwrap_or(&effects).par_iter().map(|effect| check_effect(&project, &config, effect, &is_asked));
    let outcomes: Vec<_> = outcomes.flatten().collect();
    if outcomes.is_empty() && !is_asked(CONFIG) && path.is_file() {
        found.extend(check_unused(&project, &part));
    }
    ensure!(
        !part.is_empty()
            || effects.iter().any(|effect| effect.on_disk)
            || project.root().join(SHADERS).is_dir()
            || project.root().join(CONFIG).exists(),
        "`{}` is not a project: it has no {SHADERS}/ and no {CONFIG}; to check loose shaders, name the files",
        path.display()
    );
    found.extend(outcomes.into_iter().flatten());
    Ok((project.root().to_owned(), found))
}

/// The root, and the path from it, of a config or of something in a project's `shaders/` or `presets/`.
fn enclosing_project(path: &Path) -> Option<(PathBuf, String)> {
    let path = std::path::absolute(path).ok().filter(|path| path.exists() && !path.join(SHADERS).is_dir())?;
    let is_top = |part: &&Path| [SHADERS, PRESETS, CONFIG].iter().any(|name| part.ends_with(name));
    let root = path.ancestors().find(is_top)?.parent()?;
    let part = crate::files::join("", path.strip_prefix(root).ok()?.to_str()?).ok()?;
    Some((root.to_owned(), part))
}

/// `None` if nothing that was asked about concerns the effect.
fn check_effect(
    project: &Project,
    config: &Config,
    effect: &EffectFile,
    is_asked: &(dyn Fn(&str) -> bool + Sync),
) -> Option<Diagnostics> {
    let name = effect.name.as_str();
    let files = Recorder::new(Arc::new(project.clone()));
    let plan = Plan::load(&effect.path, &files, &Compiler::default(), config.engine.loop_budget);
    let mut is_used = files.found().iter().any(|file| is_asked(file));
    let mut store = Store::default();
    store.configure(&config.params);
    let mut found = match plan {
        Ok(plan) => {
            let (schema, warnings, size) = (plan.schema.clone(), plan.warnings.clone(), config.window.size);
            store.declare(name, schema, Arc::new(move |values| plan.admits(values, size, u64::MAX)));
            warnings
        }
        Err(mistakes) => mistakes,
    };
    found.retain(|_| is_used);
    if is_asked(CONFIG) {
        found.extend(store.config_misfits(name).iter().map(|misfit| config.diagnose(name, misfit)));
    }
    let presets =
        project.presets(name).into_iter().filter_map(|preset| Project::preset_path(name, &preset).ok());
    for path in presets.filter(|path| is_asked(path) && project.root().join(path).exists()) {
        is_used = true;
        found.extend(check_preset(project, &mut store, name, &path).unwrap_or_else(Diagnostics::from));
    }
    found.iter_mut().for_each(|diagnostic| diagnostic.effect = name.to_owned());
    (is_used || !found.is_empty()).then_some(found)
}

/// What no longer fits is only a warning, since the rest still applies.
fn check_preset(
    project: &Project,
    store: &mut Store,
    effect: &str,
    path: &str,
) -> Result<Diagnostics, Diagnostic> {
    let file = Location::of_file(path);
    let values = Project::parse_preset(path, &project.text(path).map_err(|error| file.error(error))?)?;
    let misfits = store.replace(effect, &values, None).unwrap_or_default();
    Ok(misfits
        .iter()
        .map(|misfit| file.warning(format!("`{}` will be skipped: {}", misfit.path, misfit.reason)))
        .collect())
}

/// A file that no effect uses, as far as it can be checked alone.
fn check_unused(project: &Project, path: &str) -> Diagnostics {
    if shader::dialect::stem(path).is_none() {
        return Location::of_file(path).warning("no effect uses this file").into();
    }
    let compiled = Compiler::default().compile(path, project, &shader::Options::default());
    compiled.map_or_else(|mistakes| mistakes, |shader| shader.warnings.clone())
}
