//! The flags that say where an effect is, and which values it starts with.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value as Json};

use super::terminal::broken;
use crate::engine::Script;
use crate::params::Method;
use crate::playground::Command;
use crate::project::{self, Project, parse_json};

#[derive(clap::Args)]
pub struct EffectArgs {
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Start from the values that were last set live
    #[arg(long, conflicts_with = "preset")]
    live: bool,
    /// Start from a preset
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Apply a JSON merge patch to the values
    #[arg(long, value_name = "FILE")]
    params: Option<PathBuf>,
    /// Set one value, such as holes/0/radius=0.4; may be repeated
    #[arg(long, value_name = "PATH=JSON", value_parser = assignment)]
    set: Vec<(String, Json)>,
    /// Have a value follow a formula, such as 'fill_percent=100 * audio.bass'; may be repeated
    #[arg(long, value_name = "PATH=FORMULA", value_parser = assignment)]
    drive: Vec<(String, Json)>,
}

/// A value that does not look like JSON is text, so that names need no quotes inside the shell's.
fn assignment(text: &str) -> Result<(String, Json), String> {
    let (path, value) = text.split_once('=').ok_or("expected a path and a value, such as fill_percent=40")?;
    let value = match serde_json::from_str(value) {
        Err(error) if value.trim_start().starts_with(['[', '{', '"']) => {
            return Err(format!("the value is not JSON: {error}"));
        }
        parsed => parsed.unwrap_or_else(|_| value.into()),
    };
    Ok((path.trim().to_owned(), value))
}

impl EffectArgs {
    pub fn project(&self) -> Result<Project> {
        Ok(Project::open(&self.project)?)
    }

    /// What the flags ask for before the first frame, each with its name for messages.
    pub fn opening(
        &self,
        project: &Project,
        effect: &str,
        is_recording: bool,
    ) -> Result<Vec<(String, Command)>> {
        let mut opening = Vec::new();
        if self.live {
            let values = project.live_values(effect)?;
            opening.extend(values.map(|values| ("live values".to_owned(), Command::preset(effect, values))));
        } else if !is_recording && project.live_values(effect).is_ok_and(|values| values.is_some()) {
            tracing::info!("`{effect}` has values that were set live; they are left out without `--live`");
        }
        if let Some(name) = &self.preset {
            let values = project.history().preset(project, effect, name)?;
            opening.push((format!("preset `{name}`"), Command::preset(effect, values)));
        }
        if let Some(file) = &self.params {
            let name = file.to_string_lossy();
            let mut values: Map<String, Json> =
                parse_json(&name, &Script::read_text(file)?).map_err(broken)?;
            // The whole tree, as `/api/params` gives it, has the effect's values under its name.
            let patch = match values.get_mut(effect).filter(|own| own.is_object()) {
                Some(own) => Command::update("", Method::Patch, effect, own.take()),
                None => Command::update(effect, Method::Patch, "", values.into()),
            };
            opening.push((name.into_owned(), patch));
        }
        for (path, value) in &self.set {
            opening.push(("--set".to_owned(), Command::update("", Method::Patch, path, value.clone())));
        }
        for (path, formula) in &self.drive {
            let formula = if formula.is_number() { formula.to_string().into() } else { formula.clone() };
            let drive = Command::Drive { effect: effect.to_owned(), path: path.clone(), formula };
            opening.push(("--drive".to_owned(), drive));
        }
        Ok(opening)
    }

    /// The project and the effect's name in it. A file that is not one of its effects is a project of its own.
    pub fn find(&self, name: &str) -> Result<(Project, String)> {
        let (project, path) = (self.project()?, Path::new(name));
        let is_named = project.effects().iter().any(|effect| effect.name == name);
        let looks_like_path = name.contains(['.', '/', '\\']) || path.join(project::MANIFEST).is_file();
        if is_named || !looks_like_path {
            return Ok((project, name.to_owned()));
        }
        if let Some(effect) = project.effect_at(path).or_else(|| project.effect_at(&self.project.join(path)))
        {
            return Ok((project, effect.name));
        }
        let lone = Project::open(path)?;
        let effect =
            lone.effect_at(path).with_context(|| format!("`{name}` is a folder with no effect.toml"))?;
        Ok((lone, effect.name))
    }
}
