//! Textures of every dimension: how they are made, seen, filled and given mipmaps.

use std::borrow::Cow;

use half::f16;
use half::slice::HalfFloatSliceExt;
use wgpu::{TextureFormat, TextureUsages, TextureView, TextureViewDimension};

use super::blit::Blit;
use super::device::{Fault, Gpu};
use crate::effect::Format;
use crate::texture::{Dimension, Image, Texels};

/// The one count of samples that every adapter has.
pub const SAMPLES: u32 = 4;

/// A larger upload goes in parts, since each must fit one staging buffer.
const UPLOAD_BYTES: usize = 64 << 20;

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
}

impl Gpu {
    /// A texture that can be drawn to, read and copied. The view is of all of it.
    pub(super) fn create_texture(&self, label: &str, descriptor: Descriptor) -> TextureView {
        let Descriptor { size: [width, height, depth_or_array_layers], dimension, format, .. } = descriptor;
        let size = wgpu::Extent3d { width, height, depth_or_array_layers };
        let axes = view_dimension(dimension).compatible_texture_dimension();
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING, descriptor.storage);
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size,
            mip_level_count: if descriptor.mipmaps { size.max_mips(axes) } else { 1 },
            sample_count: if descriptor.multisample { SAMPLES } else { 1 },
            dimension: axes,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT
                | if descriptor.multisample { TextureUsages::empty() } else { usage },
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        view(&texture, dimension, None)
    }

    /// A texture that holds `image`: `earlier`, which this made for one of the same kind, if it fits.
    pub(super) fn upload(
        &self,
        label: &str,
        image: &Image,
        earlier: Option<&TextureView>,
    ) -> Result<TextureView, Fault> {
        let (format, bytes): (_, Cow<[u8]>) = match &image.texels {
            Texels::Bytes(bytes) if image.srgb => (TextureFormat::Rgba8UnormSrgb, bytes.into()),
            Texels::Bytes(bytes) => (TextureFormat::Rgba8Unorm, bytes.into()),
            Texels::Floats(floats) if self.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE) => {
                (TextureFormat::Rgba32Float, bytemuck::cast_slice(floats).into())
            }
            Texels::Floats(floats) => {
                let mut halves = vec![f16::ZERO; floats.len()];
                halves.convert_from_f32_slice(floats);
                (TextureFormat::Rgba16Float, bytemuck::pod_collect_to_vec(&halves).into())
            }
        };
        let &Image { size: size @ [width, height, layers], dimension, mipmaps, .. } = image;
        let descriptor = Descriptor { size, dimension, format, mipmaps, storage: false, multisample: false };
        let fits = |view: &&TextureView| {
            let texture = view.texture();
            texture.format() == format
                && [texture.width(), texture.height(), texture.depth_or_array_layers()] == size
        };
        let create = || self.checked(|| self.create_texture(label, descriptor));
        let whole = earlier.filter(fits).cloned().map_or_else(create, Ok)?;
        let row = bytes.len() / (height * layers) as usize;
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row as u32), rows_per_image: None };
        self.submit("upload", |encoder| {
            for (z, layer) in (0..).zip(bytes.chunks(row * height as usize)) {
                let rows = UPLOAD_BYTES / row;
                for (y, part) in (0..).step_by(rows).zip(layer.chunks(rows * row)) {
                    let origin = wgpu::Origin3d { x: 0, y, z };
                    let size =
                        wgpu::Extent3d { width, height: (part.len() / row) as u32, depth_or_array_layers: 1 };
                    let place = wgpu::TexelCopyTextureInfo { origin, ..whole.texture().as_image_copy() };
                    self.queue.write_texture(place, part, layout, size);
                }
            }
            self.make_mipmaps(encoder, whole.texture());
        })?;
        Ok(whole)
    }

    /// Fills each level from the one before.
    pub(super) fn make_mipmaps(&self, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) {
        for level in 1..texture.mip_level_count() {
            let layers = texture.size().mip_level_size(level, texture.dimension()).depth_or_array_layers;
            for layer in 0..layers {
                let (finer, coarser) =
                    (Layer::of(texture, level - 1, layer), Layer::of(texture, level, layer));
                let how = if coarser.slice.is_some() { Blit::ShrinkVolume } else { Blit::Shrink };
                self.blit_layer(encoder, how, &finer.view, &coarser);
            }
        }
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

pub fn texture_format(format: Format) -> wgpu::TextureFormat {
    use wgpu::TextureFormat as To;
    match format {
        Format::R8Unorm => To::R8Unorm,
        Format::Rg8Unorm => To::Rg8Unorm,
        Format::Rgba8Unorm => To::Rgba8Unorm,
        Format::R16Float => To::R16Float,
        Format::Rg16Float => To::Rg16Float,
        Format::Rgba16Float => To::Rgba16Float,
        Format::R32Float => To::R32Float,
        Format::Rg32Float => To::Rg32Float,
        Format::Rgba32Float => To::Rgba32Float,
        Format::R32Uint => To::R32Uint,
        Format::Rg32Uint => To::Rg32Uint,
        Format::Rgba32Uint => To::Rgba32Uint,
        Format::R32Sint => To::R32Sint,
    }
}
