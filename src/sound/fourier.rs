//! The spectrum of the latest samples.

use std::sync::{Arc, LazyLock};

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

/// Samples in a transform: 46 ms.
pub const LENGTH: usize = 2048;
pub const BINS: usize = LENGTH / 2;

static PLAN: LazyLock<Arc<dyn RealToComplex<f32>>> =
    LazyLock::new(|| RealFftPlanner::new().plan_fft_forward(LENGTH));

#[derive(Clone)]
pub struct Fourier {
    window: &'static [f32; LENGTH],
    /// Oldest first, from -1 to 1.
    samples: Vec<f32>,
    windowed: Vec<f32>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Fourier {
    pub fn new(window: &'static [f32; LENGTH]) -> Self {
        Self {
            window,
            samples: vec![0.0; LENGTH],
            windowed: PLAN.make_input_vec(),
            bins: PLAN.make_output_vec(),
            scratch: PLAN.make_scratch_vec(),
        }
    }

    pub fn push(&mut self, samples: &[i16]) {
        let fresh = &samples[samples.len().saturating_sub(LENGTH)..];
        self.samples.drain(..fresh.len());
        self.samples.extend(fresh.iter().map(|sample| f32::from(*sample) / 32768.0));
    }

    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// From 0 Hz to half the sample rate, unscaled.
    pub fn transform(&mut self) -> &[Complex32] {
        for index in 0..LENGTH {
            self.windowed[index] = self.samples[index] * self.window[index];
        }
        PLAN.process_with_scratch(&mut self.windowed, &mut self.bins, &mut self.scratch)
            .expect("the plan made these buffers");
        &self.bins[..BINS]
    }
}
