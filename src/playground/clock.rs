//! The one clock. It counts steps, so that sixty of them make exactly a second however long it has run.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Error;
use crate::project::MAX_SECONDS;
use crate::scene::STEP;

const STEPS_PER_SECOND: f64 = STEP.recip();
const MAX_SPEED: f64 = 64.0;

/// In steps: enough for 0.016667 to mean 1/60 s.
pub const ROUNDING: f64 = 1e-4;

/// How long a performance has gone on, in steps. Unlike the clock, it is never paused, hurried or set.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Stamp(pub f64);

impl Stamp {
    pub fn at(seconds: f64) -> Self {
        Self(steps_in(seconds))
    }

    pub fn after(self, seconds: f64) -> Self {
        Self(self.0 + steps_in(seconds))
    }

    pub fn seconds(self) -> f64 {
        self.0 / STEPS_PER_SECOND
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = Clock)]
pub struct ClockReading {
    pub time: f64,
    pub paused: bool,
    pub speed: f64,
    /// The period after which shaders' 32-bit `time` starts again at zero; 0 for never.
    pub wrap: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClockChange {
    /// Moves the clock without running the steps between.
    #[schema(minimum = 0, maximum = 1e12)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    #[schema(minimum = 0, maximum = 64)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<f64>,
    #[schema(minimum = 0, maximum = 1e12)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrap: Option<f64>,
}

impl From<ClockReading> for ClockChange {
    fn from(ClockReading { time, paused, speed, wrap }: ClockReading) -> Self {
        Self { time: Some(time), paused: Some(paused), speed: Some(speed), wrap: Some(wrap) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    now: Stamp,
    /// Steps since the clock's zero, with the part of the next that has passed.
    position: f64,
    /// Both of those when the pace last changed. The position is worked out from here, and not added up, so that it
    /// does not depend on the frame rate.
    anchor: (Stamp, f64),
    /// The position to which steps were asked for. Until there the clock runs, paused or not.
    owed_until: Option<f64>,
    paused: bool,
    speed: f64,
    wrap: f64,
}

/// How far a move took the clock.
pub struct Moved {
    /// Whole steps that ended on the way.
    pub steps: u64,
    /// Exact in binary, so that any run of moves adds up to the same.
    pub seconds: f64,
}

impl Default for Clock {
    fn default() -> Self {
        let now = Stamp::default();
        Self {
            now,
            position: 0.0,
            anchor: (now, 0.0),
            owed_until: None,
            paused: false,
            speed: 1.0,
            wrap: 0.0,
        }
    }
}

impl Clock {
    pub fn now(&self) -> Stamp {
        self.now
    }

    /// Whole steps since the clock's zero.
    pub fn step(&self) -> u64 {
        self.position as u64
    }

    /// What shaders see as `time`.
    pub fn time(&self) -> f64 {
        self.wrapped(self.position)
    }

    /// What they saw one step ago.
    pub fn time_before(&self) -> f64 {
        self.wrapped((self.position - 1.0).max(0.0))
    }

    fn wrapped(&self, position: f64) -> f64 {
        let time = position / STEPS_PER_SECOND;
        if self.wrap > 0.0 { time % self.wrap } else { time }
    }

    pub fn reading(&self) -> ClockReading {
        let Self { position, paused, speed, wrap, .. } = *self;
        ClockReading { time: position / STEPS_PER_SECOND, paused, speed, wrap }
    }

    pub fn is_running(&self) -> bool {
        self.pace() > 0.0
    }

    /// Seconds of the clock to one of the performance.
    pub fn pace(&self) -> f64 {
        match self.owed_until {
            Some(_) => 1.0,
            None if self.paused => 0.0,
            None => self.speed,
        }
    }

    /// When the steps that were asked for will have been run.
    pub fn owed_until(&self) -> Option<Stamp> {
        self.owed_until.map(|position| self.stamp_of(position))
    }

    fn stamp_of(&self, position: f64) -> Stamp {
        let (stamp, start) = self.anchor;
        Stamp(stamp.0 + (position - start) / self.pace())
    }

    fn position_at(&self, goal: Stamp) -> f64 {
        let (stamp, start) = self.anchor;
        snap(start + (goal.0 - stamp.0) * self.pace()).max(self.position)
    }

    /// Whether a step ends between now and `goal`.
    pub fn steps_by(&self, goal: Stamp) -> bool {
        self.position_at(goal).floor() > self.position.floor()
    }

    /// Stops short of `goal` where the pace changes, and with `stepwise` where a step ends.
    pub fn move_towards(&mut self, goal: Stamp, stepwise: bool) -> Moved {
        let before = self.position;
        let reach = self.position_at(goal);
        let stop = stepwise.then(|| before.floor() + 1.0).or(self.owed_until).filter(|stop| *stop <= reach);
        let arrival = stop.map_or(goal.0, |stop| self.stamp_of(stop).0.min(goal.0));
        self.now = Stamp(arrival.max(self.now.0));
        self.position = stop.unwrap_or(reach);
        if self.owed_until.take_if(|until| *until <= self.position).is_some() {
            self.anchor_here();
        }
        let steps = (self.position.floor() - before.floor()) as u64;
        Moved { steps, seconds: exact_seconds(self.position) - exact_seconds(before) }
    }

    pub fn owe(&mut self, steps: u32) {
        if steps > 0 {
            self.owed_until = Some(self.owed_until.unwrap_or(self.position.floor()) + f64::from(steps));
            self.anchor_here();
        }
    }

    pub fn change(&mut self, change: ClockChange) -> Result<(), Error> {
        for (name, value, max) in [
            ("time", change.time, MAX_SECONDS),
            ("speed", change.speed, MAX_SPEED),
            ("wrap", change.wrap, MAX_SECONDS),
        ] {
            if let Some(value) = value.filter(|value| !(0.0..=max).contains(value)) {
                return Err(Error::Invalid(format!("`{name}` must be from 0 to {max}, and {value} is not")));
            }
        }
        if let Some(time) = change.time {
            self.set(time);
        }
        self.paused = change.paused.unwrap_or(self.paused);
        self.speed = change.speed.unwrap_or(self.speed);
        self.wrap = change.wrap.unwrap_or(self.wrap);
        self.anchor_here();
        Ok(())
    }

    pub fn reset(&mut self) {
        self.owed_until = None;
        self.set(0.0);
    }

    /// Steps that are still owed are run from the new time.
    fn set(&mut self, time: f64) {
        let position = steps_in(time);
        self.owed_until = self.owed_until.map(|until| until - self.position.floor() + position.floor());
        self.position = position;
        self.anchor_here();
    }

    fn anchor_here(&mut self) {
        self.anchor = (self.now, self.position);
    }
}

fn steps_in(seconds: f64) -> f64 {
    snap(seconds * STEPS_PER_SECOND)
}

/// A count that only rounding keeps from a whole step is that step.
fn snap(steps: f64) -> f64 {
    if (steps - steps.round()).abs() < ROUNDING { steps.round() } else { steps }
}

fn exact_seconds(position: f64) -> f64 {
    const GRAINS_PER_SECOND: f64 = (1u64 << 32) as f64;
    (position / STEPS_PER_SECOND * GRAINS_PER_SECOND).round() / GRAINS_PER_SECOND
}
