//! Calls to GPU commands.

use std::time::Instant;

use index_vec::IndexVec;

use super::bindings::Bindings;
use super::blit::Blit;
use super::build::Build;
use super::fault::Fault;
use super::programs::Pipeline;
use super::storage::Stored;
use super::tiles::{Grid, TILE_THREADS, Tile};
use super::timer::Timer;
use crate::effect::{Argument, Call, Raster, ResourceKind, Shape, SlotId, Work};
use crate::shader::{DispatchPart, PixelOffset};

/// Calls to a submission, so that the GPU works on the start of a long phase while the rest is recorded.
const BATCH: usize = 96;

/// How far right of and below its centre each pixel is sampled, in pixels.
pub type Offset = [f32; 2];

pub struct Encoder<'a> {
    pub build: &'a Build,
    pub stored: &'a mut IndexVec<SlotId, Stored>,
    pub bindings: &'a mut Bindings,
    pub timer: Option<&'a Timer>,
    /// No submission has more than a tile's threads.
    pub is_tiled: bool,
    /// With the picture's size. A target of another size holds a map or a table, and is drawn as usual.
    pub offset: Option<(Offset, [u32; 2])>,
    /// How many GPU passes it has recorded. With a timer, each call is one.
    pub passes: usize,
}

impl Encoder<'_> {
    /// Gives the last submission.
    pub fn submit(&mut self, mut calls: &[Call]) -> Result<Option<wgpu::SubmissionIndex>, Fault> {
        let mut last = None;
        while !calls.is_empty() {
            let (length, tiles) = self.next_batch(calls);
            let batch = calls.split_off(..length).expect("it is a part of them");
            for tile in tiles {
                last = Some(self.build.gpu.submit("passes", |commands| self.encode(commands, batch, tile))?);
            }
        }
        Ok(last)
    }

    /// Where the GPU cannot tell the time: runs each call alone, and gives its milliseconds.
    pub fn time_by_the_wall(&mut self, calls: &[Call]) -> Result<Vec<f64>, Fault> {
        let gpu = &self.build.gpu;
        gpu.finish()?;
        let time = |call| {
            let start = Instant::now();
            gpu.wait(self.submit(call)?)?;
            Ok(1e3 * start.elapsed().as_secs_f64())
        };
        calls.chunks(1).map(time).collect()
    }

    /// How many of the calls go together, and in which tiles. Only a lone call has several.
    fn next_batch(&self, calls: &[Call]) -> (usize, Vec<Tile>) {
        let calls = &calls[..calls.len().min(BATCH)];
        if !self.is_tiled {
            return (calls.len(), vec![Tile::WHOLE]);
        }
        let grid = |call| Grid::of(call, self.build, self.stored);
        let fitting = calls
            .iter()
            .scan(TILE_THREADS, |room, call| room.checked_sub(grid(call).threads()).map(|left| *room = left));
        (fitting.count().max(1), grid(&calls[0]).tiles())
    }

    /// Whole calls, or a tile of one.
    fn encode(&mut self, commands: &mut wgpu::CommandEncoder, calls: &[Call], tile: Tile) {
        let passes = &self.build.plan.passes;
        // Dispatches in a row share a compute pass, which is much cheaper; but only whole passes can be timed.
        let shares =
            |call: &Call| self.timer.is_none() && matches!(passes[call.pass].work, Work::Compute { .. });
        let runs: Vec<_> =
            calls.chunk_by(|a, b| shares(a) && shares(b) && self.stale_mipmaps(a).is_empty()).collect();
        for run in runs {
            match &passes[run[0].pass].work {
                Work::Compute { .. } => self.dispatch(commands, run, tile),
                Work::Draw { raster, .. } => self.draw(commands, &run[0], raster, tile),
                Work::Zero(_) => self.zero(commands, &run[0]),
            }
            if !tile.is_last {
                return;
            }
            for slot in self.stale_mipmaps(&run[run.len() - 1]) {
                let gpu = &self.build.gpu;
                gpu.blitter.make_mipmaps(commands, &self.stored[slot].contents(gpu).texture());
            }
            self.passes += 1;
        }
    }

    /// The slots whose mipmaps must be made anew after a call.
    fn stale_mipmaps(&self, call: &Call) -> Vec<SlotId> {
        let has_mipmaps =
            |&slot: &SlotId| matches!(self.stored[slot].slot.shape, Shape::Target { mipmaps: true, .. });
        call.writes.iter().copied().filter(|slot| call.is_last && has_mipmaps(slot)).collect()
    }

    fn compute_pass<'c>(
        &self,
        commands: &'c mut wgpu::CommandEncoder,
        call: &Call,
        tile: Tile,
    ) -> wgpu::ComputePass<'c> {
        let timestamp_writes = self.timer.and_then(|timer| timer.around_dispatch(self.passes, tile));
        let label = Some(self.build.plan.passes[call.pass].name.as_str());
        commands.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes })
    }

    fn dispatch(&mut self, commands: &mut wgpu::CommandEncoder, calls: &[Call], tile: Tile) {
        let mut pass = self.compute_pass(commands, &calls[0], tile);
        for call in calls {
            let Pipeline::Compute(pipeline) = &self.build.program(call.pass).pipeline else { unreachable!() };
            let [x, y, z] = tile.size.unwrap_or(call.counts);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.bindings.group(self.build, self.stored, call, 0), &[]);
            if self.build.gpu.has_watchdog {
                pass.set_immediates(0, bytemuck::bytes_of(&DispatchPart::new(tile.first, call.counts)));
            }
            pass.dispatch_workgroups(x, y, z);
            self.finish(call, tile, None);
        }
    }

    fn draw(&mut self, commands: &mut wgpu::CommandEncoder, call: &Call, raster: &Raster, tile: Tile) {
        let Shape::Target { size, .. } = self.stored[call.targets[0].0].slot.shape else { unreachable!() };
        let offset = self.offset.filter(|(_, picture)| *picture == size);
        let (offset, program) = offset
            .and_then(|(offset, _)| Some((offset, self.build.offset_program(call.pass, raster)?)))
            .unzip();
        let Pipeline::Render(pipeline) = &program.unwrap_or(self.build.program(call.pass)).pipeline else {
            unreachable!()
        };
        let multisample = raster.multisample && offset.is_none();
        let gpu = &self.build.gpu;
        let mut layers = Vec::new();
        for &(slot, clear) in &call.targets {
            let stored = &mut self.stored[slot];
            let layer = stored.layer(gpu, stored.front ^ usize::from(call.swaps.contains(&slot)), call.layer);
            let samples = multisample.then(|| stored.samples(gpu));
            if let Some(samples) =
                samples.as_ref().filter(|_| call.spreads && clear.is_none() && tile.is_first())
            {
                gpu.blitter.draw(commands, Blit::Copy, &layer.view, samples);
            }
            layers.push((layer, samples, clear.filter(|_| tile.is_first())));
        }
        let colors = layers.iter().map(|(layer, samples, clear)| match samples {
            Some(samples) => wgpu::RenderPassColorAttachment {
                resolve_target: tile.is_last.then_some(&layer.view),
                ..samples.attachment(*clear)
            },
            None => layer.attachment(*clear),
        });
        let colors: Vec<_> = colors.map(Some).collect();
        let depth = raster.depth.then(|| self.stored[call.targets[0].0].depth(gpu, call.layer, multisample));
        let load =
            if call.clears_depth && tile.is_first() { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
        let mut pass = commands.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&self.build.plan.passes[call.pass].name),
            color_attachments: &colors,
            depth_stencil_attachment: depth.as_ref().map(|layer| wgpu::RenderPassDepthStencilAttachment {
                view: &layer.view,
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            timestamp_writes: self.timer.and_then(|timer| timer.around_draw(self.passes, tile)),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        for stage in 0..call.groups.len() {
            let group = self.bindings.group(self.build, self.stored, call, stage);
            pass.set_bind_group(stage as u32, &group, &[]);
        }
        if let Some([x, y]) = offset {
            pass.set_viewport(-x, -y, size[0] as f32, size[1] as f32, 0.0, 1.0);
            pass.set_immediates(0, bytemuck::bytes_of(&self.pixel_offset(call, [x, y], size)));
        }
        if let Some([width, height, _]) = tile.size {
            pass.set_scissor_rect(tile.first[0], tile.first[1], width, height);
        }
        pass.draw(0..call.counts[0], 0..call.counts[1]);
        self.finish(call, tile, offset);
    }

    fn pixel_offset(&self, call: &Call, offset: Offset, size: [u32; 2]) -> PixelOffset {
        let mut offset = PixelOffset::new(offset, size);
        for (binding, argument) in (0..).zip(&call.groups[0]) {
            if let Some(Stored { slot, .. }) = self.moved(argument) {
                let kind = &self.build.plan.resources[slot.resource].kind;
                offset
                    .allow_for(binding, matches!(kind, ResourceKind::Image { request, .. } if request.flip));
            }
        }
        offset
    }

    /// The texture that an argument reads, if that holds the offset.
    fn moved(&self, argument: &Argument) -> Option<&Stored> {
        let &Argument::Slot { slot, writable: false } = argument else { return None };
        Some(&self.stored[slot]).filter(|stored| stored.has_offset)
    }

    fn zero(&mut self, commands: &mut wgpu::CommandEncoder, call: &Call) {
        let buffer = self.stored[call.targets[0].0].contents(&self.build.gpu).buffer();
        commands.clear_buffer(&buffer, 0, None);
        // A clear is no pass and cannot be timed, but every query must be written before it is read.
        if self.timer.is_some() {
            self.compute_pass(commands, call, Tile::WHOLE);
        }
    }

    /// After a call's last part, swaps its pairs and notes whether its targets hold the offset.
    fn finish(&mut self, call: &Call, tile: Tile, offset: Option<Offset>) {
        if !(call.is_last && tile.is_last) {
            return;
        }
        let has_offset =
            offset.is_some() || call.groups[0].iter().any(|argument| self.moved(argument).is_some());
        for &slot in &call.writes {
            let stored = &mut self.stored[slot];
            stored.front ^= usize::from(call.swaps.contains(&slot));
            stored.has_offset = has_offset && matches!(stored.slot.shape, Shape::Target { .. });
        }
    }
}
