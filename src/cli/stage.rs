//! What `render` and `profile` share: which effect, with which values, at which moments.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value as Json};

use super::broken;
use crate::engine::{ClockChange, Offline, Script, View, read_track};
use crate::export::{Moments, Stage};
use crate::params::Method;
use crate::picture::parse_size;
use crate::playground::Command;
use crate::project::{self, MAX_SECONDS, Project, parse_json};

#[derive(clap::Args)]
pub struct Staging {
    /// An effect's name, or the path of a shader or manifest. A timeline that names one needs none
    #[arg(required_unless_present = "timeline")]
    effect: Option<String>,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// The picture's size [default: a recording's, the config's, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// The moment to draw, or `end` for a timeline's last [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = time, allow_negative_numbers = true)]
    time: Option<Time>,
    /// Start shaders' `time` again at zero after this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    wrap: Option<f64>,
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
    /// Have a value follow a formula, such as 'fill_percent=100 * audio.bass'; may be repeated
    #[arg(long, value_name = "PATH=FORMULA", value_parser = assignment)]
    drive: Vec<(String, Json)>,
    /// Hear this sound file, and put it in a video
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
    /// Play a recording, or a JSON list of timed commands
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Take this target in place of the finished picture
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
}

#[derive(Clone, Copy)]
enum Time {
    Seconds(f64),
    End,
}

/// A stage, and what its flags and its timeline say about time.
pub struct Staged {
    pub stage: Stage,
    pub effect: String,
    /// When the timeline has played out, if there is one.
    pub end: Option<f64>,
}

fn time(text: &str) -> Result<Time, &'static str> {
    if text == "end" { Ok(Time::End) } else { seconds(text).map(Time::Seconds) }
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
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
    pub fn moments(&self, fps: f64, end: Option<f64>) -> Result<Option<Moments>> {
        let time = match self.time {
            None => return Ok(self.frames.clone().map(|range| Moments::Frames { range, fps })),
            Some(Time::Seconds(time)) => time,
            Some(Time::End) => end.context("`--time end` needs a `--timeline`")?,
        };
        Ok(Some(Moments::One { time }))
    }

    pub fn open(&self) -> Result<Staged> {
        let script = self.timeline.as_deref().map(Script::read).transpose()?.unwrap_or_default();
        let (project, effect) = self.find(&script)?;
        let mut config = project.config().map_err(broken)?;
        let size = self.size.or(script.size()).unwrap_or(config.window.size);
        let is_recording = script.is_recording();
        if is_recording {
            config.params.clear();
        }
        let timeline = script.timeline(&project, &effect, self.opening(&project, &effect, is_recording)?)?;
        let end = self.timeline.as_ref().map(|_| timeline.end.seconds());
        let track = self.audio.as_deref().map(read_track).transpose()?;
        let offline = Offline::open(&project, config, &effect, size, timeline, track, is_recording)?;
        Ok(Staged {
            stage: Stage { offline, view: View { target: self.target.clone(), pass: None } },
            effect,
            end,
        })
    }

    /// What the flags ask for before the first frame, each with its name for messages.
    fn opening(&self, project: &Project, effect: &str, is_recording: bool) -> Result<Vec<(String, Command)>> {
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
        if self.wrap.is_some() {
            opening.push((
                "--wrap".to_owned(),
                Command::Clock(ClockChange { wrap: self.wrap, ..ClockChange::default() }),
            ));
        }
        Ok(opening)
    }

    /// The project and the effect's name in it. A file that is not one of its effects is a project of its own.
    fn find(&self, script: &Script) -> Result<(Project, String)> {
        let (project, effect) = match &self.effect {
            Some(effect) => self.find_named(effect)?,
            None => {
                let effect = script
                    .effect()
                    .context("the timeline names no effect, so name one before `--timeline`")?;
                (Project::open(&self.project)?, effect.to_owned())
            }
        };
        // A recording begins with its own. The name still says where its images and meshes are.
        Ok((project, script.effect().filter(|_| script.is_recording()).map_or(effect, str::to_owned)))
    }

    fn find_named(&self, name: &str) -> Result<(Project, String)> {
        let (project, path) = (Project::open(&self.project)?, Path::new(name));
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
