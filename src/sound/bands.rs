//! How loud each part of the spectrum is, with as little delay as can be.

use std::f32::consts::FRAC_PI_2;
use std::sync::LazyLock;

use super::RATE;
use super::fourier::{Fourier, LENGTH};

pub const BANDS: usize = 40;

/// In hertz.
const RANGE: [f32; 2] = [30.0, 16_000.0];
const HERTZ_PER_BIN: f32 = RATE as f32 / LENGTH as f32;

/// The window rises slowly and falls within this many samples, so that the newest sound counts in full after 6 ms.
const FALL: usize = 256;

static WINDOW: LazyLock<[f32; LENGTH]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let height = (index as f32 / (LENGTH - FALL) as f32).min((LENGTH - index) as f32 / FALL as f32);
        (height * FRAC_PI_2).sin().powi(2)
    })
});

/// Makes a full-scale sine's power 1. The window's mean square is 3/8.
const SCALE: f32 = 4.0 / (0.375 * (LENGTH * LENGTH) as f32);

/// Each band's first bin, and the end of the last: even in pitch, where bins are fine enough for that.
static EDGES: LazyLock<[usize; BANDS + 1]> = LazyLock::new(|| {
    let [low, high] = RANGE.map(|hertz| hertz / HERTZ_PER_BIN);
    std::array::from_fn(|band| {
        ((low * (high / low).powf(band as f32 / BANDS as f32)).round() as usize).max(band + 1)
    })
});

/// The first band that lies above a frequency.
pub fn band_above(hertz: f32) -> usize {
    EDGES.partition_point(|bin| (*bin as f32) < hertz / HERTZ_PER_BIN).min(BANDS)
}

#[derive(Clone)]
pub struct Bands(Fourier);

impl Default for Bands {
    fn default() -> Self {
        Self(Fourier::new(&WINDOW))
    }
}

impl Bands {
    /// The power in each band, once these samples have been heard too.
    pub fn hear(&mut self, samples: &[i16]) -> [f32; BANDS] {
        self.0.push(samples);
        let (bins, edges) = (self.0.transform(), &*EDGES);
        std::array::from_fn(|band| {
            bins[edges[band]..edges[band + 1]].iter().map(|bin| bin.norm_sqr()).sum::<f32>() * SCALE
        })
    }
}
