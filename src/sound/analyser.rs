//! Turns samples into signals as they come, with no look ahead.

use std::borrow::Cow;

use super::bands::{BANDS, Bands, band_above};
use super::beat::Tracker;
use super::{Audio, Beat, Profile, RATE, STEP_SAMPLES, Signals};

/// Samples between two looks at the spectrum: a third of a step.
const HOP: usize = STEP_SAMPLES / 3;
const HOP_SECONDS: f32 = HOP as f32 / RATE as f32;

/// No level is raised further than to make this amplitude 1, or a quiet room would dance. It is -50 dB.
const QUIETEST: f32 = 0.003;

/// In seconds, the times in which a peak is forgotten and a level falls, each to 1/e.
const PEAK_MEMORY: f32 = 11.0;
const RELEASE: f32 = 0.12;

/// In hertz, and the least share of the whole sound's peak that counts as 1 there. Music has little power up high.
const RANGES: [([f32; 2], f32); 4] =
    [([0.0, 20_000.0], 1.0), ([0.0, 250.0], 0.25), ([250.0, 4000.0], 0.25), ([4000.0, 20_000.0], 0.06)];

/// Changes count by their ratio down to this far below the peak, and by their size from there.
const COMPRESSION: f32 = 55.0;

/// How much a rise counts, from the lowest band to the highest. Cymbals often fall between the beats.
const WEIGHTS: [f32; 5] = [1.5, 1.0, 1.0, 1.45, 0.5];

/// An onset is a rise that beats the usual one by this factor and this much more.
const ONSET_RATIO: f32 = 2.0;
const ONSET_MARGIN: f32 = 2.0;

/// In seconds: the least time between onsets, and the time without any after which the beat stops.
const ONSET_GAP: f32 = 0.08;
const BEAT_PATIENCE: f32 = 5.0;

#[derive(Default)]
pub struct Analyser {
    /// Less than a hop.
    waiting: Vec<i16>,
    hops: u64,
    levels: Levels,
    tracker: Tracker,
}

/// How loud the sound is, and when it last started.
#[derive(Clone)]
struct Levels {
    bands: Bands,
    /// One for each of `RANGES`.
    meters: [Meter; 4],
    amplitudes: [f32; BANDS],
    /// The compressed bands of the last hops, the latest first.
    earlier: [[f32; BANDS]; 4],
    usual_rise: f32,
    since_onset: f32,
    /// Since the last long silence.
    onsets: u32,
}

#[derive(Clone, Copy)]
struct Meter {
    peak: f32,
    level: f32,
}

impl Meter {
    fn follow(&mut self, amplitude: f32, least_peak: f32) {
        self.peak = (self.peak * (1.0 - HOP_SECONDS / PEAK_MEMORY)).max(amplitude).max(least_peak);
        self.level = (self.level * (1.0 - HOP_SECONDS / RELEASE)).max(amplitude / self.peak);
    }
}

impl Default for Levels {
    fn default() -> Self {
        Self {
            bands: Bands::default(),
            meters: [Meter { peak: QUIETEST, level: 0.0 }; 4],
            amplitudes: [0.0; BANDS],
            earlier: [[0.0; BANDS]; 4],
            usual_rise: 0.0,
            since_onset: f32::INFINITY,
            onsets: 0,
        }
    }
}

impl Analyser {
    /// How the samples are cut into pieces makes no difference.
    pub fn hear(&mut self, samples: &[i16]) {
        self.waiting.extend_from_slice(samples);
        let whole = self.waiting.len() / HOP * HOP;
        for hop in self.waiting.drain(..whole).as_slice().chunks(HOP) {
            let rise = self.levels.hear(hop);
            self.hops += 1;
            if self.hops.is_multiple_of(2) {
                self.tracker.follow(rise, self.levels.onsets);
            }
        }
    }

    /// To four decimals, which keeps recordings short and lets silence be exactly 0.
    pub fn signals(&self) -> Signals {
        // A copy hears the newest samples, so that an onset does not wait for its hop to end.
        let mut levels = Cow::Borrowed(&self.levels);
        if !self.waiting.is_empty() {
            levels.to_mut().hear(&self.waiting);
        }
        let [level, bass, mid, high] = levels.meters.map(|meter| tidy(meter.level.into()));
        let onset = tidy((-levels.since_onset / RELEASE).exp().into());
        let Beat { phase, count, bpm } = self.tracker.beat();
        Signals {
            audio: Audio { level, bass, mid, high, onset },
            beat: Beat { phase: tidy(phase), count, bpm: tidy(bpm) },
        }
    }

    pub fn profile(&self) -> Profile {
        self.levels.amplitudes.map(|amplitude| (255.0 * (1.0 + amplitude.log10() / 3.0)) as u8).into()
    }
}

impl Levels {
    /// Moves on by one hop, and gives its rise.
    fn hear(&mut self, samples: &[i16]) -> f32 {
        let powers = self.bands.hear(samples);
        let mut loudest = QUIETEST;
        for (meter, ([low, high], share)) in self.meters.iter_mut().zip(RANGES) {
            meter.follow(
                powers[band_above(low)..band_above(high)].iter().sum::<f32>().sqrt(),
                loudest * share,
            );
            loudest = loudest.max(meter.peak);
        }
        self.amplitudes = powers.map(|power| power.sqrt() / loudest);

        let rise = self.rise();
        self.since_onset += HOP_SECONDS;
        if rise > self.usual_rise * ONSET_RATIO + ONSET_MARGIN && self.since_onset > ONSET_GAP {
            self.since_onset = 0.0;
            self.onsets += 1;
        } else if self.since_onset > BEAT_PATIENCE {
            self.onsets = 0;
        }
        self.usual_rise += (rise - self.usual_rise) * HOP_SECONDS;
        rise
    }

    /// The spectral flux: by how much the bands have grown louder than they just were.
    fn rise(&mut self) -> f32 {
        let now = self.amplitudes.map(|amplitude| (COMPRESSION * amplitude).ln_1p());
        let [_, before, _, long_before] = &self.earlier;
        let rise = (0..BANDS)
            .map(|band| weight(band) * (now[band] - before[band].max(long_before[band])).max(0.0))
            .sum();
        self.earlier.rotate_right(1);
        self.earlier[0] = now;
        rise
    }
}

fn weight(band: usize) -> f32 {
    let place = (band * (WEIGHTS.len() - 1)) as f32 / (BANDS - 1) as f32;
    let (below, above) = (WEIGHTS[place.floor() as usize], WEIGHTS[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

fn tidy(number: f64) -> f64 {
    (number * 1e4).floor() / 1e4
}
