//! What a dialect tells the adapter of its tool.

use std::collections::BTreeMap;

use crate::shader::source::Source;
use crate::texture::Dimension;

/// What a tool puts around a shader. Shadertoy's inputs are there in every tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Host {
    pub is_vertex: bool,
    /// The entry point's name, if it is not `main`.
    pub entry: Option<String>,
    /// Macros that are defined as 1.
    pub defines: Vec<String>,
    /// Names that need no declaration, each with an expression in naga's GLSL. That may use `inputs__`, which
    /// has Shadertoy's inputs and `mouse`, and `frag_coord__`.
    pub inputs: Vec<(String, String)>,
    /// The vertex shader that fills a fragment shader's varyings.
    pub vertex: Option<Source>,
    /// Of the channels that are known not to be flat.
    pub dimensions: BTreeMap<String, Dimension>,
}

/// The engine's `mouse`, counted from the bottom left as all else is in GLSL.
pub const MOUSE: &str =
    "vec4(inputs__.mouse.x, inputs__.iResolution.y - inputs__.mouse.y, inputs__.mouse.zw)";

pub const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// Goes after the user's text, for shaders whose `mainImage` is a macro.
pub const EPILOGUE: &str = "
    #ifdef mainImage
    void from_macro__(out vec4 o__, vec2 p__) { mainImage(o__, p__); }
    #endif";
