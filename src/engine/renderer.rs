//! The render thread. It sleeps while the picture is still, and otherwise takes one turn a frame.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::catalog::{blame, declare};
use super::player::{Player, Setting};
use super::report::{Error, Status};
use super::shared::{Event, Shared};
use crate::diagnostic::Diagnostic;
use crate::effect::Plan;
use crate::gpu::{Build, Fault, Frame, Gpu, Run};
use crate::params::Value;
use crate::scene::{self, Gesture, Host, STEP};

const SECOND: Duration = Duration::from_secs(1);

pub type Job = Box<dyn FnOnce(&mut Renderer) + Send>;

pub enum Command {
    Now(Job),
    /// Once all that the effect is loading has arrived, and its picture is up to date.
    WhenReady(Job),
}

/// What was running when the device was lost.
pub struct Loss {
    pub effect: String,
    pub running: Arc<Plan>,
    /// The last plan of this effect that finished a frame.
    pub proven: Option<Arc<Plan>>,
}

pub struct Renderer {
    pub setting: Setting,
    /// The time between frames.
    pub period: Duration,
    shared: Arc<Shared>,
    host: Host,
    on_loss: Box<dyn Fn(Loss) + Send>,
    player: Option<Player>,
    proven: Option<Arc<Build>>,
    fault: Option<Diagnostic>,
    /// The values and size that the effect cannot run with. It is left alone until they change.
    stuck_on: Option<(Value, [u32; 2])>,
    waiting: VecDeque<Job>,
    /// The wall time up to which the clock has been moved.
    clocked: Instant,
    next_frame: Instant,
    next_timing: Instant,
    is_urgent: bool,
}

impl Renderer {
    pub fn new(shared: Arc<Shared>, setting: Setting, host: Host, on_loss: Box<dyn Fn(Loss) + Send>) -> Self {
        let now = Instant::now();
        Self {
            setting,
            period: Duration::from_secs_f64(STEP),
            shared,
            host,
            on_loss,
            player: None,
            proven: None,
            fault: None,
            stuck_on: None,
            waiting: VecDeque::new(),
            clocked: now,
            next_frame: now,
            next_timing: now,
            is_urgent: false,
        }
    }

    pub fn run(mut self, commands: &mpsc::Receiver<Command>) {
        loop {
            let first = if self.wants_frames() {
                commands.recv_timeout(self.next_frame.saturating_duration_since(Instant::now())).ok()
            } else {
                let Ok(command) = self.rest(commands) else { return };
                Some(command)
            };
            // A bounded batch, so that a flood of commands cannot starve the picture.
            for command in first.into_iter().chain(commands.try_iter().take(1024)) {
                match command {
                    Command::Now(job) => job(&mut self),
                    Command::WhenReady(job) => self.waiting.push_back(job),
                }
            }
            self.turn();
        }
    }

    fn rest(&mut self, commands: &mpsc::Receiver<Command>) -> Result<Command, mpsc::RecvError> {
        self.shared.progress.lock().resting_since = Some(self.clocked);
        let command = commands.recv();
        let mut progress = self.shared.progress.lock();
        let rested = std::mem::replace(&mut self.clocked, Instant::now());
        self.setting.clock.position = self.setting.clock.after((self.clocked - rested).as_secs_f64());
        (progress.clock, progress.resting_since) = (self.setting.clock, None);
        command
    }

    fn playing(&self) -> Option<&Player> {
        self.player.as_ref().filter(|player| self.stuck_on.is_none() && player.is_ready())
    }

    fn wants_frames(&self) -> bool {
        let animates = self.playing().is_some_and(|player| player.simulates() || player.plan().reads_time());
        let moves = self.setting.clock.is_running() && (animates || self.setting.store.in_transition());
        moves || self.playing().is_some_and(|player| player.is_stale(&self.setting))
    }

    fn turn(&mut self) {
        self.follow();
        if self.wants_frames() && Instant::now() >= self.next_frame {
            self.tick();
        } else if self.is_urgent {
            self.draw(self.is_timing_due());
        }
        self.is_urgent = false;
        let is_loading = |renderer: &Self| {
            renderer.stuck_on.is_none()
                && renderer.player.as_ref().is_some_and(|player| player.scenes.are_loading())
        };
        while !is_loading(self)
            && let Some(job) = self.waiting.pop_front()
        {
            self.draw(self.is_timing_due());
            job(self);
        }
        self.publish();
    }

