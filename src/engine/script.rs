//! Reads a timeline's file: a JSON list that someone wrote, or a recording with an entry on each line.

use std::collections::{HashMap, hash_map};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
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
    head: Option<Head>,
    /// In order of their stamps, and at one moment in the file's order.
    cues: Vec<Cue>,
    /// By their entries' numbers, the names of the presets whose values are still to be read.
    presets: HashMap<usize, String>,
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

    /// A preset's has no values yet.
    fn command(self) -> Result<Command> {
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
            (None, Some(_)) => Command::Preset { effect, values: Arc::default(), over, ease },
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
        let (name, text): (Arc<str>, _) = (path.to_string_lossy().into(), Self::read_text(path)?);
        let mut script = Self::default();
        let mut lines = (0..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
        let is_head =
            |(_, line): &(_, &str)| line.trim_start().starts_with('{') && line.contains("\"format\"");
        if let Some((_, head)) = lines.next().filter(is_head) {
            script.head = Some(parse_head(&name, head).map_err(broken)?);
            for (index, line) in lines {
                match parse_json(&name, line) {
                    Ok(entry) => script.add(&name, entry)?,
                    // It was being written when the process ended.
                    Err(_) if !line.ends_with('\n') && serde_json::from_str::<IgnoredAny>(line).is_err() => {}
                    Err(mut mistake) => {
                        mistake.location.line += index;
                        bail!(broken(mistake));
                    }
                }
            }
        } else {
            let entries: Vec<Entry> = parse_json(&name, &text).map_err(broken)?;
            entries.into_iter().try_for_each(|entry| script.add(&name, entry))?;
        }
        script.cues.sort_by(|a, b| a.stamp.0.total_cmp(&b.stamp.0));
        Ok(script)
    }

    fn add(&mut self, source: &Arc<str>, entry: Entry) -> Result<()> {
        let (number, stamp) = (self.cues.len() + 1, entry.stamp());
        let origin = Origin { source: source.clone(), entry: Some((number, stamp.seconds() as f32)) };
        self.presets.extend(entry.preset.clone().map(|name| (number, name)));
        let command = entry.command().with_context(|| origin.to_string())?;
        self.cues.push(Cue { stamp, command, origin });
        Ok(())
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
        let mut named = self.cues.iter().filter_map(|cue| cue.command.effect());
        self.head
            .as_ref()
            .map(|head| head.effect.as_str())
            .or_else(|| named.find(|effect| !effect.is_empty()))
    }

    /// The size that it was recorded at.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.head.as_ref().map(|head| head.size)
    }

    /// For a run that begins with `effect`. `opening` comes first, or in a recording just after the state that it
    /// begins with.
    pub fn timeline(
        mut self,
        project: &Project,
        effect: &str,
        opening: Vec<(String, Command)>,
    ) -> Result<Timeline> {
        self.read_presets(project, effect)?;
        let (mut cues, is_recording) = (self.cues, self.head.is_some());
        // A recording ends where it was stopped, whatever was still under way.
        let ends =
            cues.iter().map(|cue| cue.stamp.after(if is_recording { 0.0 } else { cue.command.seconds() }).0);
        let end = Stamp(ends.fold(0.0, f64::max));

        let restores =
            |cue: &Cue| matches!(&cue.command, Command::Restore { effect: own, .. } if own == effect);
        let start = cues.iter().position(restores).filter(|_| is_recording).map_or(0, |index| index + 1);
        let opening = opening.into_iter().map(|(source, command)| Cue {
            stamp: Stamp::default(),
            command,
            origin: Origin { source: source.into(), entry: None },
        });
        cues.splice(start..start, opening);
        Ok(Timeline { cues: cues.into(), end })
    }

    /// Each is read once, however often it is applied.
    fn read_presets(&mut self, project: &Project, first_effect: &str) -> Result<()> {
        let (history, mut read, mut active) = (project.history(), HashMap::new(), first_effect.to_owned());
        for Cue { command, origin, .. } in &mut self.cues {
            match (command, origin.entry.and_then(|(number, _)| self.presets.get(&number))) {
                (Command::Switch { effect, .. }, _) => active.clone_from(effect),
                (Command::Preset { effect, values, .. }, Some(name)) => {
                    if effect.is_empty() {
                        effect.clone_from(&active);
                    }
                    *values = match read.entry((effect.clone(), name)) {
                        hash_map::Entry::Occupied(known) => Arc::clone(known.get()),
                        hash_map::Entry::Vacant(unread) => {
                            let preset = history.preset(project, effect, name);
                            unread.insert(preset.with_context(|| origin.to_string())?.into()).clone()
                        }
                    };
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn parse_head(name: &str, line: &str) -> Result<Head, Diagnostic> {
    #[derive(Deserialize)]
    struct Versioned {
        /// Some JSON tools save 2 as 2.0.
        format: f64,
    }
    let (Versioned { format }, known) = (parse_json(name, line)?, playground::Entry::FORMAT);
    if format != f64::from(known) {
        let message = format!(
            "this is format {format}, and this version of Cutwater reads recordings of format {known}"
        );
        return Err(Location::of_file(name).error(message));
    }
    let head: Head = parse_json(name, line)?;
    check_size(head.size).map_err(|reason| Location::of_file(name).error(reason))?;
    Ok(head)
}

fn broken(mistake: Diagnostic) -> Error {
    Error::Broken(vec![mistake])
}
