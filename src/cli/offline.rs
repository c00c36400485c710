//! What `render` and `profile` share: which effect, with which values, at which moments.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::effect_args::EffectArgs;
use super::terminal::broken;
use crate::engine::{ClockChange, Drawing, Script, Setup, View, read_track};
use crate::export::Moments;
use crate::picture::parse_size;
use crate::playground::Command;
use crate::project::{MAX_SECONDS, Project};

#[derive(clap::Args)]
pub struct OfflineArgs {
    /// An effect's name, or the path of a shader or manifest. A timeline that names one needs none
    #[arg(required_unless_present = "timeline")]
    effect: Option<String>,
    #[command(flatten)]
    values: EffectArgs,
    /// The picture's size [default: a recording's, the config's, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// The moment to draw, or `end` for a timeline's last [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = time, allow_negative_numbers = true)]
    time: Option<TimeArg>,
    /// Start shaders' `time` again at zero after this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    wrap: Option<f64>,
    /// The frames to draw, B excluded
    #[arg(long, value_name = "A..B", value_parser = frames, conflicts_with = "time")]
    frames: Option<Range<u64>>,
    /// Frames to a second of the clock [default: 60, or 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = rate)]
    pub fps: Option<f64>,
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
enum TimeArg {
    Seconds(f64),
    End,
}

/// What the flags and their files ask for.
pub struct OfflineJob {
    pub setup: Setup,
    pub view: View,
    /// When the timeline has played out, if there is one.
    pub end: Option<f64>,
}

fn time(text: &str) -> Result<TimeArg, &'static str> {
    if text == "end" { Ok(TimeArg::End) } else { seconds(text).map(TimeArg::Seconds) }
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

impl OfflineArgs {
    /// The moments that the flags name, if they name any.
    pub fn moments(&self, fps: f64, end: Option<f64>) -> Result<Option<Moments>> {
        let time = match self.time {
            None => return Ok(self.frames.clone().map(|range| Moments::Frames { range, fps })),
            Some(TimeArg::Seconds(time)) => time,
            Some(TimeArg::End) => end.context("`--time end` needs a `--timeline`")?,
        };
        Ok(Some(Moments::One { time, fps }))
    }

    pub fn read(&self, drawing: Drawing) -> Result<OfflineJob> {
        let script = self.timeline.as_deref().map(Script::read).transpose()?.unwrap_or_default();
        let (project, effect) = self.find(&script)?;
        let mut config = project.config().map_err(broken)?;
        let size = self.size.or(script.size()).unwrap_or(config.window.picture_size());
        let is_recording = script.is_recording();
        if is_recording {
            config.params.clear();
        }
        let mut opening = self.values.opening(&project, &effect, is_recording)?;
        if self.wrap.is_some() {
            let wrap = Command::Clock(ClockChange { wrap: self.wrap, ..ClockChange::default() });
            opening.push(("--wrap".to_owned(), wrap));
        }
        let timeline = script.timeline(&project, &effect, opening)?;
        let end = self.timeline.as_ref().map(|_| timeline.end.seconds());
        let track = self.audio.as_deref().map(read_track).transpose()?;
        let setup =
            Setup { project, config, effect, size, timeline, track, tolerates_faults: is_recording, drawing };
        Ok(OfflineJob { setup, view: View { target: self.target.clone(), pass: None }, end })
    }

    fn find(&self, script: &Script) -> Result<(Project, String)> {
        let (project, effect) = match &self.effect {
            Some(effect) => self.values.find(effect)?,
            None => {
                let effect = script
                    .effect()
                    .context("the timeline names no effect, so name one before `--timeline`")?;
                (self.values.project()?, effect.to_owned())
            }
        };
        // A recording begins with its own. The name still says where its images and meshes are.
        Ok((project, script.effect().filter(|_| script.is_recording()).map_or(effect, str::to_owned)))
    }
}
