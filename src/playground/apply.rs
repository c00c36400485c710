//! Carries out commands.

use super::{Awaited, Command, Error, Playground, Reply, values};
use crate::params::Transition;
use crate::scene::Gesture;
use crate::texture::Source;

const MAX_ZOOM: f32 = 100.0;

impl Playground {
    /// Carries out a command at the present stamp. One that is refused changes nothing.
    pub fn apply(&mut self, command: Command) -> Result<Reply, Error> {
        let reply = self.perform(command);
        self.reconcile();
        reply
    }

    pub(super) fn perform(&mut self, mut command: Command) -> Result<Reply, Error> {
        values::address(&mut command, self.active(), &self.store, |name| self.instances.contains_key(name));
        let entry = self.prepare_entry(&command);
        let is_change = match command {
            Command::Wait | Command::Reload { .. } | Command::Gesture { .. } => false,
            Command::Hear(_) => self.reacts_to_sound(),
            Command::Key { .. } => self.reads(&Source::Keyboard),
            _ => true,
        };
        let mut gesture = None;
        let mut reply = Reply::Done;
        match command {
            Command::Update { .. }
            | Command::Preset { .. }
            | Command::Restore { .. }
            | Command::Drive { .. } => {
                reply = self.change_values(command)?;
            }
            Command::Switch { effect, over, ease } => {
                reply = Reply::Later(self.ask_to_switch(effect, Transition::requested(over, ease)?));
            }
            Command::Hear(heard) => self.hearing.take(heard),
            Command::Tempo { bpm, beats } => self.set_tempo(bpm, beats)?,
            Command::Tap => self.tap()?,
            Command::Clock(change) => self.clock.change(change)?,
            Command::Step { frames } => {
                self.clock.owe(frames);
                reply = self.answer_after(Awaited::Steps);
            }
            Command::Reset => {
                self.clock.reset();
                self.refuse(Awaited::Steps, "a reset came before the steps were done");
                self.restart_simulations();
            }
            Command::Pointer { client, position, down } => {
                gesture = self.mouse.point(client, position, down).map(|drag| (client, drag));
            }
            Command::Key { code, down } => self.keyboard.set(code, down),
            Command::Zoom { client, by } => {
                gesture = Some((client, Gesture::Zoom { by: by.clamp(MAX_ZOOM.recip(), MAX_ZOOM) }));
            }
            Command::Gesture { client, phase } => self.mark_gesture(client, phase),
            Command::Resize { size } => self.resize(size)?,
            Command::Save { effect, main, files, lifted } => self.save(effect, main, files, lifted)?,
            Command::Reload { paths } => {
                self.reload(&paths);
                reply = self.answer_after(Awaited::Loads);
            }
            Command::Configure { params, loop_budget } => self.configure(params, loop_budget)?,
            Command::Loading { effect, input, done } => self.hold(&effect, input, done),
            Command::Wait => {}
        }
        self.has_changes |= is_change;
        if let Some(entry) = entry {
            self.record(entry);
        }
        if let Some((client, gesture)) = gesture {
            self.follow_gesture(client, gesture);
        }
        Ok(reply)
    }

    /// Plays the cues that are due, works out what must load, and answers what no longer has to wait.
    pub(super) fn reconcile(&mut self) {
        self.play_cues();
        self.follow_wanted();
        while self.refuse_a_switch() || self.is_cue_ready() {
            self.play_cues();
            self.follow_wanted();
        }
        self.follow_track();
        self.has_changes |=
            self.has_trials() && !self.instances.values().any(|instance| instance.is_being_tried);
        self.follow_recording();
        self.answer_awaited();
    }

    pub(super) fn restart_simulations(&mut self) {
        self.resets += 1;
        self.keyboard.restart();
        self.store.finish_transitions();
        self.layers.advance(f64::INFINITY);
    }
}
