//! Small pictures laid over a frame.

use super::blit::Blit;
use super::fault::Fault;
use super::frame::Frame;
use super::upload::write_rows;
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
                write_rows(gpu, &copy.view, [x, y, 0], *size, rgba);
                x += size[0] + GAP;
            }
        })?;
        Ok(copy)
    }
}
