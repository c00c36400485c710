//! Textures. naga 31 keeps each apart from its sampler, so one name of the user's stands for several arguments.

use super::adapter::{Adapter, Meaning};
use super::code::{Code, code};

/// The shape of a texture.
#[derive(Clone, Copy, PartialEq)]
pub enum Sampler {
    /// One row of a flat texture.
    Line,
    Flat,
    Cube,
    Volume,
}

impl Sampler {
    pub fn named(ty: &str) -> Option<Self> {
        Some(match ty {
            "sampler1D" => Self::Line,
            "sampler2D" => Self::Flat,
            "samplerCube" => Self::Cube,
            "sampler3D" => Self::Volume,
            _ => return None,
        })
    }

    fn texture_type(self) -> &'static str {
        match self {
            Self::Line | Self::Flat => "texture2D",
            Self::Cube => "textureCube",
            Self::Volume => "texture3D",
        }
    }

    /// What stands for the texture in a call. A line's third argument selects the helpers' overloads for lines.
    pub fn arguments(self, name: &str) -> String {
        let mark = if self == Self::Line { ", true" } else { "" };
        format!("{name}, {name}_sampler{mark}")
    }

    /// The parameters that take those arguments.
    pub fn parameters(self, name: &str) -> String {
        let mark = if self == Self::Line { format!(", bool {name}_line") } else { String::new() };
        format!("{} {name}, sampler {name}_sampler{mark}", self.texture_type())
    }
}

impl Adapter {
    pub fn texture(&mut self, written: Code, name: &str, sampler: Sampler) {
        let ty = code!(sampler.texture_type());
        self.globals.push(code!("layout(binding = 0) uniform $ $;", ty, written));
        self.globals.push(format!("layout(binding = 0) uniform sampler {name}_sampler;"));
        self.scope.insert(name.to_owned(), Meaning::Texture(sampler.arguments(name)));
    }
}

/// Today's name for a lookup of older GLSL.
pub fn modern_name(function: &str) -> Option<&'static str> {
    let shapeless = ["texture1D", "texture2D", "texture3D", "textureCube"];
    let variant = shapeless.iter().find_map(|start| function.strip_prefix(start))?;
    Some(match variant.trim_end_matches("EXT") {
        "" => "texture__",
        "Lod" => "textureLod__",
        "Grad" => "textureGrad__",
        "Proj" => "textureProj__",
        _ => return None,
    })
}
