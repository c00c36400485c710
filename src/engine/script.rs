//! Reads a timeline's file: a JSON list that someone wrote, or a recording with an entry on each line.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Location};
use crate::files::decode;
use crate::params::{Ease, Method};
use crate::picture::check_size;
use crate::playground::{self, Command, Cue, Error, Origin, Stamp, Timeline};
use crate::project::{self, MAX_SECONDS, Project, parse_json};

pub const MAX_SCRIPT_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Script {
    name: Arc<str>,
    head: Option<Head>,
    entries: Vec<Entry>,
}

/// A recording's first line.
#[derive(Deserialize)]
struct Head {
    effect: String,
    size: [u32; 2],
}

/// A moment, and then a command under `do`, or an update, or a preset by its name.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an update such as {\"at\": 1, \"path\": \"radius\", \"value\": 2}")]
struct Entry {
    #[serde(alias = "time")]
    at: Option<f64>,
    step: Option<Stamp>,
    r#do: Option<Command>,
    #[serde(default)]
    effect: String,
    method: Option<Method>,
    #[serde(default)]
    path: String,
    #[serde(default, deserialize_with = "present")]
    value: Option<Json>,
    preset: Option<String>,
    over: Option<f64>,
    ease: Option<Ease>,
}

/// Tells a `null`, which resets, from a value that was left out.
fn present<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(json).map(Some)
}

impl Entry {
    fn stamp(&self) -> Stamp {
        self.at.map(Stamp::at).or(self.step).unwrap_or_default()
    }

    fn command(self, project: &Project, active: &str) -> Result<Command> {
        ensure!(self.at.is_some() != self.step.is_some(), "expected either `at`, in seconds, or `step`");
        ensure!(self.stamp() >= Stamp::default(), "`at` cannot be before 0");
        ensure!(self.stamp() <= Stamp::at(MAX_SECONDS), "`at` cannot be after {MAX_SECONDS}");
        let Self { r#do, effect, method, path, value, preset, over, ease, .. } = self;
        let is_update = method.is_some() || !path.is_empty() || value.is_some();
        Ok(match (r#do, preset) {
            (Some(Command::Resize { .. } | Command::Reload { .. }), _) => {
                bail!("a timeline can neither resize the picture nor reload files")
            }
            (Some(command), None) if !is_update && effect.is_empty() && over.is_none() && ease.is_none() => {
                command
            }
            (Some(_), _) => bail!("an entry with `do` has nothing else but its time; put the rest inside it"),
            (None, Some(_)) if is_update => {
                bail!("an entry with a `preset` takes no `method`, `path` or `value`")
            }
            (None, Some(name)) => {
                let effect = if effect.is_empty() { active.to_owned() } else { effect };
                Command::Preset {
                    values: project.history().preset(project, &effect, &name)?,
                    effect,
                    over,
                    ease,
                }
            }
            (None, None) => {
                ensure!(
                    value.is_some() || method == Some(Method::Delete),
                    "expected a `value` or a `preset`"
                );
                Command::Update {
                    effect,
                    method: method.unwrap_or_default(),
                    path,
                    value: value.unwrap_or_default(),
                    over,
                    ease,
                }
            }
        })
    }
}

impl Script {
    /// A file that the command line names. It may be a pipe.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, text) = (path.to_string_lossy(), Self::read_text(path)?);
        let parsed = match text
            .trim_start()
            .lines()
            .next()
            .is_some_and(|line| line.starts_with('{') && line.contains("\"format\""))
        {
            true => parse_recording(&name, &text),
            false => parse_json(&name, &text).map(|entries| (None, entries)),
        };
        let (head, entries) = parsed.map_err(|mistake| Error::Broken(mistake.into()))?;
        Ok(Self { name: name.into(), head, entries })
    }

