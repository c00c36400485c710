//! A timeline as it plays: each of its commands is carried out at its own stamp.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;

use super::{Command, Device, Error, Playground, Reply, Stamp, Ticket, values};
use crate::params::{Misfit, Transition, Update};

#[derive(Clone, Default)]
pub struct Timeline {
    /// In order of their stamps.
    pub cues: Vec<Cue>,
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

pub struct Cues {
    timeline: Timeline,
    next: usize,
    start: Stamp,
    /// For a loop: what puts things back as they were at its start.
    rewind: Option<Vec<Command>>,
    /// The effects that must have loaded before the timeline is checked. `None` once it has been.
    unchecked: Option<IndexSet<String>>,
    /// Its switch under way, for which the later cues wait.
    pub switch: Option<(Ticket, Origin)>,
}

impl Timeline {
    /// The cues that can be checked beforehand: a saved text may bring other parameters.
    fn foreseeable(&self) -> impl Iterator<Item = &Cue> {
        self.cues.iter().take_while(|cue| !matches!(cue.command, Command::Save { .. }))
    }

    /// All that may be the name of an effect that it needs from the project, and does not bring with it.
    fn effects(&self, active: &str) -> IndexSet<String> {
        let (mut named, mut brought) = (IndexSet::new(), Vec::new());
        for Cue { command, .. } in &self.cues {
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

impl Playground {
    /// Plays a timeline from now on, in place of any other.
    pub fn play(&mut self, timeline: Timeline, looping: bool) {
        let mut named = timeline.effects(self.active());
        named.retain(|effect| self.instances.get_mut(effect).map(|instance| instance.require()).is_some());
        let restore = |effect: &String| Command::Restore {
            effect: effect.clone(),
            values: self.store.live(effect).to_patch(),
        };
        let rewind =
            looping.then(|| named.iter().map(restore).chain([Command::switch(self.active())]).collect());
        self.hearing.is_replayed = timeline.cues.iter().any(|cue| matches!(cue.command, Command::Hear(_)));
        let start = self.clock.now();
        self.cues = Some(Cues { timeline, next: 0, start, rewind, unchecked: Some(named), switch: None });
        self.has_changes = true;
        self.reconcile();
    }

    pub fn take_remarks(&mut self) -> Vec<Remark> {
        std::mem::take(&mut self.remarks)
    }

    /// When the timeline next has something to do, if that is still to come.
    pub fn next_cue(&self) -> Option<Stamp> {
        self.cues.as_ref().map(Cues::due).filter(|due| *due > self.clock.now())
    }

    pub(super) fn play_cues(&mut self) {
        while self.is_cue_ready() {
            let cues = self.cues.as_mut().expect("a cue is ready");
            if cues.unchecked.take().is_some() {
                self.check_cues();
            } else if let Some(Cue { command, origin, .. }) = cues.timeline.cues.get(cues.next).cloned() {
                cues.next += 1;
                self.play_cue(command, origin);
            } else if let Some(rewind) = cues.rewind.clone() {
                cues.start = self.clock.now();
                cues.next = 0;
                for (effect, instance) in &mut self.instances {
                    instance.held.clear();
                    let is_restored = rewind.iter().any(
                        |command| matches!(command, Command::Restore { effect: own, .. } if own == effect),
                    );
                    if is_restored && !instance.overlay.is_empty() {
                        instance.overlay.clear();
                        instance.source.restart();
                    }
                }
                for command in rewind {
                    self.play_cue(command, Origin { source: "the loop's start".into(), entry: None });
                }
            } else {
                self.cues = None;
                self.instances.values_mut().for_each(|instance| instance.held.clear());
            }
        }
    }

    fn play_cue(&mut self, command: Command, origin: Origin) {
        let is_switch = matches!(command, Command::Switch { .. });
        match self.perform(command) {
            Ok(Reply::Later(ticket)) if is_switch => {
                self.cues.as_mut().expect("a timeline is playing").switch = Some((ticket, origin));
            }
            Ok(Reply::Skipped(misfits)) => self.remark(origin, Ok(misfits)),
            Ok(_) => {}
            Err(error) => self.remark(origin, Err(error)),
        }
    }

    pub(super) fn remark(&mut self, origin: Origin, outcome: Result<Vec<Misfit>, Error>) {
        if !outcome.as_ref().is_ok_and(Vec::is_empty) {
            self.remarks.push(Remark { origin, outcome });
        }
    }

    pub(super) fn is_cue_ready(&self) -> bool {
        let Some(cues) = self.cues.as_ref().filter(|cues| cues.switch.is_none()) else { return false };
        let is_due = cues.unchecked.is_some() || cues.due() <= self.clock.now();
        let waits_for_a_turn =
            cues.unchecked.is_none() && cues.command() == Some(&Command::Wait) && self.has_changes;
        is_due && !waits_for_a_turn && !self.are_cues_waiting_for_schemas()
    }

    /// Whether the next cue is due, and is about an effect whose parameters are about to change. Their limits are
    /// the GPU's, so all are until that has opened.
    pub(super) fn are_cues_waiting_for_schemas(&self) -> bool {
        let Some(cues) = self.cues.as_ref().filter(|cues| cues.switch.is_none()) else { return false };
        let is_changing = |effect: &str| {
            let effect = if effect.is_empty() { self.active() } else { effect };
            self.instances.get(effect).is_some_and(|instance| {
                let declared = instance.declared.as_ref().map(|(id, _)| *id);
                matches!(self.device, Device::Opening)
                    || instance.source.is_outstanding()
                    || instance.newest().is_some_and(|newest| Some(newest.id) != declared)
            })
        };
        match (&cues.unchecked, cues.command()) {
            (Some(named), _) => named.iter().any(|effect| is_changing(effect)),
            _ if cues.due() > self.clock.now() => false,
            (
                None,
                Some(
                    Command::Update { effect, .. }
                    | Command::Preset { effect, .. }
                    | Command::Restore { effect, .. }
                    | Command::Drive { effect, .. },
                ),
            ) => is_changing(effect),
            _ => false,
        }
    }

    /// Plays the timeline on a copy of the values, so that a mistake does not end an hour's render.
    fn check_cues(&mut self) {
        let timeline = &self.cues.as_ref().expect("a timeline is playing").timeline;
        let (mut store, mut clock, mut active) = (self.store.clone(), self.clock, self.active().to_owned());
        let mut check = |mut command: Command| -> Result<(), Error> {
            values::address(&mut command, &active, &store, |name| self.instances.contains_key(name));
            self.check_effects(&store, &command)?;
            match command {
                Command::Switch { effect, over, ease } => {
                    Transition::requested(over, ease)?;
                    active = effect;
                }
                Command::Clock(change) => clock.change(change)?,
                command => drop(values::change(&mut store, command)?),
            }
            Ok(())
        };
        let mistake = timeline
            .foreseeable()
            .find_map(|cue| Some((cue.origin.clone(), check(cue.command.clone()).err()?)));
        if let Some((origin, error)) = mistake {
            self.cues = None;
            self.remark(origin, Err(error));
        }
    }
}

impl Cues {
    fn command(&self) -> Option<&Command> {
        self.timeline.cues.get(self.next).map(|cue| &cue.command)
    }

    /// When the next cue is, or else the end. A loop lasts a step at least.
    fn due(&self) -> Stamp {
        let end = if self.rewind.is_some() { self.timeline.end.0.max(1.0) } else { self.timeline.end.0 };
        Stamp(self.start.0 + self.timeline.cues.get(self.next).map_or(end, |cue| cue.stamp.0))
    }
}
