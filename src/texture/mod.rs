//! What can fill a texture, and its texels in memory.
//!
//! A `Source` is what a user names, a `Request` adds how a shader wants it, and an `Image` is ready to upload.

mod file;
mod generated;
mod image;
mod layers;
mod source;

use serde::Deserialize;

pub use self::image::{Image, Texels};
use crate::files::Files;
use crate::picture::MAX_SIDE;
pub use generated::Generated;
pub use source::{SoundView, Source};

/// A volume of 512 each way.
const MAX_TEXELS: u64 = 1 << 27;

/// The keys are WGSL's names, as in `texture_2d_array`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub enum Dimension {
    #[default]
    #[serde(rename = "2d")]
    Flat,
    #[serde(rename = "2d_array")]
    Array,
    /// Six square layers: +x, -x, +y, -y, +z, -z.
    #[serde(rename = "cube")]
    Cube,
    #[serde(rename = "3d")]
    Volume,
}

impl Dimension {
    pub fn name(self) -> &'static str {
        match self {
            Self::Flat => "2d",
            Self::Array => "2d_array",
            Self::Cube => "cube",
            Self::Volume => "3d",
        }
    }

    /// The greatest width, height and number of layers, which every adapter allows.
    pub fn max_size(self) -> [u32; 3] {
        match self {
            Self::Flat => [MAX_SIDE, MAX_SIDE, 1],
            Self::Array => [MAX_SIDE, MAX_SIDE, 256],
            Self::Cube => [MAX_SIDE, MAX_SIDE, 6],
            Self::Volume => [2048; 3],
        }
    }

    /// The error gives the size and the limit that it passes.
    pub fn check_size(self, size: [u32; 3]) -> Result<(), String> {
        let spell = |[width, height, layers]: [u32; 3]| format!("{width}x{height}x{layers}");
        let limit = if size.iter().zip(self.max_size()).any(|(side, most)| *side > most) {
            spell(self.max_size())
        } else if size.map(u64::from).iter().product::<u64>() > MAX_TEXELS {
            format!("{MAX_TEXELS} texels")
        } else {
            return Ok(());
        };
        Err(format!("{}, and the limit for a {} texture is {limit}", spell(size), self.name()))
    }

    /// Whether a shader can see such a texture as `wanted`: a cube is also an array of its faces.
    pub fn serves(self, wanted: Self) -> bool {
        self == wanted || (self, wanted) == (Self::Cube, Self::Array)
    }
}

/// What a sampler finds past a texture's edge. In the order of the constants in `lib/mesh/textures.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    Repeat,
    #[default]
    Clamp,
    Mirror,
}

/// All that decides an image's texels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub source: Source,
    pub dimension: Dimension,
    /// Turns each layer upside down.
    pub flip: bool,
    /// The colours are sRGB, and shaders are to read them as linear light.
    pub srgb: bool,
    /// The grey, from 0 to 255, that stands in while the source has no picture.
    pub blank: u8,
}

impl Request {
    /// One opaque texel in each layer. Silence, no key and no camera are black.
    pub fn blank(&self) -> Image {
        let layers = if self.dimension == Dimension::Cube { 6 } else { 1 };
        let is_signal = matches!(self.source, Source::Audio(_) | Source::Keyboard | Source::Camera);
        let grey = if is_signal { 0 } else { self.blank };
        let texels = Texels::Bytes([grey, grey, grey, u8::MAX].repeat(layers));
        Image::new([1, 1, layers as u32], self.dimension, texels)
    }

    /// Reads or generates a still image, which can take a second. The error names the cause.
    pub fn load(&self, files: &dyn Files) -> Result<Image, String> {
        match &self.source {
            Source::None | Source::Keyboard | Source::Camera => Ok(self.blank()),
            Source::Path(path) => self.fit(file::read(path, self.dimension, files)?),
            Source::Generated(generated) => self.fit(generated.image(self.dimension)),
            live => Err(format!("`{live}` is not a still image")),
        }
    }

    /// Makes any image, such as a video's frame, what the shader asked for.
    pub fn fit(&self, image: Image) -> Result<Image, String> {
        let mut image = layers::arrange(image, self.dimension)?;
        if self.flip {
            image.flip();
        }
        if self.srgb {
            image.decode_srgb();
        }
        Ok(image)
    }
}

#[cfg(test)]
mod tests;
