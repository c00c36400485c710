//! Calls to GPU commands.

use super::bindings::Bindings;
use super::blit::attachment;
use super::programs::{Build, Pipeline};
use super::storage::{Memory, Stored};
use super::timer::Timer;
use crate::effect::{Call, Work};

pub struct Encoder<'a> {
    pub build: &'a Build,
    pub stored: &'a mut [Stored],
    pub bindings: &'a mut Bindings,
    pub timer: Option<&'a Timer>,
    /// How many GPU passes it has recorded. With a timer, each call is one.
    pub passes: usize,
}

impl Encoder<'_> {
    pub fn encode(&mut self, commands: &mut wgpu::CommandEncoder, calls: &[Call]) {
        let passes = &self.build.plan.passes;
        // Dispatches in a row share a compute pass, which is much cheaper; but only whole passes can be timed.
        let shares =
            |call: &Call| self.timer.is_none() && matches!(passes[call.pass].work, Work::Compute { .. });
        let runs: Vec<_> = calls.chunk_by(|a, b| shares(a) && shares(b)).collect();
        for run in runs {
            match &passes[run[0].pass].work {
                Work::Compute { .. } => self.dispatch(commands, run),
                Work::Draw { raster, .. } => self.draw(commands, &run[0], raster.depth),
                Work::Zero(_) => self.zero(commands, &run[0]),
            }
            self.passes += 1;
        }
    }

    fn compute_pass<'c>(&self, commands: &'c mut wgpu::CommandEncoder, call: &Call) -> wgpu::ComputePass<'c> {
        let timestamp_writes = self.timer.map(|timer| {
            let (query_set, beginning_of_pass_write_index, end_of_pass_write_index) =
                timer.stamps(self.passes);
            wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index,
                end_of_pass_write_index,
            }
        });
        let label = Some(self.build.plan.passes[call.pass].name.as_str());
        commands.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes })
    }

    fn dispatch(&mut self, commands: &mut wgpu::CommandEncoder, calls: &[Call]) {
        let mut pass = self.compute_pass(commands, &calls[0]);
        for call in calls {
            let Pipeline::Compute(pipeline) = &self.build.program(call.pass).pipeline else { unreachable!() };
            let [x, y, z] = call.counts;
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.bindings.group(self.build, self.stored, call, 0), &[]);
            pass.dispatch_workgroups(x, y, z);
            self.swap(call);
        }
    }

    fn draw(&mut self, commands: &mut wgpu::CommandEncoder, call: &Call, depth: bool) {
        let Pipeline::Render(pipeline) = &self.build.program(call.pass).pipeline else { unreachable!() };
        let gpu = &self.build.gpu;
        let mut view = |&(slot, _): &(usize, _)| {
            let side = self.stored[slot].front ^ usize::from(call.swaps.contains(&slot));
            let Memory::Texture(view) = self.stored[slot].side(gpu, side) else { unreachable!() };
            view
        };
        let views: Vec<_> = call.targets.iter().map(&mut view).collect();
        let colors: Vec<_> =
            views.iter().zip(&call.targets).map(|(view, &(_, clear))| attachment(view, clear)).collect();
        let size = [views[0].texture().width(), views[0].texture().height()];
        let depth = depth.then(|| self.stored[call.targets[0].0].depth(gpu, size));
        let load = if call.clears_depth { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
        let mut pass = commands.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&self.build.plan.passes[call.pass].name),
            color_attachments: &colors,
            depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            timestamp_writes: self.timer.map(|timer| {
                let (query_set, beginning_of_pass_write_index, end_of_pass_write_index) =
                    timer.stamps(self.passes);
                wgpu::RenderPassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index,
                    end_of_pass_write_index,
                }
            }),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        for stage in 0..call.groups.len() {
            pass.set_bind_group(
                stage as u32,
                &self.bindings.group(self.build, self.stored, call, stage),
                &[],
            );
        }
        pass.draw(0..call.counts[0], 0..call.counts[1]);
        self.swap(call);
    }

    fn zero(&mut self, commands: &mut wgpu::CommandEncoder, call: &Call) {
        let Memory::Buffer(buffer) = self.stored[call.targets[0].0].contents(&self.build.gpu) else {
            unreachable!()
        };
        commands.clear_buffer(&buffer, 0, None);
        // A clear is no pass and cannot be timed, but every query must be written before it is read.
        if self.timer.is_some() {
            self.compute_pass(commands, call);
        }
    }

    fn swap(&mut self, call: &Call) {
        call.swaps.iter().for_each(|&slot| self.stored[slot].front ^= 1);
    }
}
