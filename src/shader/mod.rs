//! Text to a checked naga module: includes, dialects, reflection and diagnostics.

use std::sync::Arc;

use crate::diagnostic::{Diagnostics, Location};
use crate::files::Files;
use crate::params::{Layout, Schema};

mod glsl;

/// Remembers each file's last text, to tell a change of numbers from a change of code.
#[derive(Default)]
pub struct Compiler {}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Loop rounds that one invocation may spend; `None` adds no guard.
    pub loop_budget: Option<u32>,
    /// Text to put first, as Shadertoy does with its Common tab.
    pub common: Option<String>,
}

impl Compiler {
    /// Compiles a `.wgsl` or `.glsl` file. Never panics or overflows the stack, whatever the text.
    pub fn compile(&self, _path: &str, _files: &dyn Files, _options: &Options) -> Result<Arc<Shader>, Diagnostics> {
        todo!()
    }

    /// Whether any shader now reads its literals from a buffer.
    pub fn is_tuning(&self) -> bool {
        todo!()
    }

    /// Makes the next compile of every file the plain one.
    pub fn settle(&self) {
        todo!()
    }
}

#[derive(Debug)]
pub struct Shader {
    pub entries: Vec<Arc<Entry>>,
    /// An object of all that would be a parameter, used by an entry point or not: uniform members that are no
    /// input and no padding, and storage arrays marked `@param`.
    pub params: Schema,
    /// Every storage buffer that the file declares, used or not.
    pub buffers: Vec<(String, Layout)>,
    pub warnings: Diagnostics,
}

/// The vertex stage for a fragment shader that brings none: three vertices that cover the target, with
/// `@location(0)` running from (0, 0) at the top left to (1, 1).
pub fn full_screen_vertex() -> Arc<Entry> {
    todo!()
}

/// One entry point, alone in its module.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub stage: naga::ShaderStage,
    pub location: Location,
    pub module: naga::Module,
    /// Equal for entries that make the same pipeline, whatever their comments, spacing or neighbours.
    pub key: u64,
    /// Those that it uses. The index is the `@binding`; the group is 1 for a vertex stage, else 0.
    pub bindings: Vec<Binding>,
    pub workgroup_size: [u32; 3],
    /// How many colours a fragment stage returns.
    pub outputs: usize,
    /// How many vertices a vertex stage seems written for: 3, 4 (a strip) or 6.
    pub vertices: u32,
    /// The guarded loops. One that is cut short writes its index plus one to the `Guard` buffer.
    pub loops: Vec<Location>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub name: String,
    pub resource: Resource,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum Resource {
    /// A struct's members, or a bare value as one field under the variable's name. Padding is left out.
    Uniform { fields: Vec<Field>, size: usize },
    Storage { layout: Layout, writable: bool },
    /// A 2D texture. `sampled` is set where a sampler reads it, and not only `textureLoad`.
    Texture { kind: naga::ScalarKind, sampled: bool },
    StorageTexture { format: naga::StorageFormat, access: naga::StorageAccess },
    /// `texture` names the first texture that it samples, whose filter and wrap it takes.
    Sampler { texture: Option<String> },
    /// A uniform buffer that holds these bytes: the literals under edit.
    Literals(Vec<u8>),
    /// A writable storage buffer of one `u32`, zero until a loop is cut short.
    Guard,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub layout: Layout,
    pub input: Option<Input>,
}

/// What the engine fills in. A vector takes as many of the listed numbers as it has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Time,
    DeltaTime,
    Frame,
    FrameRate,
    /// The width and height of the pass's target (of the picture, in a compute pass), then 1.
    Resolution,
    /// Pixels from the top left, then 1 while the button is down, then 0.
    Mouse,
    /// `iMouse`: pixels from the bottom left, where the drag is or ended; then where it began, negated once over.
    ShadertoyMouse,
    /// `iDate`: a fixed year, month and day, then the clock's time, so that renders repeat.
    Date,
    /// Inputs with no meaning here, such as `iSampleRate`.
    Zero,
}
