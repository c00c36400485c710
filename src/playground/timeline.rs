//! Commands with the stamps at which they are to be carried out.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;

use super::{Command, Error, Stamp, Ticket};
use crate::params::{Misfit, Update};

#[derive(Clone, Default)]
pub struct Timeline {
    /// In order of their stamps.
    pub cues: Arc<[Cue]>,
    /// When the last of them has played out.
    pub end: Stamp,
}

#[derive(Clone)]
pub struct Cue {
    pub stamp: Stamp,
    pub command: Command,
    pub origin: Origin,
}

/// Where a cue was written, for messages.
#[derive(Clone, Debug)]
pub struct Origin {
    pub source: Arc<str>,
    /// Its number in a file, and its time there.
    pub entry: Option<(usize, f32)>,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        self.entry.map_or(Ok(()), |(number, seconds)| write!(f, ", entry {number} (at {seconds} s)"))
    }
}

/// A cue that was refused, or a preset's values that it had to skip.
pub struct Remark {
    pub origin: Origin,
    pub outcome: Result<Vec<Misfit>, Error>,
}

impl Remark {
    pub fn log(&self) {
        match &self.outcome {
            Ok(skipped) => {
                for Misfit { path, reason } in skipped {
                    tracing::warn!("{}: skipped `{path}`: {reason}", self.origin);
                }
            }
            Err(error) => tracing::warn!("{}: {error}", self.origin),
        }
    }

    /// Logs what was only skipped, and fails with a refusal.
    pub fn into_result(self) -> anyhow::Result<()> {
        match self.outcome {
            // Diagnostics have places of their own.
            Err(error @ Error::Broken(_)) => Err(error.into()),
            Err(error) => Err(anyhow::Error::from(error).context(self.origin.to_string())),
            Ok(_) => {
                self.log();
                Ok(())
            }
        }
    }
}

/// A timeline as it plays.
pub struct Cues {
    pub timeline: Timeline,
    pub next: usize,
    pub start: Stamp,
    /// For a loop: what puts things back as they were at its start.
    pub rewind: Option<Vec<Command>>,
    /// The effects that must have loaded before the timeline is checked. `None` once it has been.
    pub unchecked: Option<IndexSet<String>>,
    /// Its switch under way, for which the later cues wait.
    pub switch: Option<(Ticket, Origin)>,
}

impl Timeline {
    /// The cues that can be checked beforehand: a saved text may bring other parameters.
    pub fn foreseeable(&self) -> impl Iterator<Item = &Cue> {
        self.cues.iter().take_while(|cue| !matches!(cue.command, Command::Save { .. }))
    }

    /// All that may be the name of an effect that it needs from the project, and does not bring with it.
    pub fn effects(&self, active: &str) -> IndexSet<String> {
        let (mut named, mut brought) = (IndexSet::new(), Vec::new());
        for Cue { command, .. } in self.cues.iter() {
            match command {
                Command::Save { effect, main: Some(_), .. } => brought.push(effect.as_str()),
                Command::Update { effect, path, .. } if effect.is_empty() => {
                    _ = named.insert(Update::split_address(path).0)
                }
                _ => {}
            }
            let effect = command.effect().map(|effect| if effect.is_empty() { active } else { effect });
            named.extend(effect.filter(|effect| !brought.contains(effect)));
        }
        named.into_iter().map(str::to_owned).collect()
    }
}

impl Cues {
    pub fn command(&self) -> Option<&Command> {
        self.timeline.cues.get(self.next).map(|cue| &cue.command)
    }

    /// When the next cue is, or else the end. A loop lasts a step at least.
    pub fn due(&self) -> Stamp {
        let end = if self.rewind.is_some() { self.timeline.end.0.max(1.0) } else { self.timeline.end.0 };
        Stamp(self.start.0 + self.timeline.cues.get(self.next).map_or(end, |cue| cue.stamp.0))
    }
}
