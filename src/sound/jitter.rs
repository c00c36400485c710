//! Passes sound from a device, which gives it in uneven pieces by a clock of its own, to a reader of even steps.

use std::collections::VecDeque;

use super::{RATE, STEP_SAMPLES, StereoStep};

/// Frames that are kept in hand for a piece that comes late: 83 ms.
const CUSHION: usize = 5 * STEP_SAMPLES;

#[derive(Default)]
pub struct JitterBuffer {
    waiting: VecDeque<[i16; 2]>,
    is_flowing: bool,
}

impl JitterBuffer {
    pub fn push(&mut self, frames: &[[i16; 2]]) {
        self.waiting.extend(frames);
        self.keep(RATE as usize);
    }

    /// Silent while the cushion fills.
    pub fn take(&mut self) -> StereoStep {
        if !self.is_flowing && self.waiting.len() >= CUSHION {
            self.keep(CUSHION);
            self.is_flowing = true;
        }
        let waiting = self.waiting.len();
        self.is_flowing &= waiting > STEP_SAMPLES;
        if !self.is_flowing {
            return [[0; 2]; STEP_SAMPLES];
        }
        // The two clocks drift apart, which a step of one frame more or fewer makes up for.
        let count = STEP_SAMPLES + usize::from(waiting > CUSHION + STEP_SAMPLES)
            - usize::from(waiting < CUSHION - STEP_SAMPLES);
        let step = std::array::from_fn(|index| {
            let place = (index * count) as f32 / STEP_SAMPLES as f32;
            let [before, after] = [0, 1].map(|next| self.waiting[place as usize + next].map(f32::from));
            [0, 1].map(|side| (before[side] + (after[side] - before[side]) * place.fract()).round() as i16)
        });
        self.waiting.drain(..count);
        step
    }

    fn keep(&mut self, newest: usize) {
        self.waiting.drain(..self.waiting.len().saturating_sub(newest));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_that_runs_fast_or_slow_is_followed_without_a_gap_or_a_growing_delay() {
        const PIECE: usize = 1024;
        // It goes up and down by one a frame, so that any break shows.
        let wave = |index: usize| [(index % 2000).abs_diff(1000) as i16 + 1; 2];
        for pace in [0.999, 1.001] {
            let (mut buffer, mut given, mut heard) = (JitterBuffer::default(), 0, Vec::new());
            for step in 0..4000 {
                while ((given + PIECE) as f64) < (step * STEP_SAMPLES) as f64 * pace {
                    buffer.push(&(given..given + PIECE).map(wave).collect::<Vec<_>>());
                    given += PIECE;
                }
                heard.extend(buffer.take().map(|[left, _]| left));
            }
            assert!(
                heard[2 * CUSHION..].windows(2).all(|pair| pair[0] > 0 && pair[0].abs_diff(pair[1]) <= 2)
            );
            assert!(buffer.waiting.len() < CUSHION + 2 * STEP_SAMPLES);
        }
    }
}
