//! A texture's number of axes, and the sizes that go with it.

use serde::Deserialize;

use crate::picture::MAX_SIDE;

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
