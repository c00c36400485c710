//! Brings images to the GPU.

use std::borrow::Cow;

use half::f16;
use half::slice::HalfFloatSliceExt;
use wgpu::{TextureFormat, TextureView};

use super::device::Gpu;
use super::fault::Fault;
use super::texture::Descriptor;
use crate::texture::{Image, Texels};

/// A larger upload goes in parts, since each must fit one staging buffer.
const UPLOAD_BYTES: usize = 64 << 20;

/// A texture that holds `image`: `earlier`, which this made for one of the same kind, if it fits.
pub fn upload(
    gpu: &Gpu,
    label: &str,
    image: &Image,
    earlier: Option<&TextureView>,
) -> Result<TextureView, Fault> {
    let (format, bytes): (_, Cow<[u8]>) = match &image.texels {
        Texels::Bytes(bytes) if image.srgb => (TextureFormat::Rgba8UnormSrgb, bytes.into()),
        Texels::Bytes(bytes) => (TextureFormat::Rgba8Unorm, bytes.into()),
        Texels::Floats(floats) if gpu.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE) => {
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
    let create = || gpu.checked(|| descriptor.create(&gpu.device, label));
    let whole = earlier.filter(fits).cloned().map_or_else(create, Ok)?;
    let row = bytes.len() / (height * layers) as usize;
    gpu.submit("upload", |encoder| {
        for (z, layer) in (0..).zip(bytes.chunks(row * height as usize)) {
            let rows = UPLOAD_BYTES / row;
            for (y, part) in (0..).step_by(rows).zip(layer.chunks(rows * row)) {
                write_rows(gpu, &whole, [0, y, z], [width, (part.len() / row) as u32], part);
            }
        }
        gpu.blitter.make_mipmaps(encoder, whole.texture());
    })?;
    Ok(whole)
}

/// Fills a rectangle of one layer, from rows with no gaps between them.
pub fn write_rows(gpu: &Gpu, to: &TextureView, [x, y, z]: [u32; 3], [width, height]: [u32; 2], bytes: &[u8]) {
    let place =
        wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..to.texture().as_image_copy() };
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(bytes.len() as u32 / height),
        ..Default::default()
    };
    gpu.queue.write_texture(place, bytes, layout, wgpu::Extent3d { width, height, depth_or_array_layers: 1 });
}
