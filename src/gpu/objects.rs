//! The wgpu objects that effects' passes and our own both need.

use super::texture::{DEPTH_FORMAT, SAMPLES};
use crate::effect::{Blend, Cull, Raster};

/// `stages` is the vertex stage and the fragment stage, each with its entry point where the module has several.
pub fn render_pipeline(
    device: &wgpu::Device,
    label: &str,
    layout: Option<&wgpu::PipelineLayout>,
    [vertex, fragment]: [(&wgpu::ShaderModule, Option<&str>); 2],
    formats: &[wgpu::TextureFormat],
    raster: &Raster,
) -> wgpu::RenderPipeline {
    let target = |&format| {
        Some(wgpu::ColorTargetState {
            format,
            blend: blend(raster.blend),
            write_mask: wgpu::ColorWrites::ALL,
        })
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout,
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: vertex.1,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment.0,
            entry_point: fragment.1,
            compilation_options: Default::default(),
            targets: &formats.iter().map(target).collect::<Vec<_>>(),
        }),
        primitive: wgpu::PrimitiveState {
            topology: match raster.strip {
                true => wgpu::PrimitiveTopology::TriangleStrip,
                false => wgpu::PrimitiveTopology::TriangleList,
            },
            cull_mode: match raster.cull {
                Cull::None => None,
                Cull::Back => Some(wgpu::Face::Back),
                Cull::Front => Some(wgpu::Face::Front),
            },
            ..Default::default()
        },
        depth_stencil: raster.depth.then(|| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: if raster.multisample { SAMPLES } else { 1 },
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}

fn blend(blend: Blend) -> Option<wgpu::BlendState> {
    let combine = |operation| {
        let part = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation,
        };
        wgpu::BlendState { color: part, alpha: part }
    };
    match blend {
        Blend::None => None,
        Blend::Alpha => Some(wgpu::BlendState::ALPHA_BLENDING),
        Blend::Premultiplied => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::Add => Some(combine(wgpu::BlendOperation::Add)),
        Blend::Max => Some(combine(wgpu::BlendOperation::Max)),
    }
}

/// The resources take the bindings from 0 on.
pub fn bind_group<'a>(
    device: &wgpu::Device,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    resources: impl Iterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
}
