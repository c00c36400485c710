//! Timestamps around each call of a phase.

use std::sync::Arc;

use super::device::Gpu;
use super::fault::Fault;
use super::readback::Readback;
use super::tiles::Tile;

const CALLS_PER_SET: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;
const BYTES_PER_CALL: u64 = 2 * wgpu::QUERY_SIZE as u64;

pub struct Timer {
    sets: Vec<wgpu::QuerySet>,
    calls: usize,
}

impl Timer {
    /// `None` where the adapter cannot tell the time. A software driver tells it a pass late.
    pub fn new(gpu: &Gpu, calls: usize) -> Option<Self> {
        let can = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) && !gpu.is_software();
        can.then(|| Self::allocate(gpu, calls))
    }

    fn allocate(gpu: &Gpu, calls: usize) -> Self {
        let set = |first: usize| {
            let count = 2 * (calls - first).min(CALLS_PER_SET) as u32;
            gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("timer"),
                ty: wgpu::QueryType::Timestamp,
                count,
            })
        };
        Self { sets: (0..calls).step_by(CALLS_PER_SET).map(set).collect(), calls }
    }

    pub fn around_dispatch(&self, call: usize, tile: Tile) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        } = self.around_draw(call, tile)?;
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        })
    }

    /// From the start of its first tile to the end of its last.
    pub fn around_draw(&self, call: usize, tile: Tile) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let first = 2 * (call % CALLS_PER_SET) as u32;
        (tile.is_first() || tile.is_last).then_some(wgpu::RenderPassTimestampWrites {
            query_set: &self.sets[call / CALLS_PER_SET],
            beginning_of_pass_write_index: tile.is_first().then_some(first),
            end_of_pass_write_index: tile.is_last.then_some(first + 1),
        })
    }

    /// Waits for the calls, and gives each one's milliseconds.
    pub fn read(self, gpu: &Arc<Gpu>) -> Result<Vec<f64>, Fault> {
        // Apple's GPUs resolve timestamps without waiting for the passes that write them, as of wgpu 31:
        // <https://github.com/gfx-rs/wgpu/issues/9414>.
        gpu.wait(None)?;
        let bytes = self.calls as u64 * BYTES_PER_CALL;
        let readback = Readback::start(gpu, bytes, |encoder, staging| {
            let resolved =
                gpu.buffer("timer", bytes, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
            for (index, set) in self.sets.iter().enumerate() {
                encoder.resolve_query_set(
                    set,
                    0..set.count(),
                    &resolved,
                    (index * CALLS_PER_SET) as u64 * BYTES_PER_CALL,
                );
            }
            encoder.copy_buffer_to_buffer(&resolved, 0, staging, 0, bytes);
        })?;
        let milliseconds_per_tick = f64::from(gpu.queue.get_timestamp_period()) / 1e6;
        readback.wait(|bytes| {
            let stamps: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(bytes);
            stamps
                .iter()
                .map(|[start, end]| end.saturating_sub(*start) as f64 * milliseconds_per_tick)
                .collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_are_resolved_only_after_a_wait() {
        let gpu = Gpu::open().unwrap();
        let timer = Timer::allocate(&gpu, 1);
        let (device, queue, set) = (gpu.device.clone(), gpu.queue.clone(), timer.sets[0].clone());
        // As on Apple's GPUs, the pass writes them only once somebody has waited.
        gpu.queue.on_submitted_work_done(move || {
            let mut encoder = device.create_command_encoder(&Default::default());
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set: &set,
                beginning_of_pass_write_index: Some(0),
                end_of_pass_write_index: Some(1),
            });
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            queue.submit([encoder.finish()]);
        });
        assert!(timer.read(&gpu).unwrap()[0] > 0.0);
    }
}
