//! The steps from a parsed module to a shader's entry points.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use naga::Module;

use super::entry::Shared;
use super::key::key;
use super::literals::{self, Lifted, Literal};
use super::parsed::SourceMap;
use super::reflect::{Declarations, reflect};
use super::source::Source;
use super::{Entry, Shader, limits, repair, stages, validate, wgsl};
use crate::diagnostic::Diagnostics;

/// A shader just as it was written.
pub struct Plain {
    pub shader: Arc<Shader>,
    declarations: Declarations,
    loop_budget: Option<u32>,
}

impl Plain {
    pub fn new(
        mut module: Module,
        source: &dyn SourceMap,
        loop_budget: Option<u32>,
    ) -> Result<Self, Diagnostics> {
        limits::check_module(&module, source)?;
        repair::apply(&mut module);
        validate::renumber(&mut module, 0);
        validate::validate(&module, source)?;
        if module.entry_points.is_empty() {
            let message = "there is no entry point; add a function such as \
                           `@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f`";
            return Err(source.locate(naga::Span::UNDEFINED).error(message).into());
        }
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
        Ok(Self { shader: Arc::new(shader), declarations, loop_budget })
    }

    /// The same shader with the chosen literals in a buffer; `None` where one of them must be a constant.
    pub fn lift(&self, source: &Source, chosen: &[&Literal]) -> Option<Shader> {
        let parse = |text: &str| naga::front::wgsl::parse_str(text).ok();
        if let Some(floats) = literals::as_floats(source, chosen)
            && key(&parse(&floats)?) != key(&parse(&source.text)?)
        {
            return None;
        }
        let lifted = Lifted::new(source, chosen)?;
        let mut module = parse(&lifted.text)?;
        repair::apply(&mut module);
        validate::renumber(&mut module, 0);
        let info = validate::validate(&module, &lifted).ok()?;
        let mut globals = module.global_variables.iter();
        let (buffer, _) = globals.find(|(_, global)| global.name.as_deref() == Some(literals::BUFFER))?;
        let points = std::mem::take(&mut module.entry_points);
        let Self { declarations, loop_budget, .. } = self;
        let literals = Some(&lifted.bytes[..]);
        let shared =
            Shared { module: &module, source: &lifted, declarations, loop_budget: *loop_budget, literals };
        let mut shader = Shader::clone(&self.shader);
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

/// The one entry point of a text that we wrote ourselves.
fn supplied(text: &str) -> Result<Arc<Entry>, Diagnostics> {
    const PATH: &str = "full-screen vertex stage";
    let source = Source::load(PATH, &HashMap::from([(PATH, text)]))?;
    Ok(Plain::new(wgsl::parse(&source)?, &source, None)?.shader.entries[0].clone())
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
