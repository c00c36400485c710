//! A compiled shader: its entry points, and what each needs bound.

use std::collections::HashSet;
use std::sync::Arc;

use super::inputs::Input;
use super::source_map::SourceMap;
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::params::{Layout, Schema};
use crate::texture::Dimension;

#[derive(Clone, Debug)]
pub struct Shader {
    pub entries: Vec<Arc<Entry>>,
    /// An object of all that would be a parameter, used by an entry point or not: uniform members that are no
    /// input and no padding, and storage arrays marked `@param`.
    pub params: Schema,
    /// Every storage buffer that the file declares, used or not.
    pub buffers: Vec<(String, Layout)>,
    pub warnings: Diagnostics,
}

impl Shader {
    /// Adds what another unit of the same file compiled to. Its vertex stage replaces one that we supplied.
    pub(super) fn take_in(&mut self, other: &Self) -> Result<(), Diagnostic> {
        let is_vertex = |entry: &Arc<Entry>| entry.stage == naga::ShaderStage::Vertex;
        if other.entries.iter().any(is_vertex) {
            self.entries.retain(|entry| !is_vertex(entry));
        }
        self.entries.extend(other.entries.iter().cloned());
        self.buffers.extend(other.buffers.iter().cloned());
        let new: Vec<_> = other.warnings.iter().filter(|warning| !self.warnings.contains(warning)).collect();
        self.warnings.extend(new.into_iter().cloned());
        self.params.merge(other.params.clone())
    }
}

/// One entry point, alone in its module.
#[derive(Clone, Debug)]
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
    /// The uniform members that it may read.
    pub members_read: HashSet<String>,
    /// How many vertices a vertex stage seems written for: 3, 4 (a strip) or 6.
    pub vertices: u32,
    /// The guarded loops. One that is cut short writes its index plus one to the `Guard` buffer.
    pub loops: Vec<Location>,
    /// Why a software driver must not be given this entry point, though a GPU may.
    pub software_refusal: Option<Diagnostic>,
    pub(super) source: Arc<dyn SourceMap>,
}

impl Entry {
    /// Whether all of its text comes from built-in files that nobody has edited.
    pub fn is_pristine(&self) -> bool {
        self.source.source().is_pristine()
    }

    /// Whether it was made from another text of that file.
    pub fn differs_from(&self, path: &str, text: &str) -> bool {
        self.source.source().differs_from(path, text)
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub name: String,
    pub resource: Resource,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum Resource {
    /// All the entry point's uniforms: each struct's members, and each bare value under its variable's name.
    /// Padding, and inputs that the entry point never reads, are left out.
    Uniform {
        fields: Vec<Field>,
        size: usize,
    },
    /// `writable` is as declared; `written` is whether this entry point does write.
    Storage {
        layout: Layout,
        writable: bool,
        written: bool,
    },
    /// `sampled` is set where a sampler reads it, and not only `textureLoad`.
    Texture {
        kind: naga::ScalarKind,
        dimension: Dimension,
        sampled: bool,
    },
    StorageTexture {
        format: naga::StorageFormat,
        dimension: Dimension,
        access: naga::StorageAccess,
    },
    /// `texture` names the first texture that it samples, whose filter and wrap it takes.
    Sampler {
        texture: Option<String>,
    },
    /// In a lifted copy, and bound last: a uniform buffer that holds these bytes.
    Literals(Vec<u8>),
    /// In a probe, and bound last: the storage buffer that it reports to.
    Probe,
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
