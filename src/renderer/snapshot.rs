//! A running effect at one moment, to be run again on any thread with no trace in the real one.

use std::sync::Arc;

use super::player::Player;
use super::simulation::Inputs;
use crate::effect::{Phase, Plan, Schedule, World};
use crate::gpu::{Build, Fault, Run, Runner, Supplied};
use crate::playground::{Content, Error, Sample};
use crate::scene::{Feed, STEP};

pub struct Snapshot {
    runner: Runner,
    inputs: Inputs,
    feed: Feed,
    /// Steps since the last reset.
    pub frame: u64,
}

impl Player {
    pub fn snapshot(&mut self) -> Result<Snapshot, Error> {
        self.make_ready()?;
        let simulation = &mut self.simulation;
        let mut runner = simulation.runner.duplicate(simulation.runner.build().clone())?;
        let (inputs, feed, frame) =
            (simulation.inputs.clone(), simulation.scenes.feed.clone(), simulation.frame);
        runner.prepare(&inputs.world(&feed, frame))?;
        Ok(Snapshot { runner, inputs, feed, frame })
    }
}

impl Snapshot {
    pub fn build(&self) -> &Arc<Build> {
        self.runner.build()
    }

    pub fn plan(&self) -> &Plan {
        &self.build().plan
    }

    pub fn sample(&self) -> Sample {
        let images = self.inputs.images.iter().filter_map(|(name, image)| match image {
            Supplied::Image(image) => Some((name.clone(), Content::Image(image.clone()))),
            Supplied::Frame(_) => None,
        });
        Sample { size: self.inputs.size, inputs: images.collect() }
    }

    pub fn schedule(&self) -> &Schedule {
        self.runner.schedule()
    }

    /// Runs a phase of another build of its plan, or only its first `calls`. The snapshot stays as it is.
    pub fn run(&mut self, build: &Arc<Build>, phase: Phase, calls: Option<usize>) -> Result<Runner, Fault> {
        let mut runner = match phase {
            Phase::Step => self.runner.duplicate(build.clone())?,
            Phase::Reset | Phase::Draw => self.runner.fork(build.clone()),
        };
        if phase == Phase::Reset {
            runner.wipe();
        }
        self.run_on(&mut runner, phase, if phase == Phase::Reset { 0 } else { self.frame }, calls)?;
        Ok(runner)
    }

    /// Runs a phase as at an earlier `frame`, but with the present values.
    pub fn run_on(
        &self,
        runner: &mut Runner,
        phase: Phase,
        frame: u64,
        calls: Option<usize>,
    ) -> Result<(), Fault> {
        let time = self.inputs.time - self.frame.saturating_sub(frame) as f64 * STEP;
        let world = World { time, ..self.inputs.world(&self.feed, frame) };
        runner.prepare(&world)?;
        runner.supply(&world, &self.inputs.images)?;
        runner.run(phase, &world, Run { calls, ..Run::default() })?;
        runner.check_loops()
    }
}
