//! The languages that passes can be written in.

use std::fmt;

use serde::Deserialize;
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Wgsl,
    Glsl,
    Hlsl,
    Msl,
}

impl Language {
    pub(super) fn ending(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Glsl => "glsl",
            Self::Hlsl => "hlsl",
            Self::Msl => "metal",
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_uppercase())
    }
}
