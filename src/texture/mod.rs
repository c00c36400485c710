//! What can fill a texture, and its texels in memory.
//!
//! A `Source` is what a user names, a `Request` adds how a shader wants it, and an `Image` is ready to upload.

mod dimension;
mod file;
mod generated;
mod image;
mod layers;
mod source;

use serde::Deserialize;

pub use self::image::{Image, Texels};
use crate::files::Files;
pub use dimension::Dimension;
pub use generated::Generated;
pub use source::{SoundView, Source};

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
