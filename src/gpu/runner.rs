//! Runs the phases of one effect, and keeps its memory from one build to the next.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::bindings::Bindings;
use super::device::{Fault, Gpu};
use super::encode::Encoder;
use super::frame::Frame;
use super::programs::Build;
use super::readback::{Pixels, Readback};
use super::storage::{Images, Memory, Stored};
use super::timer::Timer;
use crate::effect::{PICTURE, Phase, Schedule, Shape, Slot, World};

/// Phases submitted and not yet done: enough to keep the GPU busy, too few to form a backlog.
const IN_FLIGHT: usize = 4;

/// Calls to a submission, so that the GPU works on the start of a long phase while the rest is recorded.
const BATCH: usize = 96;

pub struct Runner {
    build: Arc<Build>,
    schedule: Option<Schedule>,
    stored: Vec<Stored>,
    bindings: Bindings,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

/// How to run a phase.
#[derive(Clone, Copy, Default)]
pub struct Run {
    /// Stop after this many calls.
    pub calls: Option<usize>,
    pub timed: bool,
}

impl Runner {
    pub fn new(build: Arc<Build>) -> Self {
        Self {
            build,
            schedule: None,
            stored: Vec::new(),
            bindings: Bindings::default(),
            in_flight: VecDeque::new(),
        }
    }

    /// Changes to another build on the same GPU. The next `prepare` keeps the memory that still fits.
    pub fn replace(&mut self, build: Arc<Build>) {
        self.bindings = Bindings::default();
        self.build = build;
        self.schedule = None;
    }

    pub fn build(&self) -> &Arc<Build> {
        &self.build
    }

    fn gpu(&self) -> &Arc<Gpu> {
        &self.build.gpu
    }

    pub fn schedule(&self) -> &Schedule {
        self.schedule.as_ref().expect("`prepare` comes first")
    }

    /// Follows the world with sizes and uploads. Tells whether something lasting is new, and so wants a reset.
    pub fn prepare(&mut self, world: &World, images: &Images) -> Result<bool, Fault> {
        let Build { plan, gpu, .. } = &*self.build.clone();
        let mut wants_reset = false;
        if !self.schedule.as_ref().is_some_and(|schedule| schedule.holds_for(plan, world)) {
            let schedule =
                plan.reschedule(self.schedule.as_ref(), world, gpu.max_buffer()).map_err(Fault::Unfit)?;
            if !schedule.slots.iter().eq(self.stored.iter().map(|stored| &stored.slot)) {
                wants_reset = self.rehouse(&schedule.slots);
            }
            self.schedule = Some(schedule);
        }
        for stored in &mut self.stored {
            if stored.supply(gpu, plan, world, images)? {
                self.bindings.forget();
            }
        }
        Ok(wants_reset)
    }

    fn rehouse(&mut self, slots: &[Slot]) -> bool {
        let mut old = std::mem::take(&mut self.stored);
        let mut wants_reset = false;
        for slot in slots {
            let matches =
                |stored: &mut Stored| Slot { resource: slot.resource, ..stored.slot.clone() } == *slot;
            let kept = old.extract_if(.., matches).next();
            wants_reset |= slot.lasting && kept.is_none();
            let mut stored = kept.unwrap_or_else(|| Stored::new(slot.clone()));
            stored.slot.resource = slot.resource;
            self.stored.push(stored);
        }
        self.bindings.forget();
        wants_reset
    }

    /// Zeroes all that passes can write.
    pub fn wipe(&mut self) {
        for stored in self.stored.iter_mut().filter(|stored| stored.slot.shape != Shape::Supplied) {
            *stored = Stored::new(stored.slot.clone());
        }
        self.bindings.forget();
    }

