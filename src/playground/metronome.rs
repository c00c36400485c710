//! A beat that is tapped or given, in place of the one that is heard. It runs on the clock.

use std::ops::RangeInclusive;

use super::{Command, Error, Stamp};
use crate::sound::Beat;

const TEMPOS: RangeInclusive<f64> = 20.0..=400.0;

/// The tempo is the mean over this many taps. After a longer pause, in seconds, they are counted afresh.
const MAX_TAPS: usize = 9;
const LONGEST_PAUSE: f64 = 2.0;

#[derive(Default)]
pub struct Metronome {
    /// The beats and the tempo when it was last set.
    start: Option<(f64, f64)>,
    /// Of the clock, since then.
    seconds: f64,
    taps: Vec<Stamp>,
}

impl Metronome {
    pub fn beat(&self) -> Option<Beat> {
        self.start.map(|(beats, bpm)| Beat::at(beats + self.seconds * bpm / 60.0, bpm))
    }

    pub fn advance(&mut self, seconds: f64) {
        self.seconds += seconds;
    }

    /// With no tempo it stops.
    pub fn set(&mut self, bpm: Option<f64>, beats: f64) -> Result<(), Error> {
        if let Some(bpm) = bpm.filter(|bpm| !TEMPOS.contains(bpm)) {
            return Err(Error::Invalid(format!(
                "`bpm` must be from {} to {}, and {bpm} is not",
                TEMPOS.start(),
                TEMPOS.end()
            )));
        }
        self.start = bpm.map(|bpm| (beats.clamp(0.0, u32::MAX.into()), bpm));
        self.seconds = 0.0;
        Ok(())
    }

    /// A tap puts the beat, which is at `beat`, on it. From the second on, taps give the tempo too.
    pub fn tap(&mut self, now: Stamp, beat: Beat) -> Option<Command> {
        if self.taps.last().is_some_and(|last| now.seconds() - last.seconds() > LONGEST_PAUSE) {
            self.taps.clear();
        }
        self.taps.push(now);
        self.taps.drain(..self.taps.len().saturating_sub(MAX_TAPS));
        let tapped = 60.0 * (self.taps.len() - 1) as f64 / (now.seconds() - self.taps[0].seconds());
        let bpm = [tapped, beat.bpm].into_iter().find(|bpm| TEMPOS.contains(bpm))?;
        Some(Command::Tempo { bpm: Some(bpm), beats: Some(beat.beats().round()) })
    }
}
