//! One running effect: it follows its values, resets, steps and draws when it is told to.

use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexMap;

use super::clock::Timekeeper;
use super::report::PassTime;
use super::scenes::Scenes;
use crate::effect::{Mouse, Phase, Plan, Shape, World};
use crate::gpu::{Build, Fault, Images, Run, Runner};
use crate::params::{Method, Store, Update, Value};
use crate::scene::{Gesture, Host, Moment, STEP};

/// What outlasts a switch of effect.
pub struct Setting {
    pub store: Arc<Store>,
    pub clock: Timekeeper,
    pub size: [u32; 2],
    pub mouse: Mouse,
}

impl Setting {
    /// Moves the clock on, and the transitions with it.
    pub fn move_to(&mut self, position: f64) {
        self.store.advance((position - self.clock.position) * STEP);
        self.clock.position = position;
    }
}

pub struct Player {
    pub effect: String,
    pub runner: Runner,
    pub scenes: Scenes,
    pub values: Value,
    /// Steps since the last reset.
    frame: u64,
    wants_reset: bool,
    /// What the last draw saw, unless something has changed since.
    drawn: Option<Seen>,
    /// Each pass's milliseconds in the last timed step and draw.
    times: [IndexMap<String, f64>; 3],
}

/// The inputs that change without any event, as far as the effect reads them.
#[derive(PartialEq)]
struct Seen {
    size: [u32; 2],
    time: Option<f64>,
    mouse: Option<Mouse>,
}

impl Player {
    pub fn new(effect: &str, build: Arc<Build>, host: &Host) -> Self {
        let mut scenes = Scenes::new(host);
        scenes.cast(&build.plan);
        let (effect, values, times) =
            (effect.to_owned(), build.plan.schema.default_value(), Default::default());
        Self {
            effect,
            runner: Runner::new(build),
            scenes,
            values,
            frame: 0,
            wants_reset: true,
            drawn: None,
            times,
        }
    }

    /// Swaps the code under the running simulation.
    pub fn replace(&mut self, build: Arc<Build>) {
        self.wants_reset |= self.scenes.cast(&build.plan);
        let remains = |name: &String| build.plan.passes.iter().any(|pass| pass.name == *name);
        self.times.iter_mut().for_each(|times| times.retain(|name, _| remains(name)));
        self.runner.replace(build);
        self.drawn = None;
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.runner.build().plan
    }

    pub fn simulates(&self) -> bool {
        self.plan().has_steps() || self.scenes.are_moving()
    }

    /// Whether it has begun, which waits for the first load of its meshes and images.
    pub fn is_ready(&self) -> bool {
        !(self.wants_reset && self.scenes.are_loading())
    }

    pub fn is_stale(&self, setting: &Setting) -> bool {
        self.drawn != Some(self.seen(setting))
    }

    fn seen(&self, setting: &Setting) -> Seen {
        Seen {
            size: setting.size,
            time: self.plan().reads_time().then(|| setting.clock.shader_time(setting.clock.position)),
            mouse: self.plan().reads_mouse().then_some(setting.mouse),
        }
    }

    /// Takes the latest values, and lets the scenes catch up.
    pub fn follow(&mut self, setting: &Setting) {
        let plan = self.plan().clone();
        if let Some(snapshot) =
            setting.store.snapshot(&self.effect).filter(|snapshot| !snapshot.values.same(&self.values))
        {
            let differs =
                |path: &String| snapshot.values.at(path.split('.')) != self.values.at(path.split('.'));
            self.wants_reset |= plan.reset_on.iter().any(differs);
            self.values = snapshot.values;
            self.drawn = None;
        }
        if self.scenes.update(&plan, moment(&self.values, setting)) {
            self.drawn = None;
        }
    }

    pub fn gesture(&mut self, gesture: Gesture, setting: &Setting) {
        self.follow(setting);
        for (_, scene) in &mut self.scenes.running {
            if let Some(value) = scene.gesture(moment(&self.values, setting), gesture) {
                // A gesture that would leave the allowed range simply stops there.
                let _ = setting.store.apply(
                    &self.effect,
                    &Update { method: Method::Patch, path: String::new(), value, transition: None },
                );
            }
        }
    }

    pub fn reset(&mut self) {
        self.wants_reset = true;
        self.drawn = None;
    }

