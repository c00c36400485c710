//! What `render` and `profile` share: which effect, with which values, at which moments.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use super::broken;
use crate::engine::{Offline, View};
use crate::export::{Moments, Script, Stage, path_within};
use crate::files::decode;
use crate::params::{Method, Store, Update};
use crate::picture::parse_size;
use crate::project::{self, Project, parse_json};

/// The clock's own limit.
const MAX_SECONDS: f64 = 1e12;
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct Staging {
    /// An effect's name, or the path of a shader or manifest
    pub effect: String,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// The picture's size [default: the config's, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// The moment to draw [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<f64>,
    /// The frames to draw, B excluded
    #[arg(long, value_name = "A..B", value_parser = frames, conflicts_with = "time")]
    frames: Option<Range<u64>>,
    /// Frames to a second of the clock [default: 60, or 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = rate)]
    pub fps: Option<f64>,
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
    /// Make timed updates and transitions, from a JSON list
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Take this target in place of the finished picture
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|time| (0.0..=MAX_SECONDS).contains(time))
        .ok_or("expected seconds from 0 to 1e12")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|fps| (0.01..=1000.0).contains(fps)).ok_or("expected a number from 0.01 to 1000")
}

fn frames(text: &str) -> Result<Range<u64>, &'static str> {
    let number = |text: &str| text.trim().parse::<u32>().ok().map(u64::from);
    let range = text.split_once("..").and_then(|(start, end)| Some(number(start)?..number(end)?));
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected the first frame and the one after the last, such as 0..300")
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

impl Staging {
    /// The moments that the flags name, if they name any.
    pub fn moments(&self, fps: f64) -> Option<Moments> {
        let frames = self.frames.clone().map(|range| Moments::Frames { range, fps });
        frames.or(self.time.map(|time| Moments::One { time }))
    }

    pub fn open(&self) -> Result<Stage> {
        let (project, effect) = self.find()?;
        let config = project.config().map_err(broken)?;
        let store = Arc::new(Store::default());
        let offline =
            Offline::open(&project, &config, &store, &effect, self.size.unwrap_or(config.window.size))?;
        let mut script = Script::new(&store, &effect);

        if self.live {
            let values = project.live_values(&effect)?;
            values.map_or(Ok(()), |values| script.replace("live values", values))?;
        } else if project.live_values(&effect).is_ok_and(|values| values.is_some()) {
            tracing::info!("`{effect}` has values that were set live; they are left out without `--live`");
        }
        if let Some(name) = &self.preset {
            script.replace(&format!("preset `{name}`"), project.preset(&effect, name)?)?;
        }
        let patch = |path: &str, value: Json| {
            let path = path_within(&store, &effect, path);
            store.apply(&effect, &Update { method: Method::Patch, path, value, transition: None })
        };
        if let Some(file) = &self.params {
            let mut values: Map<String, Json> = read_json(file)?;
            // The whole tree, as `/api/params` gives it, has the effect's values under its name.
            let own = values
                .get_mut(&effect)
                .filter(|_| path_within(&store, &effect, &effect).is_empty())
                .map(Json::take);
            patch("", own.unwrap_or(values.into())).with_context(|| file.display().to_string())?;
        }
        for (path, value) in &self.set {
            patch(path, value.clone()).context("--set")?;
        }
        if let Some(file) = &self.timeline {
            script.load(&project, &file.to_string_lossy(), read_json(file)?)?;
            script.rehearse(&config)?;
        }
        Ok(Stage { offline, script, view: View { target: self.target.clone(), pass: None } })
    }

    /// The project and the effect's name in it. A file that is not one of its effects is a project of its own.
    fn find(&self) -> Result<(Project, String)> {
        let project = Project::open(&self.project)?;
        let path = Path::new(&self.effect);
        let is_named = project.effects().iter().any(|effect| effect.name == self.effect);
        let looks_like_path =
            self.effect.contains(['.', '/', '\\']) || path.join(project::MANIFEST).is_file();
        if is_named || !looks_like_path {
            return Ok((project, self.effect.clone()));
        }
        if let Some(effect) = project.effect_at(path).or_else(|| project.effect_at(&self.project.join(path)))
        {
            return Ok((project, effect.name));
        }
        let lone = Project::open(path)?;
        let effect = lone
            .effect_at(path)
            .with_context(|| format!("`{}` is a folder with no effect.toml", self.effect))?;
        Ok((lone, effect.name))
    }
}

/// A file that the command line names. It may be a pipe.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    use std::io::Read;
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let length = read.map_err(|error| project::Error::cannot("read", path, &error))?;
    ensure!(
        length as u64 <= MAX_FILE_BYTES,
        "`{}` is larger than the limit of {} MiB",
        path.display(),
        MAX_FILE_BYTES >> 20
    );
    Ok(parse_json(&path.to_string_lossy(), &decode(&bytes)).map_err(broken)?)
}
