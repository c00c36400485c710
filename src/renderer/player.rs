//! One effect's simulation and last good picture, and what is done when either fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::simulation::{Inputs, Simulation};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::effect::Mouse;
use crate::gpu::{Fault, Frame, Gpu, Images, Offset, Run};
use crate::playground::{Error, Outcome, Pace, Playing, Turn, VersionId};

pub struct Player {
    pub(super) effect: String,
    pub(super) simulation: Simulation,
    version: VersionId,
    /// The playground's counts, as of the last turn.
    steps: u64,
    resets: u64,
    picture: Option<Frame>,
    /// What the last try at a picture saw, and what the targets show.
    pictured: Option<Seen>,
    in_targets: Option<Seen>,
    failure: Option<Failure>,
    /// The last that the playground heard of it.
    reported: Option<(VersionId, Option<Diagnostic>)>,
    /// The same, of its scenes.
    reported_by_scenes: Diagnostics,
    is_idle: bool,
}

/// All that a draw depends on, as far as the effect reads it.
#[derive(Clone, Copy, PartialEq)]
struct Seen {
    revision: u64,
    clock: Option<(f64, u64)>,
    mouse: Option<Mouse>,
    offset: Option<Offset>,
}

struct Failure {
    diagnostic: Diagnostic,
    task: Task,
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    /// After a failure here the effect is left alone until its inputs change.
    Follow,
    /// An endless loop in these may end with time, so they are tried again.
    Step,
    Draw,
}

impl Player {
    pub(super) fn new(playing: &Playing, turn: &Turn, inputs: Inputs) -> Self {
        Self {
            effect: playing.effect.clone(),
            simulation: Simulation::new(playing.build.clone(), inputs),
            version: playing.version,
            steps: playing.steps,
            resets: turn.resets,
            picture: None,
            pictured: None,
            in_targets: None,
            failure: None,
            reported: None,
            reported_by_scenes: Vec::new(),
            is_idle: false,
        }
    }

    /// Gives what the playground must hear of it. The only error is a lost GPU.
    pub(super) fn play(
        &mut self,
        playing: &Playing,
        turn: &Turn,
        inputs: Inputs,
        timed: bool,
    ) -> Result<Option<Outcome>, Fault> {
        let step =
            if let (Pace::Step { from }, true) = (turn.pace, playing.is_shown) { Some(from) } else { None };
        let passed = playing.steps.saturating_sub(std::mem::replace(&mut self.steps, playing.steps));
        self.simulation.frame += passed.saturating_sub(step.is_some().into());
        self.is_idle = false;
        if std::mem::replace(&mut self.resets, turn.resets) != turn.resets {
            self.simulation.restart();
            self.failure = None;
        }
        if playing.version != self.version {
            self.attempt(Task::Follow, |simulation| simulation.resize(inputs.size))?;
            if playing.is_on_trial {
                return self.try_version(playing, inputs, timed).map(Some);
            }
            self.simulation.change_code(playing.build.clone());
            self.simulation.keep();
            self.version = playing.version;
            self.failure = None;
        }
        if inputs.differ_from(&self.simulation.inputs) {
            self.failure.take_if(|failure| failure.task != Task::Draw);
        }
        self.attempt(Task::Follow, |simulation| simulation.follow(inputs, turn.pace == Pace::Between))?;
        if let Some(from) = step {
            self.attempt(Task::Step, |simulation| simulation.step(from, timed))?;
        }
        if playing.is_on_trial {
            if self.picture.is_none() {
                self.attempt(Task::Follow, Simulation::rehearse)?;
            }
            self.draw_picture(timed)?;
            self.reported = None;
        }
        Ok(self.report())
    }

    /// Runs a new version as far as a picture. If that fails, the old one is back with all of its state.
    fn try_version(&mut self, playing: &Playing, inputs: Inputs, timed: bool) -> Result<Outcome, Fault> {
        let before = self.simulation.change_code(playing.build.clone());
        let earlier = self.picture.as_ref();
        let tried = contained(&mut self.simulation, |simulation| {
            simulation.follow(inputs, false)?;
            simulation.rehearse()?;
            simulation.picture(earlier, timed)
        });
        let fault = match tried {
            Ok(picture) => {
                self.simulation.keep();
                self.version = playing.version;
                self.picture = Some(picture);
                self.failure = None;
                self.pictured = Some(self.seen());
                self.in_targets = self.pictured;
                self.reported = Some((self.version, None));
                None
            }
            Err(fault) => {
                let diagnostic = self.diagnose(fault)?;
                self.simulation.go_back(before);
                // The old version is to be heard of again, since the playground now thinks of it as untried.
                self.reported = None;
                Some(diagnostic)
            }
        };
        let has_picture = self.picture.is_some();
        Ok(Outcome::Ran { effect: self.effect.clone(), version: playing.version, fault, has_picture })
    }

    /// Draws if anything has changed. `images` has the latest pictures of the effects inside it.
    pub(super) fn update_picture(
        &mut self,
        images: Option<Images>,
        offset: Option<Offset>,
        timed: bool,
    ) -> Result<Option<Outcome>, Fault> {
        self.simulation.offset = offset;
        if let Some(images) = images {
            self.simulation.set_images(images);
        }
        self.draw_picture(timed)?;
        Ok(self.report())
    }

