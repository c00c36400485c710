//! The render thread. It sleeps while the picture is still, and otherwise makes one frame a period.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use super::messages::{Call, Message, Progress, Reach};
use super::published::{Event, PictureReport, Published, SECOND};
use crate::gpu::{Frame, FrameId};
use crate::project::Autosave;
use crate::renderer::{Player, Renderer};

/// A long run of steps shows a frame this often.
const HURRIED_FRAME: Duration = Duration::from_millis(250);

pub struct Pacer {
    pub published: Arc<Published>,
    pub autosave: Arc<Autosave>,
    pub owner: UnboundedSender<Message>,
    pub progress: mpsc::Receiver<Progress>,
    /// The time between frames, in nanoseconds.
    pub period: Arc<AtomicU64>,
}

/// What the thread keeps from frame to frame.
struct Frames {
    pacer: Pacer,
    renderer: Renderer,
    next_frame: Instant,
    next_timing: Instant,
    /// Whether the owner has told of a change that no frame has shown.
    has_changes: bool,
    /// Whether a frame is to come though nothing else changes.
    is_moving: bool,
    is_hurried: bool,
    /// The frame that was last published.
    shown: Option<FrameId>,
}

/// The owner is gone, and so the run is over.
struct Stopped;

impl Pacer {
    pub fn run(self, calls: &mpsc::Receiver<Call>) {
        let now = Instant::now();
        let mut frames = Frames {
            pacer: self,
            renderer: Renderer::default(),
            next_frame: now,
            next_timing: now,
            has_changes: false,
            is_moving: false,
            is_hurried: false,
            shown: None,
        };
        while frames.serve(calls).is_ok() {}
    }
}

/// On Windows a channel's wait lasts until the next tick of 15.6 ms, which makes 60 Hz judder.
const OVERSHOOT: Duration = Duration::from_millis(if cfg!(windows) { 16 } else { 0 });

/// The last stretch, as long as `receive` may `overshoot`, is slept in short naps: sleeping has a finer timer.
fn receive_before<T>(
    deadline: Instant,
    overshoot: Duration,
    mut receive: impl FnMut(Duration) -> Option<T>,
) -> Option<T> {
    const NAP: Duration = Duration::from_millis(1);
    let left = || deadline.saturating_duration_since(Instant::now());
    let mut call = receive(left().saturating_sub(overshoot));
    while call.is_none() && !left().is_zero() {
        std::thread::sleep(left().min(NAP));
        call = receive(Duration::ZERO);
    }
    call
}

impl Frames {
    /// Waits for a call or for the next frame, and does what is due.
    fn serve(&mut self, calls: &mpsc::Receiver<Call>) -> Result<(), Stopped> {
        let first = if self.is_moving || self.has_changes {
            receive_before(self.next_frame, OVERSHOOT, |patience| calls.recv_timeout(patience).ok())
        } else {
            self.pacer.owner.send(Message::Rest).map_err(|_| Stopped)?;
            Some(calls.recv().map_err(|_| Stopped)?)
        };
        let (mut queries, mut is_urgent) = (Vec::new(), false);
        for call in first.into_iter().chain(calls.try_iter()) {
            match call {
                Call::Query(query) => queries.push(query),
                Call::Changed { is_urgent: urgent } => {
                    self.has_changes = true;
                    is_urgent |= urgent;
                }
            }
        }
        let now = Instant::now();
        let is_due = (self.is_moving || self.has_changes) && now >= self.next_frame;
        if is_due || is_urgent || !queries.is_empty() {
            self.pacer.published.busy_since.store(Some(Arc::new(now)));
            // Never for the frame that shows a save, which someone is waiting for.
            self.renderer.is_timed = (!is_urgent || self.shown.is_none())
                && now >= self.next_timing
                && self.pacer.published.wants_times.load(Ordering::Relaxed);
            self.has_changes = false;
            self.make_frame(is_due.then_some(now))?;
            queries.into_iter().for_each(|query| query(&mut self.renderer));
            self.pacer.published.busy_since.store(None);
        }
        Ok(())
    }