    /// The text of a file that the command line names.
    pub fn read_text(path: &Path) -> Result<String> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path).map_err(|error| project::Error::cannot("read", path, &error))?;
        let is_small = file.metadata().is_ok_and(|about| about.len() <= MAX_SCRIPT_BYTES) && {
            let read = file.take(MAX_SCRIPT_BYTES + 1).read_to_end(&mut bytes);
            read.map_err(|error| project::Error::cannot("read", path, &error))? as u64 <= MAX_SCRIPT_BYTES
        };
        ensure!(is_small, "`{}` is larger than the limit of {} MiB", path.display(), MAX_SCRIPT_BYTES >> 20);
        Ok(decode(&bytes))
    }

    pub fn is_recording(&self) -> bool {
        self.head.is_some()
    }

    /// The effect that it begins with, if it names one.
    pub fn effect(&self) -> Option<&str> {
        let named = self.entries.iter().filter_map(|entry| match &entry.r#do {
            Some(command) => Some((entry.stamp(), command.effect()?)),
            None => Some((entry.stamp(), entry.effect.as_str())),
        });
        let first =
            named.filter(|(_, effect)| !effect.is_empty()).min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0));
        self.head.as_ref().map(|head| head.effect.as_str()).or(first.map(|(_, effect)| effect))
    }

    /// The size that it was recorded at.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.head.as_ref().map(|head| head.size)
    }

    /// Its commands in order, for a run that begins with `effect`. Entries at one moment keep their order.
    /// `opening` comes first, or in a recording just after the state that it begins with.
    pub fn timeline(
        self,
        project: &Project,
        effect: &str,
        opening: Vec<(String, Command)>,
    ) -> Result<Timeline> {
        let mut entries: Vec<_> = (1..).zip(self.entries).collect();
        entries.sort_by(|(_, a), (_, b)| a.stamp().0.total_cmp(&b.stamp().0));
        let (mut timeline, mut active) = (Timeline::default(), effect.to_owned());
        for (number, entry) in entries {
            let stamp = entry.stamp();
            let origin = Origin { source: self.name.clone(), entry: Some((number, stamp.seconds() as f32)) };
            let command = entry.command(project, &active).with_context(|| origin.to_string())?;
            if let Command::Switch { effect, .. } = &command {
                active.clone_from(effect);
            }
            // A recording ends where it was stopped, whatever was still under way.
            let end = stamp.after(if self.head.is_some() { 0.0 } else { command.seconds() });
            timeline.end = Stamp(timeline.end.0.max(end.0));
            timeline.cues.push(Cue { stamp, command, origin });
        }

        let cue = |source: Arc<str>, command| Cue {
            stamp: Stamp::default(),
            command,
            origin: Origin { source, entry: None },
        };
        let restored = timeline.cues.iter().position(
            |cue| matches!(&cue.command, Command::Restore { effect: restored, .. } if restored == effect),
        );
        let start = restored.filter(|_| self.head.is_some()).map_or(0, |restored| restored + 1);
        timeline
            .cues
            .splice(start..start, opening.into_iter().map(|(source, command)| cue(source.into(), command)));
        Ok(timeline)
    }
}

/// A last line that is not whole is one that was being written when the process ended.
fn parse_recording(name: &str, text: &str) -> Result<(Option<Head>, Vec<Entry>), Diagnostic> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let mut lines = (0..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
    let (_, first) = lines.next().unwrap_or_default();
    let (Versioned { format }, known) = (parse_json(name, first)?, playground::Entry::FORMAT);
    if format != known {
        let message = format!(
            "this is format {format}, and this version of Cutwater reads recordings of format {known}"
        );
        return Err(Location::of_file(name).error(message));
    }
    let head: Head = parse_json(name, first)?;
    check_size(head.size).map_err(|reason| Location::of_file(name).error(reason))?;
    let mut entries = Vec::new();
    for (index, line) in lines {
        match parse_json(name, line) {
            Ok(entry) => entries.push(entry),
            Err(_) if !line.ends_with('\n') => {}
            Err(mut mistake) => {
                mistake.location.line += index;
                return Err(mistake);
            }
        }
    }
    Ok((Some(head), entries))
}
