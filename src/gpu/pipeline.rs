//! Compiles a pass's shaders into a pipeline.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;

use super::device::Gpu;
use super::objects::render_pipeline;
use super::programs::{Pipeline, Program, Recipe};
use super::texture::{texture_format, view_dimension};
use crate::effect::{Raster, TargetFormat, Work};
use crate::shader::{Binding, DispatchPart, Entry, IMMEDIATE_BYTES, PixelOffset, Resource};

/// A drawing pass that `takes_offset` must be given a `PixelOffset`. It has one sample, since others would then lie
/// outside their pixel, and at the border outside the picture.
pub fn compile(gpu: &Gpu, Recipe { pass, entries, .. }: &Recipe, takes_offset: bool) -> Program {
    let device = &gpu.device;
    let label = Some(pass.name.as_str());
    let mut modules: Vec<_> =
        entries.iter().map(|entry| gpu.driver.module(entry, &device.limits())).collect();
    let install: Option<fn(&mut naga::Module)> = match pass.work {
        Work::Compute { .. } if gpu.has_watchdog => Some(DispatchPart::install),
        Work::Draw { .. } if takes_offset => Some(PixelOffset::install),
        _ => None,
    };
    if let Some(install) = install {
        install(&mut modules[0]);
    }
    let modules: Vec<_> = modules.into_iter().map(|module| shader_module(gpu, module)).collect();
    let layouts: Vec<_> = entries.iter().map(|entry| layout(gpu, entry)).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &layouts.iter().map(Some).collect::<Vec<_>>(),
        immediate_size: if install.is_some() { IMMEDIATE_BYTES } else { 0 },
    });
    let pipeline = match &pass.work {
        Work::Draw { raster, .. } => {
            let stages = [(&modules[1], None), (&modules[0], None)];
            let formats: Vec<_> = raster.formats.iter().map(|&format| texture_format(format)).collect();
            let raster = Raster { multisample: raster.multisample && !takes_offset, ..raster.clone() };
            Pipeline::Render(render_pipeline(device, &pass.name, Some(&layout), stages, &formats, &raster))
        }
        _ => Pipeline::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout),
            module: &modules[0],
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })),
    };
    Program { pipeline, layouts, is_warm: AtomicBool::new(false) }
}

fn shader_module(gpu: &Gpu, module: naga::Module) -> wgpu::ShaderModule {
    let label = module.entry_points[0].name.clone();
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: this drops only wgpu's own counter in each loop, which is sound where every loop ends. An entry's
    // loops are proven to, are built in, or carry our guard.
    unsafe {
        gpu.device.create_shader_module_trusted(
            wgpu::ShaderModuleDescriptor { label: Some(&label), source },
            checks,
        )
    }
}

fn layout(gpu: &Gpu, entry: &Entry) -> wgpu::BindGroupLayout {
    let visibility = match entry.stage {
        naga::ShaderStage::Vertex => wgpu::ShaderStages::VERTEX,
        naga::ShaderStage::Fragment => wgpu::ShaderStages::FRAGMENT,
        _ => wgpu::ShaderStages::COMPUTE,
    };
    let entries = (0..).zip(&entry.bindings);
    let entries = entries.map(|(binding, bound)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: binding_type(bound, gpu.driver.stores_uniforms(entry, &gpu.device.limits())),
        count: None,
    });
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(&entry.name),
        entries: &entries.collect::<Vec<_>>(),
    })
}

fn binding_type(binding: &Binding, stores_uniforms: bool) -> wgpu::BindingType {
    use wgpu::{BindingType, BufferBindingType, StorageTextureAccess, TextureSampleType};
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    match binding.resource {
        Resource::Uniform { .. } | Resource::Literals(_) if stores_uniforms => {
            buffer(BufferBindingType::Storage { read_only: true })
        }
        Resource::Uniform { .. } | Resource::Literals(_) => buffer(BufferBindingType::Uniform),
        Resource::Storage { writable, .. } => buffer(BufferBindingType::Storage { read_only: !writable }),
        Resource::Guard | Resource::Probe => buffer(BufferBindingType::Storage { read_only: false }),
        Resource::Sampler { .. } => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        Resource::Texture { kind, dimension, sampled } => {
            let sample_type = match kind {
                naga::ScalarKind::Uint => TextureSampleType::Uint,
                naga::ScalarKind::Sint => TextureSampleType::Sint,
                _ => TextureSampleType::Float { filterable: sampled },
            };
            BindingType::Texture {
                sample_type,
                view_dimension: view_dimension(dimension),
                multisampled: false,
            }
        }
        Resource::StorageTexture { format, dimension, access } => {
            let access = match access {
                _ if access.contains(naga::StorageAccess::ATOMIC) => StorageTextureAccess::Atomic,
                naga::StorageAccess::LOAD => StorageTextureAccess::ReadOnly,
                naga::StorageAccess::STORE => StorageTextureAccess::WriteOnly,
                _ => StorageTextureAccess::ReadWrite,
            };
            let format = TargetFormat::of_storage(format).expect("it was matched with a target's format");
            BindingType::StorageTexture {
                access,
                format: texture_format(format),
                view_dimension: view_dimension(dimension),
            }
        }
    }
}
