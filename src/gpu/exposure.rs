//! The mean of many frames, and of each one's texels within a pixel, in linear light.

use std::sync::Arc;

use wgpu::TextureFormat::{Rgba8Unorm, Rgba32Float};
use wgpu::{BindingResource, RenderPipeline, TextureView};

use super::blit::Cover;
use super::device::{Fault, Gpu};
use super::frame::Frame;
use super::programs::render_pipeline;
use super::readback::Pixels;
use super::texture::{Descriptor, Layer};
use crate::effect::Raster;

/// What becomes of a frame's values.
#[derive(Clone, Copy)]
pub struct Film {
    pub size: [u32; 2],
    /// Otherwise every frame counts as opaque.
    pub keeps_alpha: bool,
    /// The result is floats, and nothing is clamped.
    pub is_raw: bool,
}

pub struct Exposure {
    gpu: Arc<Gpu>,
    film: Film,
    add: RenderPipeline,
    finish: RenderPipeline,
    uniforms: wgpu::Buffer,
    /// The sum so far, and room for the next. Not every GPU can blend 32-bit floats, and 16 bits lose small weights.
    sums: [TextureView; 2],
    result: TextureView,
    is_empty: bool,
}

impl Exposure {
    /// For frames from the same GPU as `like`.
    pub fn new(like: &Frame, film: Film) -> Result<Self, Fault> {
        let (gpu, format) = (&like.gpu, if film.is_raw { Rgba32Float } else { Rgba8Unorm });
        gpu.checked(|| {
            let module = gpu.device.create_shader_module(wgpu::include_wgsl!("exposure.wgsl"));
            let pipeline = |entry, format| {
                let stages = [(&module, Some("cover")), (&module, Some(entry))];
                render_pipeline(&gpu.device, entry, None, stages, &[format], &Raster::default())
            };
            let texture = |format| gpu.create_texture("exposure", Descriptor::flat(film.size, format));
            Self {
                gpu: gpu.clone(),
                film,
                add: pipeline("add", Rgba32Float),
                finish: pipeline("finish", format),
                uniforms: gpu.buffer(
                    "exposure",
                    32,
                    wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                ),
                sums: [Rgba32Float; 2].map(texture),
                result: texture(format),
                is_empty: true,
            }
        })
    }

    /// `frame` is a whole number of times as large as the film. The weights up to a `finish` add up to 1.
    pub fn add(&mut self, frame: &Frame, weight: f64) -> Result<(), Fault> {
        let sample = [
            (weight as f32).to_bits(),
            frame.size()[0] / self.film.size[0],
            self.is_empty.into(),
            (frame.format().components() == 1).into(),
            self.film.keeps_alpha.into(),
            self.film.is_raw.into(),
        ];
        self.gpu.submit("exposure", |encoder| {
            self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&sample));
            let resources = vec![
                BindingResource::TextureView(&self.sums[0]),
                BindingResource::TextureView(&frame.view),
                self.uniforms.as_entire_binding(),
            ];
            let cover = Cover { pipeline: &self.add, resources, argument: 0, blends: false };
            self.gpu.cover(encoder, cover, &Layer::whole(&self.sums[1]));
        })?;
        self.sums.swap(0, 1);
        self.is_empty = false;
        Ok(())
    }

    /// Gives the mean, and starts afresh.
    pub fn finish(&mut self) -> Result<Pixels, Fault> {
        self.gpu.submit("exposure", |encoder| {
            let resources = vec![BindingResource::TextureView(&self.sums[0])];
            let cover = Cover { pipeline: &self.finish, resources, argument: 0, blends: false };
            self.gpu.cover(encoder, cover, &Layer::whole(&self.result));
        })?;
        self.is_empty = true;
        Pixels::start(&self.gpu, self.result.texture(), None)
    }
}
