//! Brings stereo sound of any rate to `RATE`, piece by piece.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

use super::{RATE, quantize};

/// Frames to a piece. Half a piece is the delay.
const PIECE: usize = 256;

const CHANNELS: usize = 2;

const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;

pub struct Resampler {
    /// `None` where the rate is right as it is.
    fft: Option<Fft<f32>>,
    waiting: Vec<f32>,
    /// Samples of the filter's delay that are still to be dropped.
    delay: usize,
}

impl Resampler {
    pub fn new(rate: u32) -> Result<Self, String> {
        if !RATES.contains(&rate) {
            return Err(format!("it has {rate} samples a second, and the limits are {RATES:?}"));
        }
        let fft =
            (rate != RATE).then(|| Fft::new(rate as usize, RATE as usize, PIECE, CHANNELS, FixedSync::Both));
        let fft = fft.transpose().map_err(|error| error.to_string())?;
        let delay = fft.as_ref().map_or(0, |fft| fft.output_delay() * CHANNELS);
        Ok(Self { fft, waiting: Vec::new(), delay })
    }

    /// Both have their channels interleaved.
    pub fn convert(&mut self, samples: impl Iterator<Item = f32>, output: &mut Vec<i16>) {
        let Some(fft) = &mut self.fft else { return output.extend(samples.map(quantize)) };
        self.waiting.extend(samples);
        let frames = fft.input_frames_next();
        let pieces = self.waiting.chunks_exact(frames * CHANNELS);
        let left_over = pieces.remainder().len();
        for piece in pieces {
            let piece = InterleavedSlice::new(piece, CHANNELS, frames).expect("it has that many frames");
            let converted = fft.process(&piece, None).expect("it is the size that was asked for").take_data();
            let dropped = self.delay.min(converted.len());
            self.delay -= dropped;
            output.extend(converted[dropped..].iter().copied().map(quantize));
        }
        self.waiting.drain(..self.waiting.len() - left_over);
    }
}
