//! One version of an effect on the GPU: it follows its inputs, resets, steps and draws when it is told to.

use std::sync::Arc;

use indexmap::IndexMap;

use super::scenes::Scenes;
use crate::effect::{Mouse, Phase, Plan, World};
use crate::gpu::{Build, Fault, Frame, Images, Lasting, Offset, Run, Runner, StepResult};
use crate::params::Value;
use crate::scene::{Feed, MESH_PARAMETER, Model, Moment};

/// All that it is given.
#[derive(Clone)]
pub struct Inputs {
    pub values: Value,
    pub images: Images,
    pub mesh: Option<Arc<Model>>,
    pub size: [u32; 2],
    pub time: f64,
    pub mouse: Mouse,
    pub wants_alpha: bool,
}

impl Inputs {
    /// Whether they differ in more than the time and the mouse.
    pub fn differ_from(&self, other: &Self) -> bool {
        !self.values.same(&other.values)
            || self.size != other.size
            || self.wants_alpha != other.wants_alpha
            || self.images != other.images
            || self.mesh_address() != other.mesh_address()
    }

    fn mesh_address(&self) -> Option<*const Model> {
        self.mesh.as_ref().map(Arc::as_ptr)
    }

    fn moment(&self) -> Moment<'_> {
        let Mouse { pointer, drag, .. } = self.mouse;
        let pressed_at = drag.filter(|_| pointer.down).map(|[start, _]| start);
        Moment { pointer, pressed_at, mesh: self.mesh.as_ref(), ..Moment::new(&self.values, self.size) }
    }

    pub fn world<'a>(&'a self, feed: &'a Feed, frame: u64) -> World<'a> {
        let Self { size, time, mouse, wants_alpha, .. } = *self;
        World { values: &self.values, feed, size, time, frame, mouse, wants_alpha }
    }
}

pub struct Simulation {
    pub runner: Runner,
    pub scenes: Scenes,
    pub inputs: Inputs,
    /// Where its picture samples each pixel. Steps know nothing of it.
    pub offset: Option<Offset>,
    /// Steps since the last reset.
    pub frame: u64,
    /// Grows with every change but those of the time and the mouse.
    pub revision: u64,
    /// Each pass's milliseconds in the last timed run of each phase.
    pub times: [IndexMap<String, f64>; 3],
    reset: Reset,
    /// Whether the GPU has the latest lists, images and scenes' buffers.
    is_supplied: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Reset {
    Done,
    Due,
    /// Done between two steps, with values that depend on the frame rate. The next step does it again.
    Provisional,
}

/// What a simulation was before a trial.
pub struct Before {
    runner: Runner,
    inputs: Inputs,
    frame: u64,
    reset: Reset,
}

impl Simulation {
    pub fn new(build: Arc<Build>, inputs: Inputs) -> Self {
        let mut scenes = Scenes::default();
        scenes.follow(&build.plan);
        let (runner, times) = (Runner::new(build), Default::default());
        Self {
            runner,
            scenes,
            inputs,
            offset: None,
            frame: 0,
            revision: 0,
            times,
            reset: Reset::Due,
            is_supplied: false,
        }
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.runner.build().plan
    }

    /// Swaps the code under the running simulation. Until `keep` or `go_back`, nothing that lasts is lost.
    pub fn change_code(&mut self, build: Arc<Build>) -> Before {
        self.scenes.begin_trial();
        let runner = self.runner.fork(build.clone());
        let runner = std::mem::replace(&mut self.runner, runner);
        let before = Before { runner, inputs: self.inputs.clone(), frame: self.frame, reset: self.reset };
        if self.scenes.follow(&build.plan) {
            self.reset = Reset::Due;
        }
        let remains = |name: &String| build.plan.passes.iter().any(|pass| pass.name == *name);
        self.times.iter_mut().for_each(|times| times.retain(|name, _| remains(name)));
        self.touch();
        before
    }

    pub fn keep(&mut self) {
        self.scenes.end_trial(None);
    }

    pub fn go_back(&mut self, before: Before) {
        self.scenes.end_trial(Some(&before.runner.build().plan));
        Before { runner: self.runner, inputs: self.inputs, frame: self.frame, reset: self.reset } = before;
        // The other version shared this memory, and may have filled it in its own way.
        self.shed();
    }

    /// Frees all that can be made again.
    pub fn shed(&mut self) {
        self.runner.shed();
        self.touch();
    }

    pub fn restart(&mut self) {
        self.reset = Reset::Due;
    }

    /// Drops state that a failure has left in doubt.
    pub fn discard(&mut self) {
        self.runner.wipe();
        self.scenes.restart();
        self.restart();
    }

    fn touch(&mut self) {
        self.revision += 1;
        self.is_supplied = false;
    }

    pub fn set_images(&mut self, images: Images) {
        if self.inputs.images != images {
            self.inputs.images = images;
            self.touch();
        }
    }

    /// Takes new inputs, and runs the reset if one is due.
    pub fn follow(&mut self, inputs: Inputs, is_between_steps: bool) -> Result<(), Fault> {
        // A mesh changes when it arrives, which is later than its name does.
        let differs = |path: &String| match &inputs.mesh {
            Some(_) if path == MESH_PARAMETER => inputs.mesh_address() != self.inputs.mesh_address(),
            _ => inputs.values.at(path.split('.')) != self.inputs.values.at(path.split('.')),
        };
        if self.plan().reset_on.iter().any(differs) || (self.reset == Reset::Provisional && !is_between_steps)
        {
            self.restart();
        }
        self.resize(inputs.size)?;
        if inputs.differ_from(&self.inputs) {
            self.touch();
        }
        self.inputs = inputs;
        if self.scenes.update(self.inputs.moment(), is_between_steps) {
            self.touch();
        }
        // What does not last is only needed by a draw.
        if self.plan().resources.iter().any(|resource| resource.lasting) {
            self.prepare(self.frame)?;
        }
        if self.reset == Reset::Due {
            self.run_reset()?;
            self.reset = if is_between_steps { Reset::Provisional } else { Reset::Done };
        }
        Ok(())
    }

