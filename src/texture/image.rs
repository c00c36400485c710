//! A texture's contents in memory.

use glam::{UVec3, Vec2, Vec3, Vec4};
use image::{ColorType, DynamicImage};
use rayon::prelude::*;

use super::Dimension;
use crate::picture::Picture;

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The width, the height and the number of layers.
    pub size: [u32; 3],
    pub dimension: Dimension,
    pub texels: Texels,
    /// The bytes are sRGB, for the GPU to decode as it samples them.
    pub srgb: bool,
    /// From a file of floats, which holds linear light and leaves nothing to decode.
    pub linear: bool,
    /// Not for a table of numbers, whose rows must never mix.
    pub mipmaps: bool,
}

/// RGBA, layer by layer, each with its top row first.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    Bytes(Vec<u8>),
    /// From a file with more than eight bits.
    Floats(Vec<f32>),
}

impl Image {
    pub fn new(size: [u32; 3], dimension: Dimension, texels: Texels) -> Self {
        Self { size, dimension, texels, srgb: false, linear: false, mipmaps: true }
    }

    pub fn bytes(&self) -> usize {
        match &self.texels {
            Texels::Bytes(bytes) => bytes.len(),
            Texels::Floats(floats) => size_of_val(&floats[..]),
        }
    }

    /// Eight bits for each channel, from values between 0 and 1.
    pub(super) fn paint(size: [u32; 3], dimension: Dimension, color: impl Fn(UVec3) -> Vec4 + Sync) -> Self {
        let bytes = fill(size, |at| color(at).to_array().map(|channel| (channel * 255.0).round() as u8));
        Self::new(size, dimension, Texels::Bytes(bytes))
    }

    /// `color` gets each texel's centre, from (0, 0) at the top left to (1, 1).
    pub(super) fn opaque([width, height]: [u32; 2], color: impl Fn(Vec2) -> Vec3 + Sync) -> Self {
        let uv = |at: UVec3| (at.truncate().as_vec2() + 0.5) / Vec2::new(width as f32, height as f32);
        Self::paint([width, height, 1], Dimension::Flat, |at| color(uv(at)).extend(1.0))
    }

    /// A new image of this one's precision.
    pub(super) fn repaint(
        &self,
        size: [u32; 3],
        dimension: Dimension,
        color: impl Fn(UVec3) -> Vec4 + Sync,
    ) -> Result<Self, String> {
        dimension.check_size(size).map_err(|reason| format!("it would be {reason}"))?;
        Ok(match self.texels {
            Texels::Bytes(_) => Self::paint(size, dimension, color),
            Texels::Floats(_) => {
                let texels = Texels::Floats(fill(size, |at| color(at).to_array()));
                Self { size, dimension, texels, ..*self }
            }
        })
    }

    /// A texel of the first layer. Further layers go on below it.
    pub(super) fn texel(&self, x: u32, y: u32) -> Vec4 {
        let index = y as usize * self.size[0] as usize + x as usize;
        match &self.texels {
            Texels::Bytes(bytes) => Vec4::from(bytes.as_chunks::<4>().0[index].map(f32::from)) / 255.0,
            Texels::Floats(floats) => Vec4::from(floats.as_chunks::<4>().0[index]),
        }
    }

    pub(super) fn flip(&mut self) {
        match &mut self.texels {
            Texels::Bytes(bytes) => flip(bytes, self.size),
            Texels::Floats(floats) => flip(floats, self.size),
        }
    }

    /// Bytes stay as they are, since eight bits of linear light would band.
    pub(super) fn decode_srgb(&mut self) {
        let linear =
            |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        match &mut self.texels {
            Texels::Bytes(_) => self.srgb = true,
            Texels::Floats(_) if self.linear => {}
            Texels::Floats(floats) => floats.par_chunks_mut(4).for_each(|texel| {
                for channel in &mut texel[..3] {
                    *channel = linear(*channel);
                }
            }),
        }
    }

    fn flat([width, height]: [u32; 2], texels: Texels) -> Self {
        Self::new([width, height, 1], Dimension::Flat, texels)
    }
}

impl From<Picture> for Image {
    fn from(picture: Picture) -> Self {
        Self::flat(picture.size, Texels::Bytes(picture.rgba))
    }
}

impl From<DynamicImage> for Image {
    fn from(image: DynamicImage) -> Self {
        let size = [image.width(), image.height()];
        if image.color().bytes_per_pixel() == image.color().channel_count() {
            Self::flat(size, Texels::Bytes(image.into_rgba8().into_raw()))
        } else {
            let linear = matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F);
            Self { linear, ..Self::flat(size, Texels::Floats(image.into_rgba32f().into_raw())) }
        }
    }
}

fn fill<T: Copy + Default + Send>(size: [u32; 3], texel: impl Fn(UVec3) -> [T; 4] + Sync) -> Vec<T> {
    let [width, height, layers] = size.map(|side| side as usize);
    let mut texels = vec![[T::default(); 4]; width * height * layers];
    texels.par_chunks_mut(width).enumerate().for_each(|(index, row)| {
        for (x, place) in (0..).zip(row) {
            *place = texel(UVec3::new(x, (index % height) as u32, (index / height) as u32));
        }
    });
    texels.into_flattened()
}

fn flip<T>(channels: &mut [T], [width, height, _]: [u32; 3]) {
    let row = 4 * width as usize;
    for layer in channels.chunks_mut(row * height as usize) {
        let mut rows = layer.chunks_mut(row);
        while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
            top.swap_with_slice(bottom);
        }
    }
}
