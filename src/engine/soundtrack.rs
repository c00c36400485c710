//! A track as it would have been heard during a render, through all that a timeline does to the clock.

use std::sync::Arc;

use crate::playground::Clock;
use crate::sound::{RATE, Track};

pub struct Soundtrack {
    track: Arc<Track>,
    /// In order.
    stretches: Vec<Stretch>,
}

/// From the second `start` of the render, the clock runs on from `time` at `pace`.
struct Stretch {
    start: f64,
    time: f64,
    pace: f64,
}

impl Stretch {
    fn time_at(&self, second: f64) -> f64 {
        self.time + (second - self.start) * self.pace
    }
}

impl Soundtrack {
    pub(super) fn new(track: Arc<Track>) -> Self {
        Self { track, stretches: vec![Stretch { start: 0.0, time: 0.0, pace: 1.0 }] }
    }

    /// To be called after anything that may have changed the clock.
    pub(super) fn follow(&mut self, clock: &Clock) {
        let now = Stretch { start: clock.now().seconds(), time: clock.reading().time, pace: clock.pace() };
        let goes_on =
            |last: &Stretch| last.pace == now.pace && (last.time_at(now.start) - now.time).abs() < 1e-5;
        if !self.stretches.last().is_some_and(goes_on) {
            self.stretches.push(now);
        }
    }

    /// Left and right, at `RATE`, between two seconds of the render.
    pub fn frames(&self, [from, to]: [f64; 2]) -> impl Iterator<Item = [i16; 2]> {
        let rate = f64::from(RATE);
        ((from * rate).round() as u64..(to * rate).round() as u64).map(move |index| {
            let second = index as f64 / rate;
            let stretch =
                &self.stretches[self.stretches.partition_point(|stretch| stretch.start <= second) - 1];
            if stretch.pace == 0.0 {
                [0; 2]
            } else {
                self.track.frame((stretch.time_at(second) * rate).round() as u64)
            }
        })
    }
}
