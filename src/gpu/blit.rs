//! Draws one texture over another: for the window, previews, fades, mipmaps and multisampling.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::device::Gpu;
use super::programs::render_pipeline;
use super::texture::Layer;
use crate::effect::{Blend, Raster};

#[derive(Clone, Copy)]
pub enum Blit {
    Copy,
    Opaque,
    /// Over what is there.
    Over {
        opacity: f64,
    },
    AsImage {
        flip: bool,
        srgb: bool,
    },
    /// As large as fits, with black beside it.
    Fit,
    /// The same, as the bytes of a video frame: see `Frame::nv12`.
    Nv12,
    Shrink,
    ShrinkVolume,
}

#[derive(Default)]
pub struct Blitter(Mutex<HashMap<Recipe, wgpu::RenderPipeline>>);

/// What a pipeline is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Recipe {
    entry: &'static str,
    blend: Blend,
    /// Of the source.
    is_grey: bool,
    /// Of the target.
    format: wgpu::TextureFormat,
    multisample: bool,
}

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
        let size = to.view.texture().width() << 16 | to.view.texture().height();
        let (entry, argument) = match how {
            Blit::Copy => ("copy", 0),
            Blit::Opaque => ("opaque", 0),
            Blit::Over { opacity } => ("over", (opacity * 65_536.0).round() as u32),
            Blit::AsImage { flip, srgb } => ("as_image", u32::from(flip) | u32::from(srgb) << 1),
            Blit::Fit => ("fit", size),
            Blit::Nv12 => ("nv12", size),
            Blit::Shrink => ("shrink", 0),
            Blit::ShrinkVolume => ("shrink_volume", to.slice.unwrap_or(0)),
        };
        let blend = if matches!(how, Blit::Over { .. }) { Blend::Alpha } else { Blend::None };
        let pipeline = self.blit_pipeline(Recipe {
            entry,
            blend,
            is_grey: from.texture().format().components() == 1,
            format: to.view.texture().format(),
            multisample: to.view.texture().sample_count() > 1,
        });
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
            color_attachments: &[Some(to.attachment((blend == Blend::None).then_some([0.0; 4])))],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        // The argument reaches the shader as its instance's index, which takes no buffer.
        pass.draw(0..3, argument..argument + 1);
    }

    fn blit_pipeline(&self, recipe: Recipe) -> wgpu::RenderPipeline {
        let Recipe { entry, blend, is_grey, format, multisample } = recipe;
        let create = || {
            let text = format!("{}const IS_GREY = {is_grey};", include_str!("blit.wgsl"));
            let source = wgpu::ShaderSource::Wgsl(text.into());
            let module =
                self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(entry), source });
            let stages = [(&module, Some("cover")), (&module, Some(entry))];
            render_pipeline(
                &self.device,
                entry,
                None,
                stages,
                &[format],
                &Raster { multisample, blend, ..Raster::default() },
            )
        };
        self.blitter.0.lock().entry(recipe).or_insert_with(create).clone()
    }
}
