//! Draws one texture over another: for the window, previews, mipmaps and multisampling.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::device::Gpu;
use super::programs::render_pipeline;
use super::texture::Layer;
use crate::effect::Raster;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Blit {
    Copy,
    Opaque,
    Shrink,
    ShrinkVolume,
}

/// By the way to draw, the format drawn to, and whether that is multisampled.
#[derive(Default)]
pub struct Blitter(Mutex<HashMap<(Blit, wgpu::TextureFormat, bool), wgpu::RenderPipeline>>);

impl Gpu {
    pub(super) fn blit(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        how: Blit,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
    ) {
        self.blit_layer(encoder, how, from, &Layer::whole(to));
    }

    pub(super) fn blit_layer(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        how: Blit,
        from: &wgpu::TextureView,
        to: &Layer,
    ) {
        let pipeline = self.blit_pipeline(how, to.view.texture());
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
            color_attachments: &[Some(to.attachment(Some([0.0; 4])))],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        let slice = to.slice.unwrap_or(0);
        pass.draw(0..3, slice..slice + 1);
    }

    fn blit_pipeline(&self, how: Blit, to: &wgpu::Texture) -> wgpu::RenderPipeline {
        let (format, multisample) = (to.format(), to.sample_count() > 1);
        let create = || {
            let module = self.device.create_shader_module(wgpu::include_wgsl!("blit.wgsl"));
            let entry = match how {
                Blit::Copy => "copy",
                Blit::Opaque => "opaque",
                Blit::Shrink => "shrink",
                Blit::ShrinkVolume => "shrink_volume",
            };
            let stages = [(&module, Some("cover")), (&module, Some(entry))];
            render_pipeline(
                &self.device,
                entry,
                None,
                stages,
                &[format],
                &Raster { multisample, ..Raster::default() },
            )
        };
        self.blitter.0.lock().entry((how, format, multisample)).or_insert_with(create).clone()
    }
}
