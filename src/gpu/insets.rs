//! Small pictures laid over a frame.

use super::blit::Blit;
use super::fault::Fault;
use super::frame::Frame;
use crate::picture::Picture;

const GAP: u32 = 8;

impl Frame {
    /// A copy with as many of the pictures as fit along its bottom edge.
    pub fn with_insets(&self, insets: &[Picture]) -> Result<Self, Fault> {
        let (gpu, [width, height]) = (&self.gpu, self.size());
        let copy = self.draw_on(Self::black(gpu, self.size())?, Blit::Opaque)?;
        gpu.checked(|| {
            let mut x = GAP;
            for Picture { size, rgba } in insets {
                let Some(y) = height.checked_sub(size[1] + GAP).filter(|_| x + size[0] <= width) else {
                    continue;
                };
                let place = wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x, y, z: 0 },
                    ..copy.view.texture().as_image_copy()
                };
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(4 * size[0]),
                    rows_per_image: None,
                };
                gpu.queue.write_texture(
                    place,
                    rgba,
                    layout,
                    wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
                );
                x += size[0] + GAP;
            }
        })?;
        Ok(copy)
    }
}
