//! Textures of every dimension: how they are made and seen.

use wgpu::{TextureFormat, TextureUsages, TextureView, TextureViewDimension};

use crate::effect::TargetFormat;
use crate::texture::Dimension;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The one count of samples that every adapter has.
pub const SAMPLES: u32 = 4;

#[derive(Clone, Copy)]
pub struct Descriptor {
    /// The width, the height and the number of layers.
    pub size: [u32; 3],
    pub dimension: Dimension,
    pub format: TextureFormat,
    pub mipmaps: bool,
    pub storage: bool,
    /// Only for drawing to.
    pub multisample: bool,
}

impl Descriptor {
    pub fn flat([width, height]: [u32; 2], format: TextureFormat) -> Self {
        let (size, dimension) = ([width, height, 1], Dimension::Flat);
        Self { size, dimension, format, mipmaps: false, storage: false, multisample: false }
    }

    /// A texture that can be drawn to, read and copied. The view is of all of it.
    pub fn create(self, device: &wgpu::Device, label: &str) -> TextureView {
        let Descriptor { size: [width, height, depth_or_array_layers], dimension, format, .. } = self;
        let size = wgpu::Extent3d { width, height, depth_or_array_layers };
        let axes = view_dimension(dimension).compatible_texture_dimension();
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING, self.storage);
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size,
            mip_level_count: if self.mipmaps { size.max_mips(axes) } else { 1 },
            sample_count: if self.multisample { SAMPLES } else { 1 },
            dimension: axes,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT
                | if self.multisample { TextureUsages::empty() } else { usage },
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        view(&texture, dimension, None)
    }
}

/// One layer of one level, as something to draw to.
pub struct Layer {
    pub view: TextureView,
    /// A volume can only be seen whole, so its slice is named apart.
    pub slice: Option<u32>,
}

impl Layer {
    /// A flat texture with no mipmaps.
    pub fn whole(view: &TextureView) -> Self {
        Self { view: view.clone(), slice: None }
    }

    pub fn of(texture: &wgpu::Texture, level: u32, layer: u32) -> Self {
        if texture.dimension() == wgpu::TextureDimension::D3 {
            return Self { view: view(texture, Dimension::Volume, Some(level)), slice: Some(layer) };
        }
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_mip_level: level,
            mip_level_count: Some(1),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        Self { view, slice: None }
    }

    pub fn attachment(&self, clear: Option<[f64; 4]>) -> wgpu::RenderPassColorAttachment<'_> {
        let load =
            clear.map_or(wgpu::LoadOp::Load, |[r, g, b, a]| wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        wgpu::RenderPassColorAttachment {
            view: &self.view,
            depth_slice: self.slice,
            resolve_target: None,
            ops,
        }
    }
}

/// Every layer, at one level or at all.
pub fn view(texture: &wgpu::Texture, dimension: Dimension, level: Option<u32>) -> TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(view_dimension(dimension)),
        base_mip_level: level.unwrap_or(0),
        mip_level_count: level.map(|_| 1),
        ..Default::default()
    })
}

pub fn view_dimension(dimension: Dimension) -> TextureViewDimension {
    match dimension {
        Dimension::Flat => TextureViewDimension::D2,
        Dimension::Array => TextureViewDimension::D2Array,
        Dimension::Cube => TextureViewDimension::Cube,
        Dimension::Volume => TextureViewDimension::D3,
    }
}

pub fn texture_format(format: TargetFormat) -> wgpu::TextureFormat {
    use wgpu::TextureFormat as To;
    match format {
        TargetFormat::R8Unorm => To::R8Unorm,
        TargetFormat::Rg8Unorm => To::Rg8Unorm,
        TargetFormat::Rgba8Unorm => To::Rgba8Unorm,
        TargetFormat::R16Float => To::R16Float,
        TargetFormat::Rg16Float => To::Rg16Float,
        TargetFormat::Rgba16Float => To::Rgba16Float,
        TargetFormat::R32Float => To::R32Float,
        TargetFormat::Rg32Float => To::Rg32Float,
        TargetFormat::Rgba32Float => To::Rgba32Float,
        TargetFormat::R32Uint => To::R32Uint,
        TargetFormat::Rg32Uint => To::Rg32Uint,
        TargetFormat::Rgba32Uint => To::Rgba32Uint,
        TargetFormat::R32Sint => To::R32Sint,
    }
}
