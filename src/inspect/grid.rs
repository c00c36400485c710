//! Lays out a call's pixels or threads as a picture.

use super::occasion::{Occasion, picture_slot, target_size};
use crate::effect::Work;
use crate::gpu::ProbeBuffer;
use crate::picture::MAX_SIDE;
use crate::renderer::Snapshot;
use crate::shader::probe::Window;

#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    /// How many invocations lie along the call's first two axes.
    pitch: [u32; 2],
    columns: u32,
    pub size: [u32; 2],
    /// Threads that come in one row are wrapped into lines.
    pub is_wrapped: bool,
    pub has_depth: bool,
}

impl Grid {
    pub fn of(occasion: Occasion, snapshot: &Snapshot) -> Self {
        let (call, pass) = (occasion.call(snapshot), &snapshot.plan().passes[occasion.pass]);
        let size_of = |slot| target_size(snapshot, slot);
        let flat = |pitch: [u32; 2], size| Self {
            pitch,
            columns: pitch[0],
            size,
            is_wrapped: false,
            has_depth: false,
        };
        let group = pass.stages[0].entry.workgroup_size;
        let [width, height, depth] =
            [0, 1, 2].map(|axis| call.counts[axis].saturating_mul(group[axis]).max(1));
        match &pass.work {
            Work::Draw { raster, .. } => {
                let size = size_of(call.targets[0].0).expect("a draw has a target");
                Self { has_depth: raster.depth, ..flat(size, size) }
            }
            Work::Compute { counts, .. } if counts.len() == 1 => {
                let threads = width.saturating_mul(height).saturating_mul(depth);
                let columns = threads.isqrt().next_power_of_two();
                Self {
                    columns,
                    is_wrapped: true,
                    ..flat([width, height], [columns, threads.div_ceil(columns)])
                }
            }
            _ => {
                // Whole workgroups overhang the target that they are for.
                let fits = |size: &[u32; 2]| {
                    depth == 1 && [0, 1].map(|axis| size[axis].div_ceil(group[axis])) == call.counts[..2]
                };
                let target = call
                    .writes
                    .iter()
                    .copied()
                    .chain([picture_slot(snapshot)])
                    .filter_map(size_of)
                    .find(fits);
                flat([width, height], target.unwrap_or([width, height.saturating_mul(depth)]))
            }
        }
    }

    /// All of it, with as few places skipped as `within` and the GPU's memory allow.
    pub fn whole(self, within: Option<u32>, snapshot: &Snapshot) -> Window {
        let sized = |stride| self.size.map(|side: u32| side.div_ceil(stride));
        let least = self.size[0].max(self.size[1]).div_ceil(within.unwrap_or(MAX_SIDE).clamp(1, MAX_SIDE));
        let fits = |&stride: &u32| ProbeBuffer::bytes(sized(stride)) <= snapshot.build().gpu.max_buffer();
        let stride = (least..).find(fits).expect("one cell always fits");
        Window { stride, size: sized(stride), ..self.no_cells() }
    }

    /// One place, with each of its values listed.
    pub fn only(self, origin: [u32; 2]) -> Window {
        Window { origin, size: [1, 1], lists: 1, ..self.no_cells() }
    }

    pub fn no_cells(self) -> Window {
        let depth_mask = if self.has_depth { u32::MAX } else { 0 };
        Window { pitch: self.pitch, columns: self.columns, stride: 1, depth_mask, ..Window::default() }
    }

    /// The place of the thread or pixel with this index, row by row.
    pub fn place(self, index: u32) -> Option<[u32; 2]> {
        Some([index % self.size[0], index / self.size[0]]).filter(|[_, y]| *y < self.size[1])
    }
}

/// The size of a picture with pixels skipped, until neither side is longer than `within`.
pub fn thinned(size: [u32; 2], within: Option<u32>) -> [u32; 2] {
    let stride = size[0].max(size[1]).div_ceil(within.unwrap_or(u32::MAX).max(1));
    size.map(|side| side.div_ceil(stride))
}
