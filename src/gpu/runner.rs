//! Runs the phases of one effect, and keeps its memory from one build to the next.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use index_vec::IndexVec;

use super::bindings::Bindings;
use super::build::Build;
use super::carry::{Resize, copy};
use super::device::{Gpu, SLOW};
use super::encode::{Encoder, Offset};
use super::fault::Fault;
use super::frame::Frame;
use super::readback::{Pixels, Readback};
use super::storage::{Images, Memory, Stored};
use super::tiles::{FoundQuick, Grid};
use super::timer::Timer;
use crate::effect::{Argument, Call, PICTURE, Phase, ResourceKind, Schedule, Shape, Slot, SlotId, World};

/// Phases submitted and not yet done: enough to keep the GPU busy, too few to form a backlog.
const IN_FLIGHT: usize = 4;

pub struct Runner {
    build: Arc<Build>,
    schedule: Option<Schedule>,
    /// The picture's size in that schedule.
    size: [u32; 2],
    stored: IndexVec<SlotId, Stored>,
    /// By slot: where a step that may have to be undone keeps what it overwrites.
    spares: HashMap<SlotId, Stored>,
    bindings: Bindings,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    /// By phase. One that was not runs in tiles.
    found_quick: [Option<FoundQuick>; 3],
}

/// How to run a phase.
#[derive(Clone, Copy, Default)]
pub struct Run {
    /// Stop after this many calls.
    pub calls: Option<usize>,
    pub timed: bool,
    pub offset: Option<Offset>,
}

/// What became of the memory that lasts from step to step.
#[derive(Clone, Copy, PartialEq)]
pub enum Lasting {
    Kept,
    /// Some of it is new, and holds zeros.
    Replaced,
}

/// What becomes of a step that works. One that is cut short is always undone.
#[derive(Clone, Copy, PartialEq)]
pub enum StepResult {
    Kept,
    Undone,
}

impl Runner {
    pub fn new(build: Arc<Build>) -> Self {
        Self {
            build,
            schedule: None,
            size: [1, 1],
            stored: IndexVec::new(),
            spares: HashMap::new(),
            bindings: Bindings::default(),
            in_flight: VecDeque::new(),
            found_quick: [None; 3],
        }
    }

    /// A runner of another build on the same GPU. Its first `prepare` shares the memory that still fits.
    pub fn fork(&self, build: Arc<Build>) -> Self {
        let found_quick =
            if build.differs_only_in_numbers(&self.build) { self.found_quick } else { [None; 3] };
        Self { size: self.size, stored: self.stored.clone(), found_quick, ..Self::new(build) }
    }

