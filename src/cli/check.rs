//! `cutwater check`: every mistake that can be found without a GPU.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use indexmap::IndexSet;
use rayon::prelude::*;

use super::terminal::{plural, print};
use crate::control::stored_mappings;
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::effect::Plan;
use crate::files::{Files, SHADERS, Tracked};
use crate::params::Store;
use crate::project::{CONFIG, Config, EffectFile, MANIFEST, MAPPINGS, PRESETS, Project};
use crate::shader::{self, Compiler};

/// What makes a folder a project.
const PROJECT_PARTS: [&str; 4] = [SHADERS, PRESETS, CONFIG, MAPPINGS];

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Projects' folders, or files. A file in a project is checked as part of each effect that uses it
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Print the diagnostics as a JSON array
    #[arg(long)]
    json: bool,
}

impl CheckArgs {
    pub fn run(self) -> Result<()> {
        let mut found = IndexSet::new();
        for outcome in self.paths.par_iter().map(|path| check(path)).collect::<Vec<_>>() {
            let (root, diagnostics) = outcome?;
            found.extend(diagnostics.into_iter().map(|diagnostic| (root.clone(), diagnostic)));
        }
        // A mistake in a shared file is each of its effects', but is worth reading once.
        let distinct: IndexSet<_> =
            found.iter().map(|(root, diagnostic)| as_seen_from_here(root, diagnostic)).collect();
        if self.json {
            let diagnostics: Vec<_> = found.iter().map(|(_, diagnostic)| diagnostic).collect();
            print(&serde_json::to_string(&diagnostics)?)?;
        } else {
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
    let root = dunce::simplified(root.strip_prefix(here).unwrap_or(root));
    let file = root.join(&diagnostic.location.file).display().to_string();
    let location = Location { file, ..diagnostic.location.clone() };
    Diagnostic { effect: String::new(), location, ..diagnostic.clone() }
}

/// The root of the project that `path` belongs to, and what is wrong at or under `path`.
fn check(path: &Path) -> Result<(PathBuf, Diagnostics)> {
    let compiler = Compiler::default();
    let checker = ProjectChecker::of(path, &compiler)?;
    let (project, root) = (&checker.project, checker.project.root());
    ensure!(
        !checker.part.is_empty()
            || project.effects().iter().any(|effect| effect.on_disk)
            || PROJECT_PARTS.iter().any(|part| root.join(part).exists()),
        "`{}` is not a project: it has no {SHADERS}/ and no {CONFIG}; to check loose shaders, name the files",
        path.display()
    );
    Ok((root.to_owned(), checker.check().diagnostics))
}

/// Checks one part of a project.
pub struct ProjectChecker<'a> {
    project: Project,
    /// A path from the root; empty for all of it.
    pub part: String,
    /// Where shaders and manifests are read.
    pub files: Arc<dyn Files>,
    compiler: &'a Compiler,
}

#[derive(Default)]
pub struct Findings {
    pub diagnostics: Diagnostics,
    /// Of the effects that use the part, and load.
    pub plans: Vec<Arc<Plan>>,
}

impl<'a> ProjectChecker<'a> {
    pub fn of(path: &Path, compiler: &'a Compiler) -> Result<Self> {
        let (project, part) = match enclosing_project(path) {
            Some((root, part)) => (Project::open(&root)?, part),
            None => (Project::open(path)?, String::new()),
        };
        Ok(Self { files: Arc::new(project.clone()), project, part, compiler })
    }

    fn is_asked(&self, file: &str) -> bool {
        Path::new(file).starts_with(&self.part)
    }

