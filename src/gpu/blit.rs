//! Draws one texture over another: for the window, previews and mipmaps.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::device::Gpu;
use super::programs::render_pipeline;
use crate::effect::Raster;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Blit {
    Opaque,
    Shrink,
}

#[derive(Default)]
pub struct Blitter(Mutex<HashMap<(Blit, wgpu::TextureFormat), wgpu::RenderPipeline>>);

impl Gpu {
    pub(super) fn blit(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        how: Blit,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
    ) {
        let pipeline = self.blit_pipeline(how, to.texture().format());
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("blit"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::TextureView(from),
            }],
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("blit"),
            color_attachments: &[attachment(to, Some([0.0; 4]))],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }

    fn blit_pipeline(&self, how: Blit, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
        let create = || {
            let module = self.device.create_shader_module(wgpu::include_wgsl!("blit.wgsl"));
            let entry = if how == Blit::Opaque { "opaque" } else { "shrink" };
            let stages = [(&module, Some("cover")), (&module, Some(entry))];
            render_pipeline(&self.device, entry, None, stages, &[format], &Raster::default())
        };
        self.blitter.0.lock().entry((how, format)).or_insert_with(create).clone()
    }
}

pub fn attachment(
    view: &wgpu::TextureView,
    clear: Option<[f64; 4]>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let load =
        clear.map_or(wgpu::LoadOp::Load, |[r, g, b, a]| wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}
