//! Brings buffers and textures back from the GPU. The copy starts at once, and any thread can wait for it.

use std::sync::{Arc, mpsc};

use super::device::Gpu;
use super::fault::Fault;
use crate::picture::{Picture, RawPicture};

/// Fresh memory costs more than the copy into it, so a few staging buffers are kept. Huge ones are not.
const POOLED: usize = 6;
const MAX_POOLED_BYTES: u64 = 64 << 20;

pub struct Readback {
    gpu: Arc<Gpu>,
    staging: wgpu::Buffer,
    bytes: usize,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<bool>,
}

impl Readback {
    /// `record` copies `bytes` into the staging buffer that it is given.
    pub(super) fn start(
        gpu: &Arc<Gpu>,
        bytes: u64,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Self, Fault> {
        let size = bytes.max(4);
        let pooled = gpu.staging.lock().extract_if(.., |buffer| buffer.size() == size).next();
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = pooled.map_or_else(|| gpu.checked(|| gpu.buffer("read-back", size, usage)), Ok)?;
        let (sender, mapped) = mpsc::channel();
        let submission = gpu.submit("read-back", |encoder| record(encoder, &staging))?;
        gpu.checked(|| {
            staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result.is_ok()))
        })?;
        Ok(Self { gpu: gpu.clone(), staging, bytes: bytes as usize, submission, mapped })
    }

    pub(super) fn of_buffer(gpu: &Arc<Gpu>, buffer: &wgpu::Buffer, bytes: u64) -> Result<Self, Fault> {
        Self::start(gpu, bytes, |encoder, staging| {
            encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, bytes)
        })
    }

    pub fn wait<T>(self, read: impl FnOnce(&[u8]) -> T) -> Result<T, Fault> {
        self.gpu.wait(Some(self.submission))?;
        if self.mapped.recv() != Ok(true) {
            return Err(Fault::Lost);
        }
        let value = read(&self.staging.get_mapped_range(..).map_err(|_| Fault::Lost)?[..self.bytes]);
        self.gpu.checked(|| self.staging.unmap())?;
        if self.staging.size() <= MAX_POOLED_BYTES {
            let mut pool = self.gpu.staging.lock();
            pool.insert(0, self.staging);
            pool.truncate(POOLED);
        }
        Ok(value)
    }
}

/// A texture on its way back.
pub struct Pixels {
    readback: Readback,
    size: [u32; 2],
    format: wgpu::TextureFormat,
}

impl Pixels {
    /// The whole texture, or the one texel at a position from (0, 0) to (1, 1).
    pub(super) fn start(
        gpu: &Arc<Gpu>,
        texture: &wgpu::Texture,
        at: Option<[f32; 2]>,
    ) -> Result<Self, Fault> {
        let whole = [texture.width(), texture.height()];
        let (size, [x, y]) = match at {
            Some(at) => {
                ([1, 1], [0, 1].map(|axis| ((at[axis] * whole[axis] as f32) as u32).min(whole[axis] - 1)))
            }
            None => (whole, [0, 0]),
        };
        let format = texture.format();
        let stride = row_bytes(format, size).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let readback = Readback::start(gpu, u64::from(stride) * u64::from(size[1]), |encoder, buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x, y, z: 0 },
                    ..texture.as_image_copy()
                },
                wgpu::TexelCopyBufferInfo { buffer, layout },
                wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            );
        })?;
        Ok(Self { readback, size, format })
    }

    /// As shown: opaque and clamped, with a lone channel as grey.
    pub fn picture(self) -> Result<Picture, Fault> {
        self.bytes(u8::MAX)
    }

    /// The same, but with its own alpha.
    pub fn picture_with_alpha(self) -> Result<Picture, Fault> {
        self.bytes(0)
    }

    /// `alpha_bits` are set in each pixel's alpha.
    fn bytes(self, alpha_bits: u8) -> Result<Picture, Fault> {
        if self.format != wgpu::TextureFormat::Rgba8Unorm {
            let raw = self.raw()?;
            let mut picture = raw.picture();
            if raw.channels == 4 {
                for (byte, value) in picture.rgba.iter_mut().zip(raw.values).skip(3).step_by(4) {
                    *byte = (value * 255.0).round() as u8 | alpha_bits;
                }
            }
            return Ok(picture);
        }
        let (size, set) = (self.size, u32::from_ne_bytes([0, 0, 0, alpha_bits]));
        let rgba = self.rows(|row, rgba: &mut Vec<u8>| {
            let start = rgba.len();
            rgba.extend_from_slice(row);
            for pixel in rgba[start..].as_chunks_mut::<4>().0 {
                *pixel = (u32::from_ne_bytes(*pixel) | set).to_ne_bytes();
            }
        })?;
        Ok(Picture { size, rgba })
    }

    pub fn raw(self) -> Result<RawPicture, Fault> {
        use wgpu::TextureSampleType::{Sint, Uint};
        let (size, channels) = (self.size, usize::from(self.format.components()));
        let channel_bytes = row_bytes(self.format, [1, 1]) as usize / channels;
        let kind = self.format.sample_type(None, None);
        let values = self.rows(|row, values: &mut Vec<f32>| {
            let words = || row.as_chunks::<4>().0.iter().copied();
            match (channel_bytes, kind) {
                (1, _) => values.extend(row.iter().map(|&byte| f32::from(byte) / 255.0)),
                (2, _) => values
                    .extend(row.as_chunks().0.iter().map(|&pair| half::f16::from_le_bytes(pair).to_f32())),
                (_, Some(Uint)) => values.extend(words().map(|word| u32::from_le_bytes(word) as f32)),
                (_, Some(Sint)) => values.extend(words().map(|word| i32::from_le_bytes(word) as f32)),
                _ => values.extend(words().map(f32::from_le_bytes)),
            }
        })?;
        Ok(RawPicture { size, channels, values })
    }

    /// Gathers from each row, less the padding that copies need.
    pub(super) fn rows<T>(self, gather: impl Fn(&[u8], &mut Vec<T>)) -> Result<Vec<T>, Fault> {
        let (used, [width, height]) =
            (row_bytes(self.format, self.size) as usize, self.size.map(|side| side as usize));
        let mut gathered = Vec::with_capacity(width * height * usize::from(self.format.components()));
        self.readback.wait(|bytes| {
            bytes.chunks_exact(bytes.len() / height).for_each(|row| gather(&row[..used], &mut gathered))
        })?;
        Ok(gathered)
    }
}

fn row_bytes(format: wgpu::TextureFormat, [width, _]: [u32; 2]) -> u32 {
    width * format.block_copy_size(None).expect("targets have colour formats")
}