    /// Submits a phase. If it is timed, waits for it and gives each call's milliseconds.
    pub fn run(&mut self, phase: Phase, world: &World, how: Run) -> Result<Vec<f64>, Fault> {
        let (gpu, all) =
            (&self.build.gpu, self.schedule.as_ref().expect("`prepare` comes first").phase(phase));
        let calls = &all.calls[..how.calls.unwrap_or(usize::MAX).min(all.calls.len())];
        if calls.is_empty() {
            // Uploads keep their memory until a submission is done, so steps with no passes must submit too.
            let uploads = gpu.submit("uploads", |_| ())?;
            return self.keep_pace(Some(uploads)).map(|()| Vec::new());
        }
        let timer = how.timed.then(|| Timer::new(gpu, calls.len())).flatten();
        let by_the_wall = how.timed && timer.is_none();
        gpu.checked(|| self.bindings.set_uniforms(gpu, &self.build.plan.pack(&all.uniforms, world)))?;
        let (stored, bindings) = (&mut self.stored, &mut self.bindings);
        let mut encoder = Encoder { build: &self.build, stored, bindings, timer: timer.as_ref(), passes: 0 };
        let (mut last, mut times) = (None, Vec::new());
        if by_the_wall {
            gpu.wait(None)?;
        }
        for batch in calls.chunks(if by_the_wall { 1 } else { BATCH }) {
            let start = Instant::now();
            last = Some(gpu.submit("passes", |commands| encoder.encode(commands, batch))?);
            if by_the_wall {
                gpu.wait(last.take())?;
                times.push(1e3 * start.elapsed().as_secs_f64());
            }
        }
        self.keep_pace(last)?;
        timer.map_or(Ok(times), |timer| timer.read(self.gpu()))
    }

    fn keep_pace(&mut self, submitted: Option<wgpu::SubmissionIndex>) -> Result<(), Fault> {
        self.in_flight.extend(submitted);
        if self.in_flight.len() > IN_FLIGHT {
            self.build.gpu.wait(self.in_flight.pop_front())?;
        }
        Ok(())
    }

    /// Waits for all that was submitted.
    pub fn wait(&mut self) -> Result<(), Fault> {
        let last = self.in_flight.drain(..).next_back();
        last.map_or(Ok(()), |last| self.gpu().wait(Some(last)))
    }

    /// Fails if a loop was cut short since the last check. Waits only where there are guarded loops.
    pub fn check_loops(&self) -> Result<(), Fault> {
        self.bindings.check_guard(&self.build)
    }

    fn texture(&mut self, slot: usize) -> Result<wgpu::Texture, Fault> {
        match self.build.gpu.checked(|| self.stored[slot].contents(&self.build.gpu))? {
            Memory::Texture(view) => Ok(view.texture().clone()),
            Memory::Buffer(_) => unreachable!("the caller picks a target's slot"),
        }
    }

    /// Waits for the picture, and gives a copy of it.
    pub fn frame(&mut self, earlier: Option<&Frame>) -> Result<Frame, Fault> {
        let picture = self.texture(self.schedule().slot(PICTURE).expect("every effect has a picture"))?;
        let (frame, copied) = Frame::copy(self.gpu(), &picture, earlier)?;
        self.in_flight.push_back(copied);
        self.wait().map(|()| frame)
    }

    pub fn read_target(&mut self, slot: usize, at: Option<[f32; 2]>) -> Result<Pixels, Fault> {
        let texture = self.texture(slot)?;
        Pixels::start(self.gpu(), &texture, at)
    }

    pub fn buffer_bytes(&self, slot: usize) -> u64 {
        self.stored[slot].filled()
    }

    pub fn read_buffer(&mut self, slot: usize) -> Result<Readback, Fault> {
        match self.build.gpu.checked(|| self.stored[slot].contents(&self.build.gpu))? {
            Memory::Buffer(buffer) => Readback::of_buffer(self.gpu(), &buffer, self.buffer_bytes(slot)),
            Memory::Texture(_) => unreachable!("the caller picks a buffer's slot"),
        }
    }
}