    /// With the present time if a frame is due; otherwise no time passes.
    fn make_frame(&mut self, now: Option<Instant>) -> Result<(), Stopped> {
        let period = Duration::from_nanos(self.pacer.period.load(Ordering::Relaxed));
        // On time, a frame counts as exactly one period, so that 60 frames a second take one step each.
        let due = now.map(|now| if now - self.next_frame < period { self.next_frame } else { now });
        self.play(due.map_or(Reach::Here, Reach::Until), period)?;
        if let Some(due) = due {
            self.next_frame = if self.is_hurried { due } else { due + period };
        }
        loop {
            let frame = self.renderer.draw();
            self.renderer.wait();
            self.publish(frame.filter(|frame| !frame.gpu().is_lost()));
            // A failure may bring back an older version, which is then to be drawn.
            if !self.renderer.has_outcomes() {
                return Ok(());
            }
            self.play(Reach::Here, period)?;
        }
    }

    /// Plays turns until the goal is reached, or the frame's time is up.
    fn play(&mut self, mut reach: Reach, period: Duration) -> Result<(), Stopped> {
        let start = Instant::now();
        loop {
            let (outcomes, simulates) = (self.renderer.take_outcomes(), self.renderer.simulates());
            self.pacer.owner.send(Message::Advance { outcomes, reach, simulates }).map_err(|_| Stopped)?;
            let Progress { turns, is_behind, is_running, needs_time, is_hurried } =
                self.pacer.progress.recv().map_err(|_| Stopped)?;
            turns.into_iter().for_each(|turn| self.renderer.play(turn));
            self.is_moving = needs_time || (is_running && self.renderer.animates());
            self.is_hurried = is_hurried;
            if !is_behind && !self.renderer.has_outcomes() {
                return Ok(());
            }
            if is_behind {
                self.renderer.wait();
            }
            if start.elapsed() > if is_hurried { HURRIED_FRAME } else { period } {
                return Ok(());
            }
            reach = Reach::Onward;
        }
    }

    fn publish(&mut self, frame: Option<Frame>) {
        let Pacer { published, autosave, .. } = &self.pacer;
        let active = self.renderer.active();
        let before = published.picture.load();
        let mut report = PictureReport {
            compiled: frame.as_ref().map_or(before.compiled, |frame| frame.gpu().compiled()),
            passes: active.map(Player::pass_times).unwrap_or_default(),
            view: active.and_then(Player::view),
            scenes: active.map(Player::scene_status).unwrap_or_default(),
            ..PictureReport::clone(&before)
        };
        let is_news = report.view != before.view || report.scenes != before.scenes;
        let id = frame.as_ref().map(Frame::id);
        let is_new = std::mem::replace(&mut self.shown, id) != id;
        if is_new && active.is_some_and(|player| player.picture().is_some()) {
            report.drawn += 1;
            report.draws.retain(|drawn| drawn.elapsed() < SECOND);
            report.draws.push_back(Instant::now());
            if self.renderer.is_timed {
                published.wants_times.store(false, Ordering::Relaxed);
                self.next_timing = Instant::now() + SECOND;
            }
        }
        published.picture.store(Arc::new(report));
        if is_new {
            published.frames.send_modify(|(count, latest)| (*count, *latest) = (*count + 1, frame));
            published.on_frame.load().iter().for_each(|callback| callback());
        }
        if self.renderer.has_run() {
            autosave.survived();
        }
        if is_news {
            published.tell(Event::Status);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_that_may_overshoot_is_not_used_near_the_deadline() {
        let (period, overshoot) = (Duration::from_millis(20), Duration::from_millis(16));
        let (deadline, mut waits) = (Instant::now() + period, Vec::new());
        receive_before(deadline, overshoot, |patience| {
            waits.push(patience);
            None::<()>
        });
        assert!(Instant::now() >= deadline);
        assert!(waits.iter().sum::<Duration>() <= period - overshoot, "{waits:?}");

        let (mut calls, long) = ([None, None, Some(1)].into_iter(), Duration::from_secs(60));
        assert_eq!(
            receive_before(Instant::now() + long, long, |_| calls.next()?),
            Some(1),
            "a call ends the naps"
        );
    }
}
