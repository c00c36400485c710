//! The steps from a parsed module to a shader's entry points.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use naga::Module;
use naga::valid::ModuleInfo;

use super::entry::Shared;
use super::key::key;
use super::literals::{self, Lifted, Literal};
use super::parsed::SourceMap;
use super::reflect::{Declarations, reflect};
use super::source::Source;
use super::{Entry, Resource, Shader, limits, repair, stages, validate, wgsl};
use crate::diagnostic::Diagnostics;

/// A module that is valid, and safe to walk.
#[derive(Clone)]
pub struct Checked {
    module: Module,
    info: ModuleInfo,
}

impl Checked {
    pub fn new(mut module: Module, source: &dyn SourceMap) -> Result<Self, Diagnostics> {
        limits::check_module(&module, source)?;
        repair::apply(&mut module);
        validate::renumber(&mut module, 0);
        let info = validate::validate(&module, source)?;
        if module.entry_points.is_empty() {
            let message = "there is no entry point; add a function such as \
                           `@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f`";
            return Err(source.locate(naga::Span::UNDEFINED).error(message).into());
        }
        Ok(Self { module, info })
    }

    /// For a text that we derived from the user's, whose mistakes are not theirs to see.
    fn attempt(text: &str, source: &dyn SourceMap) -> Option<Self> {
        Self::new(naga::front::wgsl::parse_str(text).ok()?, source).ok()
    }

    /// The text of this module with the chosen literals in a buffer; `None` unless they are all floats.
    pub fn lift<'a>(&self, source: &'a Source, chosen: &[&Literal]) -> Option<Lifted<'a>> {
        if let Some(floats) = literals::as_floats(source, chosen)
            && key(&Self::attempt(&floats, source)?.module) != key(&self.module)
        {
            return None;
        }
        Lifted::new(source, chosen)
    }
}

/// A shader just as it was written.
pub struct Plain {
    pub shader: Shader,
    declarations: Declarations,
    loop_budget: Option<u32>,
}

impl Plain {
    pub fn new(
        checked: Checked,
        source: &dyn SourceMap,
        loop_budget: Option<u32>,
    ) -> Result<Self, Diagnostics> {
        let mut module = checked.module;
        let declarations = reflect(&module, source)?;
        let fitted_vertex = stages::fitted_vertex(&module);
        let points = std::mem::take(&mut module.entry_points);
        let shared =
            Shared { module: &module, source, declarations: &declarations, loop_budget, literals: None };
        let entries = points.into_iter().map(|point| shared.entry(point).map(Arc::new));
        let shader = Shader {
            entries: entries.chain(fitted_vertex.as_deref().map(supplied)).collect::<Result<_, _>>()?,
            params: declarations.params.clone(),
            buffers: declarations.buffers.clone(),
            warnings: declarations.warnings.clone(),
        };
        Ok(Self { shader, declarations, loop_budget })
    }

    /// The shader with new entry points in place of those that read a lifted literal; `None` where one of the
    /// literals must be a constant.
    pub fn with(&self, lifted: &Lifted) -> Option<Shader> {
        let Checked { mut module, info } = Checked::attempt(&lifted.text, lifted)?;
        let mut globals = module.global_variables.iter();
        let (buffer, _) = globals.find(|(_, global)| global.name.as_deref() == Some(literals::BUFFER))?;
        let points = std::mem::take(&mut module.entry_points);
        let Self { declarations, loop_budget, .. } = self;
        let literals = Some(&lifted.bytes[..]);
        let shared =
            Shared { module: &module, source: lifted, declarations, loop_budget: *loop_budget, literals };
        let mut shader = self.shader.clone();
        for (_, point) in points
            .into_iter()
            .enumerate()
            .filter(|(index, _)| !info.get_entry_point(*index)[buffer].is_empty())
        {
            let entry = shader.entries.iter_mut().find(|entry| entry.name == point.name)?;
            *entry = Arc::new(Entry { location: entry.location.clone(), ..shared.entry(point).ok()? });
        }
        Some(shader)
    }
}

/// A lifted shader with other values in its buffer.
pub fn with_literals(shader: &Shader, bytes: &[u8]) -> Shader {
    let mut shader = shader.clone();
    for entry in &mut shader.entries {
        if let Some(index) =
            entry.bindings.iter().position(|binding| matches!(binding.resource, Resource::Literals(_)))
        {
            Arc::make_mut(entry).bindings[index].resource = Resource::Literals(bytes.to_vec());
        }
    }
    shader
}

/// The one entry point of a text that we wrote ourselves.
fn supplied(text: &str) -> Result<Arc<Entry>, Diagnostics> {
    const PATH: &str = "full-screen vertex stage";
    let source = Source::load(PATH, &HashMap::from([(PATH, text)]))?;
    Ok(Plain::new(Checked::new(wgsl::parse(&source)?, &source)?, &source, None)?.shader.entries[0].clone())
}

/// The vertex stage for a fragment shader that brings none: three vertices that cover the target, with
/// `@location(0)` running from (0, 0) at the top left to (1, 1).
pub fn full_screen_vertex() -> Arc<Entry> {
    static ENTRY: LazyLock<Arc<Entry>> = LazyLock::new(|| {
        supplied(&stages::full_screen_text("@location(0) uv: vec2f", "uv"))
            .expect("the text is fixed, and valid")
    });
    ENTRY.clone()
}
