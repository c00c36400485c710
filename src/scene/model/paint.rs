//! A mesh's own looks: colours at its corners, and the textures that they tint.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2};
use image::imageops::thumbnail;
use image::{DynamicImage, RgbaImage};
use rayon::prelude::*;

use crate::texture::Wrap;

/// A longer side is shrunk to this.
const MAX_TEXTURE_SIDE: u32 = 2048;
/// Of all textures together. With their mipmaps they then fit the smallest storage buffer that a GPU may have.
const MAX_TEXELS: u32 = 1 << 24;

/// `CornerPaint` in `lib/mesh.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Paint {
    /// From (0, 0) at a texture's top left.
    pub uv: Vec2,
    /// In sRGB.
    color: [u8; 3],
    coat: Coat,
}

/// What covers a corner: nothing, a plain colour, or one of the textures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Coat(u8);

impl Coat {
    pub const BARE: Self = Self(0);
    pub const PLAIN: Self = Self(1);
    const FIRST_TEXTURE: u8 = 2;
}

impl Paint {
    pub fn bare(uv: Vec2) -> Self {
        Self { uv, ..Self::default() }
    }

    /// `color` is in sRGB, from 0 to 1.
    pub fn new(uv: Vec2, color: DVec3, coat: Coat) -> Self {
        Self { uv, color: color.to_array().map(|part| (part * 255.0).round() as u8), coat }
    }

    pub fn is_bare(&self) -> bool {
        self.coat == Coat::BARE
    }
}

/// The textures of one mesh.
#[derive(Debug, Default)]
pub struct Textures {
    /// By the name that the file knows each by. One that could not be read is a plain coat.
    known: Vec<(String, [Wrap; 2], Coat)>,
    images: Vec<(RgbaImage, [Wrap; 2])>,
    /// How often all have been halved, for them to fit `MAX_TEXELS` together.
    halvings: u32,
    /// Why the first colour or texture that is left out is missing.
    pub problem: Option<String>,
}

/// `MeshTexture` in `lib/mesh/textures.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedTexture {
    size: [u32; 2],
    wrap: [u32; 2],
    /// Where each mipmap starts among the texels.
    levels: [u32; MAX_TEXTURE_SIDE.ilog2() as usize + 1],
}

impl Textures {
    /// Reads a texture, unless it has before. A mesh opens without one that is missing or damaged.
    pub fn coat(
        &mut self,
        name: &str,
        wrap: [Wrap; 2],
        read: impl FnOnce() -> Result<DynamicImage, String>,
    ) -> Coat {
        if let Some((.., coat)) = self.known.iter().find(|known| known.0 == name && known.1 == wrap) {
            return *coat;
        }
        let number =
            u8::try_from(self.images.len()).ok().and_then(|index| index.checked_add(Coat::FIRST_TEXTURE));
        let loaded =
            number.ok_or("a mesh can have at most 254".to_owned()).and_then(|number| Ok((number, read()?)));
        let coat = match loaded {
            Ok((number, image)) => {
                self.add(image.into_rgba8(), wrap);
                Coat(number)
            }
            Err(cause) => {
                self.problem.get_or_insert(format!("the texture `{name:.200}` is left out: {cause}"));
                Coat::PLAIN
            }
        };
        self.known.push((name.to_owned(), wrap, coat));
        coat
    }

    /// Shrinks as they come, so that many large ones are never in memory together.
    fn add(&mut self, image: RgbaImage, wrap: [Wrap; 2]) {
        let longest = image.width().max(image.height());
        let own_halvings = longest.div_ceil(MAX_TEXTURE_SIDE).next_power_of_two().ilog2();
        self.images.push((halved(&image, own_halvings + self.halvings), wrap));
        while self.images.iter().map(|(image, _)| image.width() * image.height()).sum::<u32>() > MAX_TEXELS {
            self.halvings += 1;
            self.images.par_iter_mut().for_each(|(image, _)| *image = halved(image, 1));
        }
    }

    /// A table of the textures, and the texels of them all.
    pub fn pack(&self) -> (Arc<[PackedTexture]>, Arc<[[u8; 4]]>) {
        let chains: Vec<_> = self.images.par_iter().map(|(image, _)| mipmaps(image.clone())).collect();
        let (mut table, mut texels) = (Vec::new(), Vec::new());
        for (chain, (_, wrap)) in chains.iter().zip(&self.images) {
            let size = [chain[0].width(), chain[0].height()];
            let mut texture =
                PackedTexture { size, wrap: wrap.map(|wrap| wrap as u32), ..Zeroable::zeroed() };
            for (start, level) in texture.levels.iter_mut().zip(chain) {
                *start = texels.len() as u32;
                texels.extend_from_slice(level.as_chunks().0);
            }
            table.push(texture);
        }
        (table.into(), texels.into())
    }
}

/// Each texel is the mean of those that it covers.
fn halved(image: &RgbaImage, times: u32) -> RgbaImage {
    match times {
        0 => image.clone(),
        _ => thumbnail(image, (image.width() >> times).max(1), (image.height() >> times).max(1)),
    }
}

fn mipmaps(image: RgbaImage) -> Vec<RgbaImage> {
    let smaller = |image: &RgbaImage| (image.width() * image.height() > 1).then(|| halved(image, 1));
    std::iter::successors(Some(image), smaller).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn textures_shrink_alike_whether_they_come_before_or_after_the_limit() {
        let mut textures = Textures::default();
        for (shade, side) in [(10, 8), (20, 2048), (30, 2048), (40, 2048), (50, 2048), (60, 8)] {
            let image = RgbaImage::from_raw(side, side, vec![shade; (4 * side * side) as usize]).unwrap();
            textures.add(image, [Wrap::Repeat; 2]);
        }
        let kept = textures.images.iter().map(|(image, _)| (image[(0, 0)][0], image.width()));
        assert_eq!(Vec::from_iter(kept), [(10, 4), (20, 1024), (30, 1024), (40, 1024), (50, 1024), (60, 4)]);
    }
}
