//! The textures that shaders read, all from one transform a step.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::STEP_SAMPLES;
use super::fourier::{BINS, Fourier, LENGTH};
use crate::texture::{Dimension, Image, SoundView, Texels};

/// Web Audio's `AnalyserNode` at its defaults, as Shadertoy has it.
static BLACKMAN: LazyLock<[f32; LENGTH]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let angle = TAU * index as f32 / LENGTH as f32;
        0.42 - 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos()
    })
});
const DECIBELS: [f32; 2] = [-100.0, -30.0];
const WIDTH: usize = 512;

/// In Bonzomatic a sine of amplitude 1 reads 2. Through the window it has a magnitude of 0.21.
const BONZOMATIC_GAIN: f32 = 2.0 / 0.21;
const INTEGRAL_WRAP: f32 = 1024.0;

#[derive(Clone)]
pub struct Spectra {
    fourier: Fourier,
    bins: Vec<Bin>,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    now: f32,
    /// Each keeps a share of itself from step to step: 0.8 as in Web Audio, 0.9 and 0.6 as in Bonzomatic.
    analysed: f32,
    smoothed: f32,
    eased: f32,
    /// The sum of `eased`.
    integral: f32,
}

impl Default for Spectra {
    fn default() -> Self {
        Self { fourier: Fourier::new(&BLACKMAN), bins: vec![Bin::default(); BINS] }
    }
}

impl Spectra {
    /// Steps after which the smoothing has forgotten all that came before.
    pub const MEMORY: u64 = 128;

    /// Takes one step's samples, however many or few a device gave, or those of several steps.
    pub fn hear(&mut self, samples: &[i16]) {
        let steps = ((samples.len() + STEP_SAMPLES / 2) / STEP_SAMPLES).max(1);
        for step in samples.chunks(samples.len().div_ceil(steps).max(1)) {
            self.fourier.push(step);
            for (bin, complex) in self.bins.iter_mut().zip(self.fourier.transform()) {
                // The offset keeps silence from decaying into subnormal numbers, which are slow.
                let magnitude = complex.norm_sqr().sqrt() / LENGTH as f32 + 1e-20;
                bin.now = magnitude * BONZOMATIC_GAIN;
                bin.analysed = 0.8 * bin.analysed + 0.2 * magnitude;
                bin.smoothed = 0.9 * bin.smoothed + 0.1 * bin.now;
                bin.eased = 0.6 * bin.eased + 0.4 * bin.now;
                bin.integral += bin.eased;
                if bin.integral > INTEGRAL_WRAP {
                    bin.integral -= INTEGRAL_WRAP;
                }
            }
        }
    }

    pub fn image(&self, view: SoundView) -> Image {
        let samples = self.fourier.samples();
        let row = |height: fn(&Bin) -> f32| floats(self.bins.iter().map(height));
        match view {
            SoundView::Shadertoy => {
                let [least, most] = DECIBELS;
                let wave = samples[..WIDTH].iter().map(|sample| 128.0 * (1.0 + sample));
                let spectrum = self.bins[..WIDTH].iter();
                let spectrum =
                    spectrum.map(|bin| 255.0 * (20.0 * bin.analysed.log10() - least) / (most - least));
                // The top row comes first, and Shadertoy counts from the bottom.
                let greys =
                    wave.chain(spectrum).flat_map(|grey| [grey as u8, grey as u8, grey as u8, u8::MAX]);
                flat(WIDTH, 2, Texels::Bytes(greys.collect()))
            }
            SoundView::Wave => floats(samples[LENGTH - WIDTH..].iter().map(|sample| 0.5 + 0.5 * sample)),
            SoundView::Spectrum => row(|bin| bin.now),
            SoundView::Smoothed => row(|bin| bin.smoothed),
            SoundView::Integrated => row(|bin| bin.integral),
        }
    }
}

fn floats(greys: impl ExactSizeIterator<Item = f32>) -> Image {
    flat(greys.len(), 1, Texels::Floats(greys.flat_map(|grey| [grey, grey, grey, 1.0]).collect()))
}

fn flat(width: usize, height: u32, texels: Texels) -> Image {
    Image { mipmaps: false, ..Image::new([width as u32, height, 1], Dimension::Flat, texels) }
}
