//! A sound file, heard through once, so that any step of it can be looked up. It starts again at its end.

use std::ops::Range;
use std::sync::Arc;

use symphonia::core::io::MediaSource;

use super::{Analyser, Heard, Profile, STEP_SAMPLES, Samples, Signals, Spectra, decode};

pub struct Track {
    /// Left and right in turn, filled up to a whole step.
    stereo: Vec<i16>,
    /// What has been heard by the end of each step.
    steps: Vec<(Signals, Profile)>,
}

impl Track {
    /// The error names the cause.
    pub fn read(source: impl MediaSource + 'static) -> Result<Self, String> {
        let mut stereo = decode::decode(Box::new(source))?;
        let length = stereo.len().div_ceil(2 * STEP_SAMPLES);
        stereo.resize(length * 2 * STEP_SAMPLES, 0);
        let mut analyser = Analyser::default();
        let steps = stereo.chunks(2 * STEP_SAMPLES).map(|step| {
            analyser.hear(&mono(step).collect::<Vec<_>>());
            (analyser.signals(), analyser.profile())
        });
        Ok(Self { steps: steps.collect(), stereo })
    }

    /// In steps.
    pub fn length(&self) -> u64 {
        self.steps.len() as u64
    }

    /// Left and right, at any sample.
    pub fn frame(&self, index: u64) -> [i16; 2] {
        let frames = self.stereo.as_chunks().0;
        frames[(index % frames.len() as u64) as usize]
    }

    /// What has been heard after `step` steps, without the samples.
    pub fn heard(&self, step: u64) -> Heard {
        let Some(last) = step.checked_sub(1) else { return Heard::default() };
        let (mut signals, profile) = self.steps[(last % self.length()) as usize].clone();
        let beats_in_a_lap = self.steps[self.steps.len() - 1].0.beat.count + 1;
        signals.beat.count =
            ((last / self.length()) as u32).wrapping_mul(beats_in_a_lap).wrapping_add(signals.beat.count);
        Heard { signals, profile, samples: Samples::default() }
    }

    /// What brings `Spectra` from one step to another: those between, or after a jump all that they remember.
    pub fn samples(&self, from: Option<u64>, to: u64) -> Samples {
        let is_near = |from: &u64| (*from..=from + Spectra::MEMORY).contains(&to);
        let length = from.filter(is_near).map_or(Spectra::MEMORY, |from| to - from);
        let silence = std::iter::repeat_n(0, length.saturating_sub(to) as usize * STEP_SAMPLES);
        Samples(silence.chain(self.mono(to.saturating_sub(length)..to)).collect())
    }

    fn mono(&self, steps: Range<u64>) -> impl Iterator<Item = i16> {
        let start = |step| (step % self.length()) as usize * 2 * STEP_SAMPLES;
        steps.flat_map(move |step| mono(&self.stereo[start(step)..][..2 * STEP_SAMPLES]))
    }
}

/// A track's own spectra, as they are at some step.
pub struct Playhead {
    track: Arc<Track>,
    step: Option<u64>,
    spectra: Spectra,
}

impl Playhead {
    pub fn new(track: Arc<Track>) -> Self {
        Self { track, step: None, spectra: Spectra::default() }
    }

    pub fn at(&mut self, step: u64) -> &Spectra {
        self.spectra.hear(&self.track.samples(self.step.replace(step), step));
        &self.spectra
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.track.stereo[..])
    }
}

pub(super) fn mono(stereo: &[i16]) -> impl Iterator<Item = i16> {
    stereo.as_chunks().0.iter().map(|[left, right]| left.midpoint(*right))
}
