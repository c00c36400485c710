//! Carries contents from one piece of memory to another: into a spare copy, or across a resize.

use super::blit::Blit;
use super::device::Gpu;
use super::storage::Memory;
use super::texture::Layer;

/// The picture's size before and after, and where a target's contents go.
#[derive(Clone, Copy)]
pub struct Resize {
    pub from: [u32; 2],
    pub to: [u32; 2],
    /// Texels keep their places from the bottom left, as shaders that store data in them expect. Otherwise they stretch.
    pub is_anchored: bool,
}

/// Between two of one shape.
pub fn copy(encoder: &mut wgpu::CommandEncoder, from: &Memory, to: &Memory) {
    match (from, to) {
        (Memory::Buffer(from), Memory::Buffer(to)) => encoder.copy_buffer_to_buffer(from, 0, to, 0, None),
        (Memory::Texture(from), Memory::Texture(to)) => {
            let (from, to) = (from.texture(), to.texture());
            for mip_level in 0..from.mip_level_count() {
                let level = |texture| wgpu::TexelCopyTextureInfo {
                    mip_level,
                    ..wgpu::Texture::as_image_copy(texture)
                };
                encoder.copy_texture_to_texture(
                    level(from),
                    level(to),
                    from.size().mip_level_size(mip_level, from.dimension()),
                );
            }
        }
        _ => unreachable!("they have one shape"),
    }
}

impl Resize {
    /// Between two that differ only in size. What `from` does not cover stays as it is.
    pub fn carry(self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, from: &Memory, to: &Memory) {
        match (from, to) {
            (Memory::Buffer(from), Memory::Buffer(to)) => self.carry_buffer(encoder, from, to),
            (Memory::Texture(from), Memory::Texture(to)) => {
                self.carry_texture(gpu, encoder, from.texture(), to.texture());
                gpu.blitter.make_mipmaps(encoder, to.texture());
            }
            _ => unreachable!("they differ only in size"),
        }
    }

    /// One with an item for each pixel keeps its rows apart. Any other keeps its first items.
    fn carry_buffer(self, encoder: &mut wgpu::CommandEncoder, from: &wgpu::Buffer, to: &wgpu::Buffer) {
        let item = |buffer: &wgpu::Buffer, [width, height]: [u32; 2]| {
            let pixels = u64::from(width) * u64::from(height);
            buffer.size().is_multiple_of(pixels * wgpu::COPY_BUFFER_ALIGNMENT).then(|| buffer.size() / pixels)
        };
        let (rows, from_row, to_row) = match item(from, self.from)
            .filter(|bytes| item(to, self.to) == Some(*bytes))
        {
            Some(bytes) => {
                (self.from[1].min(self.to[1]), bytes * u64::from(self.from[0]), bytes * u64::from(self.to[0]))
            }
            None => (1, from.size(), to.size()),
        };
        for row in 0..u64::from(rows) {
            encoder.copy_buffer_to_buffer(from, row * from_row, to, row * to_row, from_row.min(to_row));
        }
    }

    fn carry_texture(
        self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::Texture,
        to: &wgpu::Texture,
    ) {
        let is_float =
            matches!(from.format().sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
        let layers = from.depth_or_array_layers().min(to.depth_or_array_layers());
        if is_float && !self.is_anchored && from.dimension() == wgpu::TextureDimension::D2 {
            for layer in 0..layers {
                gpu.blitter.draw(
                    encoder,
                    Blit::Copy,
                    &Layer::of(from, 0, layer).view,
                    &Layer::of(to, 0, layer),
                );
            }
            return;
        }
        let (width, height) = (from.width().min(to.width()), from.height().min(to.height()));
        let corner = |texture| {
            let y = if self.is_anchored { wgpu::Texture::height(texture) - height } else { 0 };
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() }
        };
        encoder.copy_texture_to_texture(
            corner(from),
            corner(to),
            wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        );
    }
}
