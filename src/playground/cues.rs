//! Plays a timeline: each of its commands is carried out at its own stamp.

use super::timeline::{Cue, Cues, Origin, Remark, Timeline};
use super::{Command, Device, Error, Playground, Reply, Stamp, values};
use crate::params::{Misfit, Transition};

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
