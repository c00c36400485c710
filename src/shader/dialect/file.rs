//! What a dialect's reader is given, and the units that it gives the compiler.

use std::collections::BTreeMap;

use crate::diagnostic::Diagnostics;
use crate::files::Files;
use crate::shader::glsl::Host;
use crate::shader::source::Source;
use crate::shader::text::Text;
use crate::texture::Dimension;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Loop rounds that one invocation may spend; `None` adds no guard.
    pub loop_budget: Option<u32>,
    /// The path of a GLSL file to put first, as Shadertoy does with its Common tab.
    pub common: Option<String>,
    /// The GLSL channels that are not flat, by name.
    pub dimensions: BTreeMap<String, Dimension>,
    /// The picture's, for a dialect that has it as a constant.
    pub size: Option<[u32; 2]>,
}

/// As it was written, before includes and macros: enough to tell its dialect, and what it asks for.
pub struct File<'a> {
    pub path: &'a str,
    pub text: Text<'a>,
    pub files: &'a dyn Files,
    pub options: &'a Options,
}

/// A source that compiles by itself. The entry points of all of a file's units make up its shader.
#[derive(PartialEq)]
pub enum Unit {
    Wgsl(Source),
    Glsl(Source, Box<Host>),
}

impl Unit {
    pub fn glsl(source: Source, host: Host) -> Self {
        Self::Glsl(source, Box::new(host))
    }
}

impl File<'_> {
    /// As its own manifest names it.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The file in GLSL, after the manifest's Common file.
    pub fn glsl_source(&self) -> Result<Source, Diagnostics> {
        Source::load_after(self.options.common.as_deref(), self.path, self.files)
    }

    /// What every tool's GLSL starts from, with the tool's own inputs.
    pub fn host(&self, inputs: &[(&str, &str)]) -> Host {
        let inputs = inputs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Host { dimensions: self.options.dimensions.clone(), inputs, ..Host::default() }
    }
}