    /// A `fork` with its own copy of all that lasts, so that neither sees what the other then does.
    pub fn duplicate(&mut self, build: Arc<Build>) -> Result<Self, Fault> {
        let (mut twin, gpu) = (self.fork(build), &self.build.gpu);
        let is_image =
            |slot: &Slot| matches!(self.build.plan.resources[slot.resource].kind, ResourceKind::Image { .. });
        twin.free(|slot| !is_image(slot));
        gpu.submit("duplicate", |encoder| {
            for (own, other) in
                self.stored.iter_mut().zip(&mut twin.stored).filter(|(own, _)| own.slot.lasting)
            {
                copy(encoder, &own.contents(gpu), &other.contents(gpu));
            }
        })?;
        Ok(twin)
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

    /// The slot of the buffer of this name, if it has one whose length the manifest gives.
    pub fn computed_buffer(&self, name: &str) -> Option<SlotId> {
        self.stored
            .position(|Stored { slot, .. }| slot.name == name && matches!(slot.shape, Shape::Buffer { .. }))
    }

    /// Whether the sizes and calls of the last `prepare` are still right.
    pub fn holds_for(&self, world: &World) -> bool {
        self.schedule.as_ref().is_some_and(|schedule| schedule.holds_for(&self.build.plan, world))
    }

    /// Follows the world with sizes and calls.
    pub fn prepare(&mut self, world: &World) -> Result<Lasting, Fault> {
        let Build { plan, gpu, .. } = &*self.build.clone();
        let mut lasting = Lasting::Kept;
        if !self.holds_for(world) {
            let schedule =
                plan.reschedule(self.schedule.as_ref(), world, gpu.max_buffer()).map_err(Fault::Unfit)?;
            if !schedule.slots.iter().eq(self.stored.iter().map(|stored| &stored.slot)) {
                lasting = self.rehouse(&schedule.slots.raw);
            }
            self.schedule = Some(schedule);
            self.size = world.size;
        }
        Ok(lasting)
    }

    /// Uploads the lists, scenes' buffers and images that have changed.
    pub fn supply(&mut self, world: &World, images: &Images) -> Result<(), Fault> {
        for stored in &mut self.stored {
            if stored.supply(&self.build.gpu, &self.build.plan, world, images)? {
                self.bindings.forget();
            }
        }
        Ok(())
    }

    fn rehouse(&mut self, slots: &[Slot]) -> Lasting {
        let mut old = std::mem::take(&mut self.stored.raw);
        let mut lasting = Lasting::Kept;
        for slot in slots {
            let matches =
                |stored: &mut Stored| Slot { resource: slot.resource, ..stored.slot.clone() } == *slot;
            let kept = old.extract_if(.., matches).next();
            if slot.lasting && kept.is_none() {
                lasting = Lasting::Replaced;
            }
            let mut stored = kept.unwrap_or_else(|| Stored::new(slot.clone()));
            stored.slot.resource = slot.resource;
            self.stored.push(stored);
        }
        self.spares.clear();
        self.bindings.forget();
        lasting
    }

    /// Zeroes all that passes can write.
    pub fn wipe(&mut self) {
        self.free(|slot| slot.shape != Shape::Supplied);
    }

    /// Frees all that does not last. A `supply` must come before the next run.
    pub fn shed(&mut self) {
        self.free(|slot| !slot.lasting);
        self.spares.clear();
    }

    fn free(&mut self, is_meant: impl Fn(&Slot) -> bool) {
        for stored in self.stored.iter_mut().filter(|stored| is_meant(&stored.slot)) {
            *stored = Stored::new(stored.slot.clone());
        }
        self.bindings.forget();
    }

    pub fn bytes(&self) -> u64 {
        self.stored.iter().map(Stored::bytes).sum()
    }

    /// Takes over what lasts from the runner that this was before a resize.
    pub fn inherit(&mut self, mut before: Self) -> Result<(), Fault> {
        let gpu = &self.build.gpu;
        let resize = Resize { from: before.size, to: self.size, is_anchored: self.build.plan.step_first };
        self.bindings.forget();
        let submitted = gpu.submit("resize", |encoder| {
            for stored in self.stored.iter_mut().filter(|stored| stored.slot.lasting) {
                match before.stored.iter_mut().find(|old| old.slot.name == stored.slot.name) {
                    Some(old) if old.slot.shape == stored.slot.shape => *stored = old.clone(),
                    Some(old) => resize.carry(gpu, encoder, &old.contents(gpu), &stored.contents(gpu)),
                    None => {}
                }
            }
        });
        submitted.map(drop)
    }

    /// Runs the step passes. Where a loop in them could be cut short, waits to see that none was.
    pub fn step(&mut self, world: &World, result: StepResult, timed: bool) -> Result<Vec<f64>, Fault> {
        let (how, calls) = (Run { timed, ..Run::default() }, &self.schedule().phase(Phase::Step).calls);
        let is_guarded =
            |call: &Call| call.groups.iter().flatten().any(|argument| *argument == Argument::Guard);
        let is_guarded = calls.iter().any(is_guarded);
        if result == StepResult::Kept && !is_guarded {
            return self.run(Phase::Step, world, how);
        }
        let fronts: HashMap<_, _> =
            calls.iter().flat_map(|call| &call.writes).map(|&slot| (slot, self.stored[slot].front)).collect();
        self.copy_spares(&fronts, copy)?;
        let ran = self.run(Phase::Step, world, how).and_then(|times| self.check_loops().map(|()| times));
        if result == StepResult::Undone || ran.is_err() {
            fronts.iter().for_each(|(&slot, &front)| self.stored[slot].front = front);
            self.copy_spares(&fronts, |encoder, contents, spare| copy(encoder, spare, contents))?;
        }
        if !is_guarded {
            self.spares.clear();
        }
        ran
    }

    fn copy_spares(
        &mut self,
        slots: &HashMap<SlotId, usize>,
        copy: impl Fn(&mut wgpu::CommandEncoder, &Memory, &Memory),
    ) -> Result<(), Fault> {
        let gpu = &self.build.gpu;
        let submitted = gpu.submit("spares", |encoder| {
            for &slot in slots.keys() {
                let stored = &mut self.stored[slot];
                let spare = self.spares.entry(slot).or_insert_with(|| Stored::new(stored.slot.clone()));
                copy(encoder, &stored.contents(gpu), &spare.contents(gpu));
            }
        });
        submitted.map(drop)
    }

    /// Submits a phase. If it is timed, waits for it and gives each call's milliseconds.
    pub fn run(&mut self, phase: Phase, world: &World, how: Run) -> Result<Vec<f64>, Fault> {
        let gpu = &self.build.gpu;
        let all = self.schedule.as_ref().expect("`prepare` comes first").phase(phase);
        let calls = &all.calls[..how.calls.unwrap_or(usize::MAX).min(all.calls.len())];
        if calls.is_empty() {
            // Uploads keep their memory until a submission is done, so steps with no passes must submit too.
            let uploads = gpu.submit("uploads", |_| ())?;
            return self.keep_pace(Some(uploads)).map(|()| Vec::new());
        }
        gpu.checked(|| self.bindings.set_uniforms(gpu, &self.build.plan.pack(&all.uniforms, world)))?;
        let now = FoundQuick::now(gpu, calls.iter().map(|call| Grid::of(call, &self.build, &self.stored)));
        let found_quick = &mut self.found_quick[phase as usize];
        let is_tiled = gpu.has_watchdog && !found_quick.is_some_and(|found| found.holds(now));
        let timer = how.timed.then(|| Timer::new(gpu, calls.len())).flatten();
        let mut encoder = Encoder {
            build: &self.build,
            stored: &mut self.stored,
            bindings: &mut self.bindings,
            timer: timer.as_ref(),
            is_tiled,
            offset: how.offset.map(|offset| (offset, self.size)),
            passes: 0,
        };
        let start = Instant::now();
        let (last, times) = if how.timed && timer.is_none() {
            (None, encoder.time_by_the_wall(calls)?)
        } else {
            (encoder.submit(calls)?, Vec::new())
        };
        if is_tiled {
            gpu.finish()?;
            *found_quick = (start.elapsed() < SLOW && how.calls.is_none()).then_some(now);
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

    /// Fails if a loop was cut short since the last check. Waits only where there are guarded loops.
    pub fn check_loops(&self) -> Result<(), Fault> {
        self.bindings.check_guard(&self.build)
    }

    fn contents(&mut self, slot: SlotId) -> Result<Memory, Fault> {
        self.build.gpu.checked(|| self.stored[slot].contents(&self.build.gpu))
    }

    /// A copy of the picture.
    pub fn frame(&mut self, earlier: Option<&Frame>) -> Result<Frame, Fault> {
        let slot = self.schedule().slot(PICTURE).expect("every effect has a picture");
        let picture = self.contents(slot)?.texture();
        let mut frame = Frame::copy(self.gpu(), &picture, earlier)?;
        frame.has_offset = self.stored[slot].has_offset;
        Ok(frame)
    }

    pub fn read_target(&mut self, slot: SlotId, at: Option<[f32; 2]>) -> Result<Pixels, Fault> {
        let texture = self.contents(slot)?.texture();
        Pixels::start(self.gpu(), &texture, at)
    }

    pub fn buffer_bytes(&self, slot: SlotId) -> u64 {
        self.stored[slot].filled()
    }

    pub fn read_buffer(&mut self, slot: SlotId) -> Result<Readback, Fault> {
        let buffer = self.contents(slot)?.buffer();
        Readback::of_buffer(self.gpu(), &buffer, self.buffer_bytes(slot))
    }
}