    /// What has grown is filled by the reset passes, and all else carries on.
    /// It comes before any other change, so that one which needs a reset still gets it.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<(), Fault> {
        if self.inputs.size == size || self.reset == Reset::Due {
            return Ok(());
        }
        self.inputs.size = size;
        self.scenes.update(self.inputs.moment(), true);
        self.touch();
        let before = self.runner.fork(self.runner.build().clone());
        self.prepare(self.frame)?;
        if self.reset == Reset::Due {
            self.runner.wipe();
            self.run(Phase::Reset, self.inputs.time, 0, Run::default())?;
            self.runner.inherit(before)?;
            self.reset = Reset::Done;
        }
        Ok(())
    }

    fn run_reset(&mut self) -> Result<(), Fault> {
        self.frame = 0;
        self.scenes.restart();
        self.scenes.update(self.inputs.moment(), false);
        self.runner.wipe();
        self.touch();
        self.run(Phase::Reset, self.inputs.time, 0, Run::default())?;
        if self.plan().step_first {
            self.run(Phase::Step, self.inputs.time, 0, Run::default())?;
        }
        self.runner.check_loops()
    }

    /// One step, which began at the time `from`. If a loop in it is cut short, the GPU's state stays as it was.
    pub fn step(&mut self, from: f64, timed: bool) -> Result<(), Fault> {
        let revision = self.scenes.feed.revision();
        for (_, scene) in &mut self.scenes.running {
            let read = match scene.reads().and_then(|name| self.runner.computed_buffer(name)) {
                Some(slot) => self.runner.read_buffer(slot)?.wait(<[u8]>::to_vec)?,
                None => Vec::new(),
            };
            scene.step(self.inputs.moment(), &read, &mut self.scenes.feed);
        }
        if self.scenes.feed.revision() != revision {
            self.touch();
        }
        if self.plan().has_steps() {
            self.revision += 1;
            self.run_step(from, StepResult::Kept, timed)?;
        }
        self.frame += 1;
        Ok(())
    }

    /// Finds out whether the step passes work, and leaves no trace.
    pub fn rehearse(&mut self) -> Result<(), Fault> {
        if self.plan().has_steps() {
            self.run_step(self.inputs.time, StepResult::Undone, false)
        } else {
            Ok(())
        }
    }

    fn run_step(&mut self, from: f64, result: StepResult, timed: bool) -> Result<(), Fault> {
        let (time, frame) =
            if self.plan().step_first { (self.inputs.time, self.frame + 1) } else { (from, self.frame) };
        self.supply(frame)?;
        let world = World { time, ..self.inputs.world(&self.scenes.feed, frame) };
        let times = self.runner.step(&world, result, timed)?;
        self.note_times(Phase::Step, &times);
        Ok(())
    }

    /// Submits the draw passes, and fails if a loop in them was cut short.
    pub fn draw(&mut self, how: Run) -> Result<Vec<f64>, Fault> {
        let times = self.run(Phase::Draw, self.inputs.time, self.frame, how)?;
        self.runner.check_loops().map(|()| times)
    }

    /// Draws, and gives a copy of the picture, in the memory of `earlier` where that fits.
    pub fn picture(&mut self, earlier: Option<&Frame>, timed: bool) -> Result<Frame, Fault> {
        self.draw(Run { calls: None, timed, offset: self.offset })?;
        self.runner.frame(earlier)
    }

    fn run(&mut self, phase: Phase, time: f64, frame: u64, how: Run) -> Result<Vec<f64>, Fault> {
        self.supply(frame)?;
        let times =
            self.runner.run(phase, &World { time, ..self.inputs.world(&self.scenes.feed, frame) }, how)?;
        self.note_times(phase, &times);
        Ok(times)
    }

    /// Sizes the GPU's memory, if a number that decides that has changed. New lasting memory makes a reset due.
    fn prepare(&mut self, frame: u64) -> Result<(), Fault> {
        let world = self.inputs.world(&self.scenes.feed, frame);
        if !self.runner.holds_for(&world) {
            self.is_supplied = false;
            if self.runner.prepare(&world)? == Lasting::Replaced {
                self.restart();
            }
        }
        Ok(())
    }

    /// Sizes and fills it, as far as anything has changed.
    pub fn supply(&mut self, frame: u64) -> Result<(), Fault> {
        self.prepare(frame)?;
        if !self.is_supplied {
            self.runner.supply(&self.inputs.world(&self.scenes.feed, frame), &self.inputs.images)?;
            self.is_supplied = true;
        }
        Ok(())
    }

    fn note_times(&mut self, phase: Phase, times: &[f64]) {
        if !times.is_empty() {
            let mut totals = IndexMap::new();
            for (call, ms) in self.runner.schedule().phase(phase).calls.iter().zip(times) {
                *totals.entry(self.plan().passes[call.pass].name.clone()).or_default() += ms;
            }
            self.times[phase as usize] = totals;
        }
    }
}
