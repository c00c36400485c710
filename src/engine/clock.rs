//! The one clock. It counts steps, so that sixty of them make exactly a second however long it has run.

use super::report::{Clock, ClockChange, Error};
use crate::scene::STEP;

const STEPS_PER_SECOND: f64 = STEP.recip();
const MAX_SPEED: f64 = 64.0;
const MAX_SECONDS: f64 = 1e12;

/// At an hour a 32-bit `time` still moves in steps of a quarter of a millisecond.
const DEFAULT_WRAP: f64 = 3600.0;

#[derive(Clone, Copy, Debug)]
pub struct Timekeeper {
    /// Steps since zero, with the part of the next that has passed.
    pub position: f64,
    pub paused: bool,
    pub speed: f64,
    wrap: f64,
}

impl Timekeeper {
    pub fn new(paused: bool) -> Self {
        Self { position: 0.0, paused, speed: 1.0, wrap: DEFAULT_WRAP }
    }

    /// The position at a time. One that only rounding keeps from a whole step is that step.
    pub fn position_at(seconds: f64) -> f64 {
        snap(seconds * STEPS_PER_SECOND)
    }

    /// The position after `seconds` more on the wall.
    pub fn after(&self, seconds: f64) -> f64 {
        if self.is_running() {
            snap(self.position + seconds * self.speed * STEPS_PER_SECOND)
        } else {
            self.position
        }
    }

    pub fn is_running(&self) -> bool {
        !self.paused && self.speed > 0.0
    }

    /// What shaders see as `time` at a position.
    pub fn shader_time(&self, position: f64) -> f64 {
        let time = position / STEPS_PER_SECOND;
        if self.wrap > 0.0 { time % self.wrap } else { time }
    }

    pub fn report(&self) -> Clock {
        Clock {
            time: self.position / STEPS_PER_SECOND,
            paused: self.paused,
            speed: self.speed,
            wrap: self.wrap,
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
        self.position = change.time.map_or(self.position, Self::position_at);
        self.paused = change.paused.unwrap_or(self.paused);
        self.speed = change.speed.unwrap_or(self.speed);
        self.wrap = change.wrap.unwrap_or(self.wrap);
        Ok(())
    }
}

fn snap(position: f64) -> f64 {
    if (position - position.round()).abs() < 1e-5 { position.round() } else { position }
}
