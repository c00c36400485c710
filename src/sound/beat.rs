//! Finds the beat as the sound comes.
//!
//! A hidden Markov model holds the odds of every period, and of every time since the last beat. A rise in the
//! spectrum favours those for which a beat falls now, and more so the periods at which rises have been repeating.
//! The beat that is given out is a steady oscillator, drawn towards the likeliest of them.

use std::f32::consts::TAU;
use std::ops::Range;

use super::Beat;

/// Calls of `Tracker::follow` in a second. All times here are counted in them.
const TICKS_PER_SECOND: f32 = 90.0;

/// From 208 beats a minute down to 60.
const PERIODS: Range<usize> = 26..91;
/// People tap near 120, and each octave from there costs this much, squared.
const USUAL_PERIOD: f32 = 45.0;
const OCTAVE_COST: f32 = 0.5;
/// How fast the odds of a change of tempo fall with its logarithm, and by how many ticks a period may change at once.
const STEADINESS: f32 = 33.0;
const REACH: usize = 8;
/// Keeps every period possible, for when the music changes.
const LEAST_ODDS: f32 = 1e-9;

/// The share of a new rise in the smoothed one, and the ticks over which its mean, its spread and its repeats are kept.
const SMOOTHING: f32 = 0.4;
const MEAN_MEMORY: f32 = 90.0;
const SPREAD_MEMORY: f32 = 245.0;
const REPEAT_MEMORY: f32 = 545.0;
/// In standard deviations. One crash must not outweigh the pulse.
const MAX_STRENGTH: f32 = 2.95;

/// The logarithm of a beat's odds is made of these.
const STRENGTH_GAIN: f32 = 0.7;
const REPEAT_GAIN: f32 = 2.4;
const BEAT_COST: f32 = 0.5;

/// The share of its error that the oscillator makes up in a tick, and the ticks by which a rise trails its sound.
const PULL: f32 = 0.08;
const LEAD: f32 = 0.95;

/// One sound that starts and stops has no beat.
const LEAST_ONSETS: u32 = 3;

pub struct Tracker {
    ticks: f32,
    smoothed: f32,
    mean: f32,
    variance: f32,
    /// The latest first.
    strengths: Vec<f32>,
    /// Their autocorrelation, by lag.
    repeats: Vec<f32>,
    tempos: Vec<Hypothesis>,
    beats: f64,
    bpm: f32,
}

/// That the music has one period.
struct Hypothesis {
    period: usize,
    /// By the ticks since the last beat.
    odds: Vec<f32>,
    total: f32,
    /// The logarithm of how likely the period is in any music.
    prior: f32,
    /// The periods that can follow, by their index, with their odds.
    successors: Vec<(usize, f32)>,
}

impl Hypothesis {
    fn new(period: usize) -> Self {
        let near = PERIODS.enumerate().filter(|(_, next)| next.abs_diff(period) <= REACH);
        let odds = |next: usize| (-STEADINESS * (next as f32 / period as f32).ln().abs()).exp();
        let sum: f32 = near.clone().map(|(_, next)| odds(next)).sum();
        Self {
            period,
            odds: vec![1.0 / period as f32; period],
            total: 1.0,
            prior: -OCTAVE_COST * (period as f32 / USUAL_PERIOD).log2().powi(2),
            successors: near.map(|(index, next)| (index, odds(next) / sum)).collect(),
        }
    }
}

impl Default for Tracker {
    fn default() -> Self {
        Self {
            ticks: 0.0,
            smoothed: 0.0,
            mean: 0.0,
            variance: 0.0,
            strengths: vec![0.0; 4 * PERIODS.end],
            repeats: vec![0.0; 4 * PERIODS.end],
            tempos: PERIODS.map(Hypothesis::new).collect(),
            beats: 0.0,
            bpm: 0.0,
        }
    }
}