    fn draw_picture(&mut self, timed: bool) -> Result<(), Fault> {
        let seen = Some(self.seen());
        if self.is_stuck() || std::mem::replace(&mut self.pictured, seen) == seen {
            return Ok(());
        }
        let earlier = self.picture.clone();
        let drawn = self.attempt(Task::Draw, |simulation| simulation.picture(earlier.as_ref(), timed))?;
        self.in_targets = seen.filter(|_| drawn.is_some());
        self.picture = drawn.or(earlier);
        Ok(())
    }

    /// Does a task unless the effect is stuck, and notes how it went.
    fn attempt<T>(
        &mut self,
        task: Task,
        work: impl FnOnce(&mut Simulation) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        if self.is_stuck() {
            return Ok(None);
        }
        let fault = match contained(&mut self.simulation, work) {
            Ok(value) => {
                self.failure.take_if(|failure| failure.task == task);
                return Ok(Some(value));
            }
            Err(fault) => fault,
        };
        let task = if matches!(fault, Fault::Endless(_)) { task } else { Task::Follow };
        // It may have been an allocation that failed, and that memory is no use.
        if matches!(fault, Fault::Refused(_)) {
            self.simulation.discard();
        }
        self.failure = Some(Failure { diagnostic: self.diagnose(fault)?, task });
        Ok(None)
    }

    fn diagnose(&self, fault: Fault) -> Result<Diagnostic, Fault> {
        match fault {
            Fault::Lost => Err(fault),
            Fault::Endless(diagnostic) | Fault::Unfit(diagnostic) => Ok(diagnostic),
            Fault::Refused(reason) => {
                Ok(self.simulation.plan().location.error(format!("the GPU cannot run this effect: {reason}")))
            }
        }
    }

    /// Says nothing until the version has failed, or has drawn all that it has been given.
    fn report(&mut self) -> Option<Outcome> {
        let fault = self.failure.as_ref().map(|failure| failure.diagnostic.clone());
        let state = Some((self.version, fault.clone()));
        if (fault.is_none() && self.pictured != Some(self.seen())) || self.reported == state {
            return None;
        }
        self.reported = state;
        Some(Outcome::Ran {
            effect: self.effect.clone(),
            version: self.version,
            fault,
            has_picture: self.picture.is_some()
                && self.failure.as_ref().is_none_or(|failure| failure.task == Task::Step),
        })
    }

    /// What its scenes have to say, if that has changed.
    pub(super) fn report_scenes(&mut self) -> Option<Outcome> {
        let diagnostics =
            Some(self.simulation.scenes.diagnostics()).filter(|now| *now != self.reported_by_scenes)?;
        self.reported_by_scenes.clone_from(&diagnostics);
        Some(Outcome::Noted { effect: self.effect.clone(), diagnostics })
    }

    /// Frees what a draw can make again. Gives the bytes that it still holds, unless it was idle already.
    pub(super) fn go_idle(&mut self) -> Option<u64> {
        (!std::mem::replace(&mut self.is_idle, true)).then(|| {
            self.simulation.shed();
            self.simulation.runner.bytes() + self.picture.as_ref().map_or(0, Frame::bytes)
        })
    }

    fn seen(&self) -> Seen {
        let Simulation { revision, frame, inputs, offset, .. } = &self.simulation;
        let plan = self.simulation.plan();
        Seen {
            revision: *revision,
            clock: plan.reads_time().then_some((inputs.time, *frame)),
            mouse: plan.reads_mouse().then_some(inputs.mouse),
            offset: *offset,
        }
    }

    pub(super) fn is_on(&self, gpu: &Arc<Gpu>) -> bool {
        Arc::ptr_eq(&self.simulation.runner.build().gpu, gpu)
    }

    fn is_stuck(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.task == Task::Follow)
    }

    pub(super) fn simulates(&self) -> bool {
        !self.is_stuck() && (self.simulation.plan().has_steps() || self.simulation.scenes.are_moving())
    }

    pub(super) fn animates(&self) -> bool {
        self.simulates() || (!self.is_stuck() && self.simulation.plan().reads_time())
    }

    pub(super) fn forget_picture(&mut self) {
        self.pictured = None;
    }

    /// The last good one.
    pub fn picture(&self) -> Option<&Frame> {
        self.picture.as_ref()
    }

    /// Makes its resources fit to be looked at, or says why they cannot be.
    pub(super) fn make_ready(&mut self) -> Result<(), Error> {
        match &self.failure {
            Some(Failure { diagnostic, task: Task::Follow }) => {
                Err(Error::Broken(vec![Diagnostic { effect: self.effect.clone(), ..diagnostic.clone() }]))
            }
            _ => Ok(self.simulation.supply(self.simulation.frame)?),
        }
    }

    pub(super) fn are_targets_current(&self) -> bool {
        self.in_targets == Some(self.seen())
    }

    /// Draws for a look inside. The picture stays as it is.
    pub(super) fn draw(&mut self, how: Run) -> Result<Vec<f64>, Fault> {
        self.in_targets = None;
        let times = contained(&mut self.simulation, |simulation| simulation.draw(how))?;
        self.in_targets = how.calls.is_none().then(|| self.seen());
        Ok(times)
    }
}

/// Physics libraries panic on values that they cannot cope with.
fn contained<T>(
    simulation: &mut Simulation,
    work: impl FnOnce(&mut Simulation) -> Result<T, Fault>,
) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(|| work(simulation))).unwrap_or_else(|_| {
        simulation.discard();
        let message = "the simulation failed with these values, and starts again when they change";
        Err(Fault::Unfit(simulation.plan().location.error(message)))
    })
}
