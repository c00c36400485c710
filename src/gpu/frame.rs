//! A finished picture, kept apart from the effect so that nothing half-drawn or cut short is ever shown.

use std::sync::Arc;

use super::blit::Blit;
use super::device::{Fault, Gpu};
use super::readback::Pixels;

#[derive(Clone)]
pub struct Frame {
    pub(super) gpu: Arc<Gpu>,
    pub(super) view: wgpu::TextureView,
}

impl Frame {
    pub fn black(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self, Fault> {
        Self::new(gpu, size, wgpu::TextureFormat::Rgba8Unorm)
    }

    fn new(gpu: &Arc<Gpu>, size: [u32; 2], format: wgpu::TextureFormat) -> Result<Self, Fault> {
        let view = gpu.checked(|| gpu.texture("frame", size, format, 1, wgpu::TextureUsages::empty()))?;
        Ok(Self { gpu: gpu.clone(), view })
    }

    /// A copy of `picture`. It overwrites `earlier` where that fits, so whoever still holds that sees this.
    pub(super) fn copy(
        gpu: &Arc<Gpu>,
        picture: &wgpu::Texture,
        earlier: Option<&Self>,
    ) -> Result<(Self, wgpu::SubmissionIndex), Fault> {
        let fits = |frame: &&Self| {
            let texture = frame.view.texture();
            Arc::ptr_eq(&frame.gpu, gpu)
                && texture.size() == picture.size()
                && texture.format() == picture.format()
        };
        let frame = match earlier.filter(fits) {
            Some(frame) => frame.clone(),
            None => Self::new(gpu, [picture.width(), picture.height()], picture.format())?,
        };
        let copy = frame.view.texture().as_image_copy();
        let copied = gpu.submit("frame", |encoder| {
            encoder.copy_texture_to_texture(picture.as_image_copy(), copy, picture.size())
        })?;
        Ok((frame, copied))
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

    /// The picture, shrunk if need be until its longer side is `most` pixels.
    pub fn pixels_within(&self, most: u32) -> Result<Pixels, Fault> {
        let size = [self.view.texture().width(), self.view.texture().height()];
        let longer = size[0].max(size[1]);
        if longer <= most {
            return self.pixels(None);
        }
        let small = Self::black(&self.gpu, size.map(|side| (side * most).div_ceil(longer)))?;
        self.gpu
            .submit("preview", |encoder| self.gpu.blit(encoder, Blit::Shrink, &self.view, &small.view))?;
        small.pixels(None)
    }
}