    fn follow(&mut self) {
        let values = self.player.as_ref().and_then(|player| self.setting.store.snapshot(&player.effect));
        let still_holds = |(stuck, size): &(Value, _)| {
            *size == self.setting.size && values.is_some_and(|now| now.values.same(stuck))
        };
        self.stuck_on = self.stuck_on.take().filter(still_holds);
        self.attempt(|player, setting| {
            player.follow(setting);
            if player.runner.build().gpu.is_lost() { Err(Fault::Lost) } else { Ok(()) }
        });
    }

    fn tick(&mut self) {
        let now = Instant::now();
        // On time, a frame counts as exactly one period, so that 60 frames a second take one step each.
        let due = if now - self.next_frame < self.period { self.next_frame.max(self.clocked) } else { now };
        let goal = self.setting.clock.after((due - self.clocked).as_secs_f64());
        (self.clocked, self.next_frame) = (due, due + self.period);
        let timed = self.is_timing_due();
        self.advance(goal, now + self.period, timed);
        self.draw(timed);
    }

    /// Moves the clock towards `goal`, as far as the steps get by `deadline`.
    pub fn advance(&mut self, goal: f64, deadline: Instant, timed: bool) {
        let step =
            |player: &mut Player, setting: &mut Setting| player.advance(setting, goal, Some(deadline), timed);
        if self.playing().is_none() || self.attempt(step).is_none() {
            self.setting.move_to(goal);
        }
    }

    /// Never for the frame that shows a save, which someone is waiting for.
    fn is_timing_due(&self) -> bool {
        !(self.is_urgent && self.proven.is_some())
            && Instant::now() >= self.next_timing
            && self.shared.wants_times.load(Ordering::Relaxed)
    }

    fn draw(&mut self, timed: bool) {
        if !self.playing().is_some_and(|player| player.is_stale(&self.setting)) {
            return;
        }
        let earlier = self.shared.frames.borrow().clone().map(|(_, frame)| frame);
        let drawn = self.attempt(|player, setting| {
            player.draw(setting, Run { calls: None, timed })?;
            Ok((player.runner.frame(earlier.as_ref())?, player.runner.build().clone()))
        });
        let Some((frame, build)) = drawn else { return };
        self.show(frame);
        self.fault = None;
        self.proven = Some(build);
        if timed {
            self.shared.wants_times.store(false, Ordering::Relaxed);
            self.next_timing = Instant::now() + SECOND;
        }
        let mut progress = self.shared.progress.lock();
        progress.status.drawn += 1;
        progress.draws.retain(|drawn| drawn.elapsed() < SECOND);
        progress.draws.push_back(Instant::now());
    }

    fn show(&self, frame: Frame) {
        if self.shared.frames.borrow().is_none() {
            self.shared.keeper.survived();
        }
        self.shared.frames.send_modify(|latest| {
            *latest = Some((latest.as_ref().map_or(1, |(number, _)| number + 1), frame))
        });
        self.shared.on_frame.lock().iter().for_each(|callback| callback());
    }

    /// Gives the window something to show before any effect has drawn.
    pub fn show_black(&self, gpu: &Arc<Gpu>) {
        if self.shared.frames.borrow().is_none()
            && let Ok(frame) = Frame::black(gpu, self.setting.size)
        {
            self.show(frame);
        }
    }