    /// Sizes and fills the GPU's memory, and runs the reset if one is due.
    pub fn prepare(&mut self, setting: &Setting) -> Result<(), Fault> {
        let position = setting.clock.position;
        self.wants_reset |=
            self.with_world(setting, position, |runner, world, images| runner.prepare(world, images))?;
        if self.wants_reset {
            self.frame = 0;
            self.scenes.running.iter_mut().for_each(|(_, scene)| scene.reset(moment(&self.values, setting)));
            self.scenes.update(&self.plan().clone(), moment(&self.values, setting));
            self.runner.wipe();
            self.run(Phase::Reset, setting, position, Run::default())?;
            self.wants_reset = false;
            self.drawn = None;
        }
        Ok(())
    }

    /// Moves the clock to `goal`, with a step for each whole position on the way. Past `deadline` it stops short,
    /// which is how the clock slows on a machine that cannot keep up.
    pub fn advance(
        &mut self,
        setting: &mut Setting,
        goal: f64,
        deadline: Option<Instant>,
        timed: bool,
    ) -> Result<(), Fault> {
        self.prepare(setting)?;
        let due = |setting: &Setting| goal.floor() - setting.clock.position.floor();
        while due(setting) > 0.0 && (self.simulates() || setting.store.in_transition()) {
            let start = setting.clock.position.floor();
            setting.move_to(start + 1.0);
            self.follow(setting);
            self.step(setting, start, timed)?;
            if let Some(deadline) = deadline.filter(|_| due(setting) > 0.0) {
                self.runner.wait()?;
                if Instant::now() > deadline {
                    return Ok(());
                }
            }
        }
        self.frame += due(setting) as u64;
        setting.move_to(goal);
        self.follow(setting);
        Ok(())
    }

    fn step(&mut self, setting: &Setting, position: f64, timed: bool) -> Result<(), Fault> {
        self.prepare(setting)?;
        let revision = self.scenes.feed.revision();
        for (_, scene) in &mut self.scenes.running {
            let schedule = self.runner.schedule();
            let slot = scene.reads().and_then(|name| schedule.slot(name));
            let read = match slot.filter(|&slot| matches!(schedule.slots[slot].shape, Shape::Buffer { .. })) {
                Some(slot) => self.runner.read_buffer(slot)?.wait(<[u8]>::to_vec)?,
                None => Vec::new(),
            };
            scene.step(moment(&self.values, setting), &read, &mut self.scenes.feed);
        }
        if self.plan().has_steps() || self.scenes.feed.revision() != revision {
            self.drawn = None;
            self.run(Phase::Step, setting, position, Run { calls: None, timed })?;
        }
        self.frame += 1;
        Ok(())
    }

    /// Submits the draw passes, and fails if a loop in them, or in the steps before, was cut short.
    pub fn draw(&mut self, setting: &Setting, how: Run) -> Result<Vec<f64>, Fault> {
        self.prepare(setting)?;
        self.drawn = how.calls.is_none().then(|| self.seen(setting));
        let times = self.run(Phase::Draw, setting, setting.clock.position, how)?;
        self.runner.check_loops().map(|()| times)
    }

    pub fn pass_times(&self) -> Vec<PassTime> {
        self.times.iter().flatten().map(|(name, &ms)| PassTime { name: name.clone(), ms }).collect()
    }

    fn run(&mut self, phase: Phase, setting: &Setting, position: f64, how: Run) -> Result<Vec<f64>, Fault> {
        let (wants_reset, times) = self.with_world(setting, position, |runner, world, images| {
            Ok((runner.prepare(world, images)?, runner.run(phase, world, how)?))
        })?;
        self.wants_reset |= wants_reset;
        if how.timed {
            let mut totals = IndexMap::new();
            for (call, ms) in self.runner.schedule().phase(phase).calls.iter().zip(&times) {
                *totals.entry(self.plan().passes[call.pass].name.clone()).or_default() += ms;
            }
            self.times[phase as usize] = totals;
        }
        Ok(times)
    }

    fn with_world<T>(
        &mut self,
        setting: &Setting,
        position: f64,
        work: impl FnOnce(&mut Runner, &World, &Images) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Setting { clock, size, mouse, .. } = *setting;
        let world = World {
            values: &self.values,
            feed: &self.scenes.feed,
            size,
            time: clock.shader_time(position),
            frame: self.frame,
            mouse,
        };
        work(&mut self.runner, &world, &self.scenes.gallery.shown).map_err(|fault| match fault {
            Fault::Refused(reason) => {
                // It may have been an allocation that failed, and that memory is no use.
                self.runner.wipe();
                self.wants_reset = true;
                Fault::Refused(format!("the GPU cannot run this effect: {reason}"))
            }
            other => other,
        })
    }
}

fn moment<'a>(values: &'a Value, setting: &Setting) -> Moment<'a> {
    Moment { values, size: setting.size, pointer: setting.mouse.pointer }
}
