//! A finished picture, kept apart from the effect so that nothing half-drawn or cut short is ever shown.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::blit::Blit;
use super::device::Gpu;
use super::fault::Fault;
use super::readback::Pixels;
use super::texture::{Descriptor, Layer};

/// No two pictures have the same.
#[derive(Clone, Copy, PartialEq)]
pub struct FrameId(u64);

#[derive(Clone)]
pub struct Frame {
    pub(super) gpu: Arc<Gpu>,
    pub(super) view: wgpu::TextureView,
    /// Whether it was drawn at an offset.
    pub(super) has_offset: bool,
    id: FrameId,
}

impl Frame {
    pub fn black(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self, Fault> {
        Self::new(gpu, size, wgpu::TextureFormat::Rgba8Unorm, None)
    }

    /// It takes the memory of `earlier` where that fits, so whoever still holds that sees this.
    fn new(
        gpu: &Arc<Gpu>,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        earlier: Option<&Self>,
    ) -> Result<Self, Fault> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let fits =
            |frame: &&Self| Arc::ptr_eq(&frame.gpu, gpu) && frame.size() == size && frame.format() == format;
        let view = match earlier.filter(fits) {
            Some(frame) => frame.view.clone(),
            None => gpu.checked(|| Descriptor::flat(size, format).create(&gpu.device, "frame"))?,
        };
        Ok(Self {
            gpu: gpu.clone(),
            view,
            has_offset: false,
            id: FrameId(COUNT.fetch_add(1, Ordering::Relaxed)),
        })
    }

    pub(super) fn copy(
        gpu: &Arc<Gpu>,
        picture: &wgpu::Texture,
        earlier: Option<&Self>,
    ) -> Result<Self, Fault> {
        let frame = Self::new(gpu, [picture.width(), picture.height()], picture.format(), earlier)?;
        let copy = frame.view.texture().as_image_copy();
        gpu.submit("frame", |encoder| {
            encoder.copy_texture_to_texture(picture.as_image_copy(), copy, picture.size())
        })?;
        Ok(frame)
    }

    /// This frame with `share` of another, as their values are shown. It is as large as the larger of them.
    pub fn fade(
        &self,
        to: &Self,
        share: f64,
        keeps_alpha: bool,
        earlier: Option<&Self>,
    ) -> Result<Self, Fault> {
        let mixed = Self::new(&self.gpu, self.size().max(to.size()), filterable(&[self, to]), earlier)?;
        to.draw_on(mixed, Blit::Fade { from: &self.view, share, keeps_alpha })
    }

    pub(super) fn draw_on(&self, target: Self, how: Blit) -> Result<Self, Fault> {
        let layer = Layer::whole(&target.view);
        self.gpu.submit("frame", |encoder| self.gpu.blitter.draw(encoder, how, &self.view, &layer))?;
        Ok(target)
    }

    pub fn id(&self) -> FrameId {
        self.id
    }

    pub fn size(&self) -> [u32; 2] {
        [self.view.texture().width(), self.view.texture().height()]
    }

    pub(super) fn format(&self) -> wgpu::TextureFormat {
        self.view.texture().format()
    }

    pub fn bytes(&self) -> u64 {
        self.format().theoretical_memory_footprint(self.view.texture().size())
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// What a driver's reset looks like from here.
    #[cfg(test)]
    pub fn lose_device(&self) {
        self.gpu.device.destroy();
        let _ = self.gpu.wait(None);
    }

    pub fn pixels(&self, at: Option<[f32; 2]>) -> Result<Pixels, Fault> {
        Pixels::start(&self.gpu, self.view.texture(), at)
    }

    /// Waits for the picture, fitted into an even `size`, as an encoder of video takes it. That is under half the bytes
    /// of RGBA, and spares the processor the conversion.
    pub fn nv12(&self, [width, height]: [u32; 2]) -> Result<Vec<u8>, Fault> {
        let planes = Self::new(&self.gpu, [width, height * 3 / 2], wgpu::TextureFormat::R8Unorm, None)?;
        self.draw_on(planes, Blit::Nv12)?.pixels(None)?.rows(|row, bytes| bytes.extend_from_slice(row))
    }

    /// The picture, shrunk if need be until its longer side is `most` pixels.
    pub fn pixels_within(&self, most: u32) -> Result<Pixels, Fault> {
        let size = self.size();
        let longer = size[0].max(size[1]);
        if longer <= most {
            return self.pixels(None);
        }
        let small = Self::black(&self.gpu, size.map(|side| (side * most).div_ceil(longer)))?;
        self.draw_on(small, Blit::Shrink)?.pixels(None)
    }
}

/// A format that every GPU can filter, and that is about as fine as the frames'.
pub(super) fn filterable(frames: &[&Frame]) -> wgpu::TextureFormat {
    use wgpu::TextureFormat::{Rgba8Unorm, Rgba16Float};
    if frames.iter().all(|frame| frame.format() == Rgba8Unorm) { Rgba8Unorm } else { Rgba16Float }
}
