//! A switch waits until its effect has loaded and drawn a picture, so that its answer is true.

use super::instance::Readiness;
use super::pending::Switch;
use super::{Command, Device, Error, Playground, Ticket, VersionId};
use crate::diagnostic::Diagnostic;
use crate::params::Transition;

impl Playground {
    pub(super) fn ask_to_switch(&mut self, effect: String, over: Option<Transition>) -> Ticket {
        // Its file may be newer than the watcher's last word.
        match self.instances.get_mut(&effect) {
            None => self.listing.refresh(),
            Some(instance) if !instance.errors.is_empty() && !instance.is_banned => instance.source.refresh(),
            Some(_) => {}
        }
        // No later cue could release what a timeline holds back, since they all wait for this.
        if let Some(instance) = self.instances.get_mut(&effect).filter(|_| !self.wanted.contains(&effect)) {
            instance.held.clear();
        }
        let ticket = Ticket(self.new_id());
        self.switches.push(Switch { effect, over, ticket, is_on_trial: false });
        ticket
    }

    /// Ends one switch that cannot succeed, and says whether there was one. Those before it go on.
    pub(super) fn refuse_a_switch(&mut self) -> bool {
        let is_lost = matches!(self.device, Device::Lost { .. });
        let is_hopeless = |switch: &Switch| match self.instances.get(&switch.effect) {
            None => !self.listing.is_outstanding(),
            Some(instance) => is_lost || instance.readiness() == Readiness::Broken,
        };
        let Some(index) = self.switches.iter().position(is_hopeless) else { return false };
        self.refuse_switch(index);
        true
    }

    fn refuse_switch(&mut self, index: usize) {
        let Switch { effect, ticket, .. } = self.switches.remove(index);
        let reason = self.why_not_running(&effect);
        self.answer_switch(ticket, Err(reason));
    }

    pub(super) fn is_ready(&self, switch: &Switch) -> bool {
        let instance = self.instances.get(&switch.effect);
        instance
            .is_some_and(|instance| instance.readiness() == Readiness::Ready && instance.playable().is_some())
    }

    /// Marks the switches whose effects the next turn tries. A recording has them from here on, since how long they
    /// took to get here depends on the machine.
    pub(super) fn begin_switches(&mut self) {
        for index in 0..self.switches.len() {
            let switch = &self.switches[index];
            if self.is_ready(switch) && !switch.is_on_trial {
                let (over, ease) = switch.over.map(|over| (over.seconds, over.ease)).unzip();
                self.record(Command::Switch { effect: switch.effect.clone(), over, ease });
                self.switches[index].is_on_trial = true;
            }
        }
    }

    pub(super) fn ran(
        &mut self,
        effect: &str,
        version: VersionId,
        fault: Option<Diagnostic>,
        has_picture: bool,
    ) {
        let Some(instance) = self.instances.get_mut(effect) else { return };
        instance.is_being_tried = false;
        let is_running = instance.running.as_ref().is_some_and(|running| running.id == version);
        if is_running && fault.is_some() {
            instance.failed_with = self.store.snapshot(effect).map(|now| now.values.clone());
        }
        let is_confirmed =
            fault.is_none() && instance.declared.as_ref().is_some_and(|(id, _)| *id == version);
        let stays = is_running && instance.ran(fault);
        if is_confirmed {
            self.store.confirm(effect);
        }
        self.has_changes |= !stays;
        while let Some(index) =
            self.switches.iter().position(|switch| switch.is_on_trial && switch.effect == effect)
        {
            match (stays, has_picture) {
                (false, _) => self.switches[index].is_on_trial = false,
                (true, false) => self.refuse_switch(index),
                (true, true) => self.make_switch(index),
            }
        }
    }

    /// The switches that were asked for earlier and are still waiting would undo this one, so they end.
    fn make_switch(&mut self, index: usize) {
        let mut ended: Vec<_> = self.switches.drain(..=index).collect();
        let Switch { effect, over, ticket, .. } = ended.pop().expect("the index is a switch's");
        self.layers.switch(&effect, over);
        self.has_changes = true;
        for overtaken in ended {
            let message =
                format!("a later switch, to `{effect}`, was made before `{}` was ready", overtaken.effect);
            let outcome = if overtaken.effect == effect { Ok(()) } else { Err(Error::Conflict(message)) };
            self.answer_switch(overtaken.ticket, outcome);
        }
        self.answer_switch(ticket, Ok(()));
    }

    fn answer_switch(&mut self, ticket: Ticket, outcome: Result<(), Error>) {
        match self.cues.as_mut().and_then(|cues| cues.switch.take_if(|(own, _)| *own == ticket)) {
            Some((_, origin)) => self.remark(origin, outcome.map(|()| Vec::new())),
            None => self.answers.push((ticket, outcome)),
        }
    }
}
