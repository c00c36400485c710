//! Draws one texture over another: for the window, previews, fades, mipmaps and multisampling.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::objects::{bind_group, render_pipeline};
use super::texture::Layer;
use crate::effect::Raster;

#[derive(Clone, Copy)]
pub enum Blit<'a> {
    Copy,
    Opaque,
    /// Mixed with a second texture. Unless it `keeps_alpha`, both count as opaque.
    Fade {
        from: &'a wgpu::TextureView,
        share: f64,
        keeps_alpha: bool,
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

pub struct Blitter {
    device: wgpu::Device,
    pipelines: Mutex<HashMap<Recipe, wgpu::RenderPipeline>>,
}

/// What a pipeline is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Recipe {
    entry: &'static str,
    /// Of the source, and of what it fades from.
    is_grey: [bool; 2],
    /// Of the target.
    format: wgpu::TextureFormat,
    multisample: bool,
}

impl Blitter {
    pub fn new(device: wgpu::Device) -> Self {
        Self { device, pipelines: Mutex::default() }
    }

    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        how: Blit,
        source: &wgpu::TextureView,
        to: &Layer,
    ) {
        let (target, mut sources) = (to.view.texture(), vec![source]);
        let size = target.width() << 16 | target.height();
        let (entry, argument) = match how {
            Blit::Copy => ("copy", 0),
            Blit::Opaque => ("opaque", 0),
            Blit::Fade { from, share, keeps_alpha } => {
                sources.push(from);
                ("fade", u32::from(keeps_alpha) | ((share * 65_536.0).round() as u32) << 1)
            }
            Blit::AsImage { flip, srgb } => ("as_image", u32::from(flip) | u32::from(srgb) << 1),
            Blit::Fit => ("fit", size),
            Blit::Nv12 => ("nv12", size),
            Blit::Shrink => ("shrink", 0),
            Blit::ShrinkVolume => ("shrink_volume", to.slice.unwrap_or(0)),
        };
        let is_grey = [0, 1]
            .map(|index| sources.get(index).is_some_and(|view| view.texture().format().components() == 1));
        let pipeline = self.pipeline(Recipe {
            entry,
            is_grey,
            format: target.format(),
            multisample: target.sample_count() > 1,
        });
        let sources = sources.into_iter().map(wgpu::BindingResource::TextureView);
        let group = bind_group(&self.device, "blit", &pipeline.get_bind_group_layout(0), sources);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("blit"),
            color_attachments: &[Some(to.attachment(Some([0.0; 4])))],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        // The argument reaches the shader as its instance's index, which takes no buffer.
        pass.draw(0..3, argument..argument + 1);
    }

    /// Fills each level from the one before.
    pub fn make_mipmaps(&self, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) {
        for level in 1..texture.mip_level_count() {
            let layers = texture.size().mip_level_size(level, texture.dimension()).depth_or_array_layers;
            for layer in 0..layers {
                let (finer, coarser) =
                    (Layer::of(texture, level - 1, layer), Layer::of(texture, level, layer));
                let how = if coarser.slice.is_some() { Blit::ShrinkVolume } else { Blit::Shrink };
                self.draw(encoder, how, &finer.view, &coarser);
            }
        }
    }

    fn pipeline(&self, recipe: Recipe) -> wgpu::RenderPipeline {
        let Recipe { entry, is_grey: [source, from], format, multisample } = recipe;
        let create = || {
            let text = format!("{}const IS_GREY = array({source}, {from});", include_str!("blit.wgsl"));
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
                &Raster { multisample, ..Raster::default() },
            )
        };
        self.pipelines.lock().entry(recipe).or_insert_with(create).clone()
    }
}