    pub fn check(&self) -> Findings {
        let (config, effects, mut found) =
            (self.project.config(), self.project.effects(), Findings::default());
        found.diagnostics.extend(config.as_ref().err().filter(|_| self.is_asked(CONFIG)).cloned());
        let config = config.unwrap_or_default();
        if self.is_asked(CONFIG) {
            found.diagnostics.extend(
                config.unknown_effects(&effects.iter().map(|effect| &*effect.name).collect::<Vec<_>>()),
            );
        }

        if self.is_asked(MAPPINGS) {
            found.diagnostics.extend(stored_mappings(&self.project).err());
        }

        // An effect's own file concerns no other, and need not wait for them to load.
        let named = effects.iter().find(|effect| effect.path == self.part).map(std::slice::from_ref);
        let outcomes =
            named.unwrap_or(&effects).par_iter().filter_map(|effect| self.check_effect(&config, effect));
        let outcomes: Vec<_> = outcomes.collect();
        let is_setting = self.is_asked(CONFIG) || self.is_asked(MAPPINGS);
        if outcomes.is_empty() && !is_setting && self.project.root().join(&self.part).exists() {
            found.diagnostics.extend(self.check_unused());
        }
        for Findings { diagnostics, plans } in outcomes {
            found.diagnostics.extend(diagnostics);
            found.plans.extend(plans);
        }
        found
    }

    /// `None` if nothing that was asked about concerns the effect.
    fn check_effect(&self, config: &Config, effect: &EffectFile) -> Option<Findings> {
        let (project, name) = (&self.project, effect.name.as_str());
        let files = Tracked::new(self.files.clone());
        let plan = Plan::load(&effect.path, &files, self.compiler, config.engine.loop_budget).map(Arc::new);
        let mut is_used = files.found().iter().any(|file| self.is_asked(file));
        let plans = plan.iter().filter(|_| is_used).cloned().collect();
        let mut store = Store::default();
        store.configure(&config.params);
        let mut unknown = Diagnostics::new();
        let mut found = match plan {
            Ok(plan) => {
                unknown = config.unknown_parameters(name, &plan.schema);
                let (schema, warnings, size) =
                    (plan.schema.clone(), plan.warnings.clone(), config.window.picture_size());
                store.declare(name, schema, Arc::new(move |values| plan.admits(values, size, u64::MAX)));
                warnings
            }
            Err(mistakes) => mistakes,
        };
        found.retain(|_| is_used);
        if self.is_asked(CONFIG) {
            found.extend(store.config_misfits(name).iter().map(|misfit| config.diagnose(name, misfit)));
            found.extend(unknown);
        }
        let presets =
            project.presets(name).into_iter().filter_map(|preset| project.preset_path(name, &preset).ok());
        for path in presets.filter(|path| self.is_asked(path) && project.root().join(path).exists()) {
            is_used = true;
            found.extend(check_preset(project, &mut store, name, &path).unwrap_or_else(Diagnostics::from));
        }
        found.iter_mut().for_each(|diagnostic| diagnostic.effect = name.to_owned());
        (is_used || !found.is_empty()).then_some(Findings { diagnostics: found, plans })
    }

    /// A file that no effect uses, as far as it can be checked alone.
    fn check_unused(&self) -> Diagnostics {
        if self.project.root().join(&self.part).is_dir() {
            let warning = Location::of_file(&self.part).warning("no effect uses anything in this folder");
            return warning.note(format!("an effect's folder has a file named `{MANIFEST}`")).into();
        }
        if shader::dialect::stem(&self.part).is_none() {
            return Location::of_file(&self.part).warning("no effect uses this file").into();
        }
        let compiled = self.compiler.compile(&self.part, &*self.files, &shader::Options::default());
        compiled.map_or_else(|mistakes| mistakes, |shader| shader.warnings.clone())
    }
}

/// The root, and the path from it, of a config, of mappings or of something in a project's `shaders/` or `presets/`.
fn enclosing_project(path: &Path) -> Option<(PathBuf, String)> {
    let path = std::path::absolute(path).ok().filter(|path| path.exists() && !path.join(SHADERS).is_dir())?;
    let is_top = |part: &&Path| PROJECT_PARTS.iter().any(|name| part.ends_with(name));
    let root = path.ancestors().find(is_top)?.parent()?;
    let part = crate::files::join("", path.strip_prefix(root).ok()?.to_str()?).ok()?;
    Some((root.to_owned(), part))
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
