//! The mean of many frames, and of each one's texels within a pixel, in linear light.
//!
//! The passes are compute passes, since a data centre's GPU runs fragment shaders on only a few of its cores.

use std::sync::Arc;

use wgpu::TextureFormat::{Rgba8Unorm, Rgba32Float};
use wgpu::{BindingResource, ComputePipeline, TextureView};

use super::device::Gpu;
use super::fault::Fault;
use super::frame::Frame;
use super::objects::bind_group;
use super::readback::Pixels;
use super::texture::Descriptor;

/// In pixels, of a workgroup.
const GROUP_SIDE: u32 = 8;

/// What becomes of a frame's values.
#[derive(Clone, Copy)]
pub struct ExposureFormat {
    pub size: [u32; 2],
    /// Otherwise every frame counts as opaque.
    pub keeps_alpha: bool,
    /// The result is floats, and nothing is clamped.
    pub is_raw: bool,
}

pub struct Exposure {
    gpu: Arc<Gpu>,
    output: ExposureFormat,
    add: ComputePipeline,
    finish: ComputePipeline,
    uniforms: wgpu::Buffer,
    /// What the uniforms hold. An upload allocates, and most samples are like the one before.
    sample: [u32; 5],
    /// The sum so far, and room for the next. Not every GPU can read and write one texture in a pass.
    sums: [TextureView; 2],
    mean: TextureView,
}

impl Exposure {
    /// For frames from the same GPU as `like`.
    pub fn new(like: &Frame, output: ExposureFormat) -> Result<Self, Fault> {
        let gpu = &like.gpu;
        let (format, name) =
            if output.is_raw { (Rgba32Float, "rgba32float") } else { (Rgba8Unorm, "rgba8unorm") };
        let text = format!(
            "{}alias Mean = texture_storage_2d<{name}, write>; const GROUP_SIDE = {GROUP_SIDE};",
            include_str!("exposure.wgsl")
        );
        gpu.checked(|| {
            let source = wgpu::ShaderSource::Wgsl(text.into());
            let module = gpu
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("exposure"), source });
            let pipeline = |entry| {
                gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(entry),
                    layout: None,
                    module: &module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    cache: None,
                })
            };
            let texture = |format| {
                Descriptor { storage: true, ..Descriptor::flat(output.size, format) }
                    .create(&gpu.device, "exposure")
            };
            Self {
                gpu: gpu.clone(),
                output,
                add: pipeline("add"),
                finish: pipeline("finish"),
                uniforms: gpu.buffer(
                    "exposure",
                    32,
                    wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                ),
                sample: [0; 5],
                sums: [Rgba32Float; 2].map(texture),
                mean: texture(format),
            }
        })
    }

    /// `frame` is a whole number of times as large as the result. The weights up to a `finish` add up to 1.
    pub fn add(&mut self, frame: &Frame, weight: f64) -> Result<(), Fault> {
        let sample = [
            (weight as f32).to_bits(),
            frame.size()[0] / self.output.size[0],
            (frame.format().components() == 1).into(),
            self.output.keeps_alpha.into(),
            self.output.is_raw.into(),
        ];
        if std::mem::replace(&mut self.sample, sample) != sample {
            self.gpu
                .checked(|| self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&sample)))?;
        }
        self.dispatch(
            &self.add,
            [BindingResource::TextureView(&frame.view), self.uniforms.as_entire_binding()],
        )?;
        self.sums.swap(0, 1);
        Ok(())
    }

    /// Gives the mean, and starts afresh.
    pub fn finish(&mut self) -> Result<Pixels, Fault> {
        self.dispatch(&self.finish, [BindingResource::TextureView(&self.mean)])?;
        self.sums.swap(0, 1);
        Pixels::start(&self.gpu, self.mean.texture(), None)
    }

    /// Runs once for each pixel. It binds the two sums, and then `others`.
    fn dispatch<'a>(
        &'a self,
        pipeline: &ComputePipeline,
        others: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> Result<(), Fault> {
        let resources = self.sums.iter().map(BindingResource::TextureView).chain(others);
        let [columns, rows] = self.output.size.map(|side| side.div_ceil(GROUP_SIDE));
        let submitted = self.gpu.submit("exposure", |encoder| {
            let group =
                bind_group(&self.gpu.device, "exposure", &pipeline.get_bind_group_layout(0), resources);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(columns, rows, 1);
        });
        submitted.map(drop)
    }
}