    /// Runs `work` on the effect if it can run, and deals with whatever goes wrong.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Player, &mut Setting) -> Result<T, Fault>) -> Option<T> {
        let player = self.player.as_mut().filter(|_| self.stuck_on.is_none())?;
        let fault = match catch_unwind(AssertUnwindSafe(|| work(player, &mut self.setting))) {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(fault)) => fault,
            Err(_) => {
                *player = Player::new(&player.effect, player.runner.build().clone(), &self.host);
                Fault::Refused(
                    "the simulation failed with these values, and starts again when they change".into(),
                )
            }
        };
        let (effect, build) = (player.effect.clone(), player.runner.build().clone());
        let diagnostic = match fault {
            Fault::Lost => {
                self.player = None;
                let proven = self.proven.take().map(|build| build.plan.clone());
                (self.on_loss)(Loss { effect, running: build.plan.clone(), proven });
                return None;
            }
            Fault::Endless(diagnostic) => {
                self.fault = Some(diagnostic);
                self.show_black(&build.gpu);
                return None;
            }
            Fault::Unfit(diagnostic) => diagnostic,
            Fault::Refused(reason) => build.plan.location.error(reason),
        };
        match self.proven.clone().filter(|proven| !Arc::ptr_eq(proven, &build)) {
            Some(proven) => {
                self.shared.write(|library| library.reject(&effect, &build.plan, diagnostic));
                self.install(&effect, proven);
            }
            None => {
                self.stuck_on =
                    self.setting.store.snapshot(&effect).map(|snapshot| (snapshot.values, self.setting.size));
                self.fault = Some(diagnostic);
                self.show_black(&build.gpu);
            }
        }
        None
    }

    /// Runs a query on the effect, or says why that cannot be done.
    pub fn inspect<T>(
        &mut self,
        query: impl FnOnce(&mut Player, &Setting) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let answer = self.attempt(|player, setting| player.prepare(setting).map(|()| query(player, setting)));
        answer.unwrap_or_else(|| Err(self.why_not()))
    }

    /// The last good picture of the active effect.
    pub fn picture(&mut self) -> Result<Frame, Error> {
        let frame = self.proven.as_ref().and(self.shared.frames.borrow().clone());
        frame.map(|(_, frame)| frame).ok_or_else(|| self.why_not())
    }

    fn why_not(&mut self) -> Error {
        self.publish();
        self.shared.why_missing(&self.shared.read(|library| library.active.clone()))
    }

    /// Makes `build` the one that runs. Its schema takes effect in the same moment.
    pub fn install(&mut self, effect: &str, build: Arc<Build>) {
        declare(&self.setting.store, effect, &build.plan, self.setting.size, build.gpu.max_buffer());
        match &mut self.player {
            Some(player)
                if player.effect == effect && Arc::ptr_eq(&player.runner.build().gpu, &build.gpu) =>
            {
                player.replace(build)
            }
            player => {
                *player = Some(Player::new(effect, build, &self.host));
                (self.proven, self.next_timing) = (None, Instant::now());
                self.shared.wants_times.store(true, Ordering::Relaxed);
            }
        }
        (self.fault, self.stuck_on, self.is_urgent) = (None, None, true);
        // The config's values are judged by the new schema.
        self.shared.review();
        self.follow();
    }

    pub fn reset(&mut self) {
        self.setting.clock.position = 0.0;
        self.setting.store.finish_transitions();
        self.stuck_on = None;
        self.player.iter_mut().for_each(Player::reset);
        self.follow();
    }

    pub fn gesture(&mut self, gesture: Gesture) {
        self.attempt(|player, setting| {
            player.gesture(gesture, setting);
            Ok(())
        });
    }

    pub fn files_changed(&mut self, changed: &[String]) {
        self.player.iter_mut().for_each(|player| player.scenes.files_changed(changed));
    }

    pub fn publish(&mut self) {
        let player = self.player.as_ref();
        let trouble = player.map_or_else(Vec::new, |player| {
            blame(&player.effect, self.fault.clone().into_iter().chain(player.scenes.diagnostics()))
        });
        if self.shared.read(|library| library.trouble != trouble) {
            self.shared.write(|library| library.trouble = trouble);
        }

        let view = player.and_then(|player| match player.scenes.feed.number(scene::VIEW)? {
            Value::Vector(numbers) => Some(numbers.to_vec()),
            _ => None,
        });
        let scenes = player.map(|player| player.scenes.status()).unwrap_or_default();
        let mut progress = self.shared.progress.lock();
        let Status { size, view: known_view, scenes: known_scenes, .. } = &progress.status;
        let is_news = (size, known_view, known_scenes) != (&self.setting.size, &view, &scenes);
        progress.clock = self.setting.clock;
        let status = &mut progress.status;
        (status.size, status.view, status.scenes) = (self.setting.size, view, scenes);
        if let Some(player) = player {
            status.passes = player.pass_times();
            status.compiled = player.runner.build().gpu.compiled();
        }
        if is_news {
            self.shared.tell(Event::Status);
        }
    }
}
