//! Cuts slow work into short submissions. A driver resets a GPU that spends a few seconds on one.

use index_vec::IndexVec;

use super::build::Build;
use super::device::Gpu;
use super::storage::Stored;
use crate::effect::{Call, Shape, SlotId, Work};

/// A weak GPU runs this many threads or pixels within Windows' two seconds, even if each spends all of the usual loop
/// budget.
pub const TILE_THREADS: u64 = 1 << 18;

/// Past this, tiles grow: a dispatch that would take days is better reset than waited for.
const MAX_TILES: u64 = 1024;

/// Each tile runs the vertex stage again, which would multiply the cost of a large mesh.
const MAX_VERTICES: u64 = 1 << 16;

/// What a call runs over. Its cells are pixels or workgroups.
#[derive(Clone, Copy)]
pub struct Grid {
    size: [u32; 3],
    threads_per_cell: u64,
    vertices: u64,
}

/// The cells of a call that one submission does.
#[derive(Clone, Copy)]
pub struct Tile {
    pub first: [u32; 3],
    /// `None` for all of them.
    pub size: Option<[u32; 3]>,
    pub is_last: bool,
}

impl Tile {
    pub const WHOLE: Self = Self { first: [0; 3], size: None, is_last: true };

    pub fn is_first(self) -> bool {
        self.first == [0; 3]
    }
}

impl Grid {
    pub fn of(call: &Call, build: &Build, stored: &IndexVec<SlotId, Stored>) -> Self {
        let pass = &build.plan.passes[call.pass];
        let target = call.targets.first().map(|&(slot, _)| &stored[slot].slot.shape);
        match (&pass.work, target) {
            (Work::Compute { .. }, _) => {
                let threads_per_cell = volume(pass.stages[0].entry.workgroup_size);
                Self { size: call.counts, threads_per_cell, vertices: 0 }
            }
            (_, Some(&Shape::Target { size: [width, height], .. })) => {
                Self { size: [width, height, 1], threads_per_cell: 1, vertices: volume(call.counts) }
            }
            _ => Self { size: [0; 3], threads_per_cell: 1, vertices: 0 },
        }
    }

    pub fn threads(self) -> u64 {
        volume(self.size) * self.threads_per_cell + self.vertices
    }

    /// Whole rows of cells where those fit, in order.
    pub fn tiles(self) -> Vec<Tile> {
        let mut room = (TILE_THREADS / self.threads_per_cell).max(volume(self.size) / MAX_TILES);
        if volume(self.size) <= room || self.vertices > MAX_VERTICES {
            return vec![Tile::WHOLE];
        }
        let sides = self.size.map(|cells| {
            let side = room.min(cells.into());
            room /= side;
            side as u32
        });
        let [columns, rows, layers] = [0, 1, 2].map(|axis| self.size[axis].div_ceil(sides[axis]));
        let count = columns * rows * layers;
        let tile = |index: u32| {
            let place = [index % columns, index / columns % rows, index / columns / rows];
            let first = [0, 1, 2].map(|axis| place[axis] * sides[axis]);
            let size = [0, 1, 2].map(|axis| sides[axis].min(self.size[axis] - first[axis]));
            Tile { first, size: Some(size), is_last: index + 1 == count }
        };
        (0..count).map(tile).collect()
    }
}

fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).product()
}

/// The state of things when a phase was found quick enough to be submitted whole.
#[derive(Clone, Copy)]
pub struct FoundQuick {
    slow_waits: u32,
    threads: u64,
}

impl FoundQuick {
    pub fn now(gpu: &Gpu, grids: impl Iterator<Item = Grid>) -> Self {
        Self { slow_waits: gpu.slow_waits(), threads: grids.map(Grid::threads).fold(0, u64::saturating_add) }
    }

    /// Until anything on the GPU is slow, or the phase's work has doubled.
    pub fn holds(self, now: Self) -> bool {
        now.slow_waits == self.slow_waits && now.threads / 2 <= self.threads
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tiles_are_small_and_cover_each_cell_once() {
        let config =
            ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() };
        let side = || (0.0..16.0).prop_map(|bits: f64| bits.exp2() as u32);
        proptest!(config, |(size in [side(), side(), side()], threads_per_cell in 1..=1024_u64, at: [u32; 3])| {
            let grid = Grid { size, threads_per_cell, vertices: 3 };
            let tiles: Vec<_> = grid.tiles().iter().map(|tile| (tile.first, tile.size.unwrap_or(size))).collect();
            let holds = |(first, sides): &&([u32; 3], [u32; 3])| {
                (0..3).all(|axis| (first[axis]..first[axis] + sides[axis]).contains(&(at[axis] % size[axis])))
            };
            prop_assert_eq!(tiles.iter().filter(holds).count(), 1);
            prop_assert_eq!(tiles.iter().map(|(_, sides)| volume(*sides)).sum::<u64>(), volume(size));
            let most = TILE_THREADS.max(grid.threads() / MAX_TILES);
            prop_assert!(tiles.iter().all(|(_, sides)| volume(*sides) * threads_per_cell <= most));
            prop_assert!(tiles.len() as u64 <= 4 * MAX_TILES);
        });
    }
}
