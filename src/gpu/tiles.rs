//! Cuts slow work into short submissions. A driver resets a GPU that spends a few seconds on one.

use std::time::Duration;

use super::device::Gpu;

/// A weak GPU draws this many pixels within Windows' two seconds, even if each spends all of the usual loop budget.
const SIDE: u32 = 512;

/// Each tile runs the vertex stage again, which would multiply the cost of a large mesh.
const MAX_VERTICES: u64 = 1 << 16;

/// Far enough below any watchdog's patience for a picture that grows slower to be noticed in time.
pub const SLOW: Duration = Duration::from_millis(250);

/// The part of a call that one submission does.
#[derive(Clone, Copy)]
pub struct Tile {
    /// Left, top, width and height.
    pub area: Option<[u32; 4]>,
    pub is_first: bool,
    pub is_last: bool,
}

impl Tile {
    pub const WHOLE: Self = Self { area: None, is_first: true, is_last: true };

    pub fn cover([width, height]: [u32; 2], vertices: u64) -> Vec<Self> {
        if vertices > MAX_VERTICES {
            return vec![Self::WHOLE];
        }
        let columns = width.div_ceil(SIDE);
        let count = columns * height.div_ceil(SIDE);
        let tile = |index: u32| {
            let (left, top) = (index % columns * SIDE, index / columns * SIDE);
            let area = Some([left, top, SIDE.min(width - left), SIDE.min(height - top)]);
            Self { area, is_first: index == 0, is_last: index + 1 == count }
        };
        (0..count).map(tile).collect()
    }
}

/// When a phase was timed, and found quick enough to be submitted whole.
#[derive(Clone, Copy)]
pub struct FoundQuick {
    slow_waits: u32,
    pixels: u32,
}

impl FoundQuick {
    pub fn now(gpu: &Gpu, [width, height]: [u32; 2]) -> Self {
        Self { slow_waits: gpu.slow_waits(), pixels: width * height }
    }

    /// Until anything on the GPU is slow, or the picture has doubled.
    pub fn holds(self, now: Self) -> bool {
        now.slow_waits == self.slow_waits && now.pixels < 2 * self.pixels
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tiles_are_small_and_cover_each_pixel_once() {
        let config =
            ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() };
        proptest!(config, |(size in [1..=8192_u32, 1..=8192_u32], at in [0.0..1.0, 0.0..1.0])| {
            let areas: Vec<_> = Tile::cover(size, 3).iter().filter_map(|tile| tile.area).collect();
            let [x, y] = [0, 1].map(|axis| (at[axis] * f64::from(size[axis])) as u32);
            let holds = |&&[left, top, width, height]: &&[u32; 4]| {
                (left..left + width).contains(&x) && (top..top + height).contains(&y)
            };
            prop_assert_eq!(areas.iter().filter(holds).count(), 1);
            prop_assert_eq!(areas.iter().map(|area| area[2] * area[3]).sum::<u32>(), size[0] * size[1]);
            prop_assert!(areas.iter().all(|area| area[2].max(area[3]) <= SIDE));
        });
    }
}