impl Tracker {
    /// `onsets` are those of the music so far. With none the beat stands still, and what follows is heard afresh.
    pub fn follow(&mut self, rise: f32, onsets: u32) {
        if onsets > 0 {
            let strength = self.standardize(rise);
            self.note_repeats(strength);
            self.weigh(strength);
            if onsets >= LEAST_ONSETS {
                self.advance_oscillator();
            }
        } else if self.ticks > 0.0 {
            *self = Self { beats: self.beats, ..Self::default() };
        }
    }

    pub fn beat(&self) -> Beat {
        Beat::at(self.beats, self.bpm.into())
    }

    /// A rise in standard deviations from the mean of late.
    fn standardize(&mut self, rise: f32) -> f32 {
        self.ticks += 1.0;
        self.smoothed += (rise - self.smoothed) * SMOOTHING;
        self.mean += (self.smoothed - self.mean) / self.ticks.min(MEAN_MEMORY);
        let excess = self.smoothed - self.mean;
        self.variance += (excess * excess - self.variance) / self.ticks.min(SPREAD_MEMORY);
        (excess / (self.variance.sqrt() + 1e-3)).min(MAX_STRENGTH)
    }

    fn note_repeats(&mut self, strength: f32) {
        self.strengths.rotate_right(1);
        self.strengths[0] = strength;
        for (repeat, earlier) in self.repeats.iter_mut().zip(&self.strengths) {
            *repeat = *repeat * (1.0 - 1.0 / REPEAT_MEMORY) + strength * earlier;
        }
    }

    /// One step of the forward algorithm.
    fn weigh(&mut self, strength: f32) {
        let mut arrivals = [LEAST_ODDS; PERIODS.end - PERIODS.start];
        for tempo in &self.tempos {
            for (next, odds) in &tempo.successors {
                arrivals[*next] += tempo.odds[tempo.period - 1] * odds;
            }
        }
        let scale = self.tempos.iter().map(|tempo| tempo.total).sum::<f32>().recip();
        for (tempo, arrival) in self.tempos.iter_mut().zip(arrivals) {
            let (period, at) = (tempo.period, &self.repeats);
            // A beat also repeats at its half, at two and at four.
            let half = at[period / 2].midpoint(at[period.div_ceil(2)]);
            let repeat =
                (0.3 * half + at[period] + 0.7 * at[2 * period] + 0.5 * at[4 * period]) / (at[0] + 1.0);
            // By the period, since slow beats are weighed less often.
            let favour = (REPEAT_GAIN * repeat + tempo.prior) * period as f32 / USUAL_PERIOD;
            tempo.odds.rotate_right(1);
            tempo.odds[0] = arrival * (STRENGTH_GAIN * strength - BEAT_COST + favour).exp();
            tempo.total = 0.0;
            for odds in &mut tempo.odds {
                *odds *= scale;
                tempo.total += *odds;
            }
        }
    }

    /// Moves the oscillator on, never backwards.
    fn advance_oscillator(&mut self) {
        let total = |tempos: &[Hypothesis]| tempos.iter().map(|tempo| tempo.total).sum::<f32>();
        let likeliest = self.tempos.windows(5).max_by(|a, b| total(a).total_cmp(&total(b)));
        let likeliest = likeliest.expect("there are more than five periods");
        let period =
            likeliest.iter().map(|tempo| tempo.total * tempo.period as f32).sum::<f32>() / total(likeliest);
        let (mut x, mut y) = (0.0, 0.0);
        for tempo in likeliest {
            for (age, odds) in tempo.odds.iter().enumerate() {
                let (sine, cosine) = (TAU * age as f32 / tempo.period as f32).sin_cos();
                x += odds * cosine;
                y += odds * sine;
            }
        }
        let error = y.atan2(x) / TAU + (LEAD - 1.0) / period - self.beats.fract() as f32;
        self.beats += f64::from((1.0 / period + PULL * (error - error.round())).max(0.0));
        self.bpm = 60.0 * TICKS_PER_SECOND / period;
    }
}
