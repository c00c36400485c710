//! Text to a checked naga module: includes, dialects, reflection and diagnostics.

mod annotations;
mod build;
mod compiler;
mod corners;
pub mod dialect;
mod endings;
mod entry;
mod explain;
mod glsl;
mod guard;
mod inputs;
mod ir;
mod isolate;
mod key;
mod limits;
mod literals;
mod offset;
mod opengl;
mod outline;
pub mod probe;
mod reflect;
mod repair;
mod rewrite;
mod software;
mod source;
mod source_map;
mod stages;
mod text;
mod tiling;
mod tokens;
mod uniforms;
mod validate;
mod wgsl;

pub use build::full_screen_vertex;
pub use compiler::{Compiler, contained};
pub use dialect::Options;
pub use entry::{Binding, Entry, Field, Resource, Shader};
pub use explain::{Explanation, explain};
pub use inputs::Input;
pub use ir::{functions, functions_mut};
pub use literals::Lift;
pub use offset::PixelOffset;
pub use opengl::Formulas;
pub use source::is_pristine;
pub use stages::Varying;
pub use tiling::{DispatchPart, IMMEDIATE_BYTES};

#[cfg(test)]
mod tests;
