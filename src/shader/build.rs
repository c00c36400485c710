//! The steps from a parsed module to a shader's entry points.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::isolate::Isolator;
use super::reflect::reflect;
use super::source::Source;
use super::source_map::SourceMap;
use super::{Entry, Shader, limits, repair, stages, validate, wgsl};
use crate::diagnostic::Diagnostics;

/// The module is as parsed: not yet validated, and its group and binding numbers mean nothing.
pub fn shader(
    mut module: naga::Module,
    source: Arc<dyn SourceMap>,
    loop_budget: Option<u32>,
) -> Result<Shader, Diagnostics> {
    limits::check_module(&module, &*source)?;
    repair::apply(&mut module);
    validate::renumber(&mut module, 0);
    validate::validate(&module, &*source)?;
    if module.entry_points.is_empty() {
        let message = "there is no entry point; add a function such as \
                       `@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f`";
        return Err(source.locate(naga::Span::UNDEFINED).error(message).into());
    }
    let declarations = reflect(&module, &*source)?;
    let fitted_vertex = stages::fitted_vertex(&module);
    let points = std::mem::take(&mut module.entry_points);
    let isolator = Isolator { module: &module, source, declarations: &declarations, loop_budget };
    let entries = points.into_iter().map(|point| isolator.entry(point).map(Arc::new));
    let entries = entries.chain(fitted_vertex.as_deref().map(supplied)).collect::<Result<_, _>>()?;
    Ok(Shader {
        entries,
        params: declarations.params,
        buffers: declarations.buffers,
        warnings: declarations.warnings,
    })
}

pub fn from_wgsl(source: Source, loop_budget: Option<u32>) -> Result<Shader, Diagnostics> {
    shader(wgsl::parse(&source)?, Arc::new(wgsl::Map(source)), loop_budget)
}

/// The one entry point of a text that we wrote ourselves.
fn supplied(text: &str) -> Result<Arc<Entry>, Diagnostics> {
    const PATH: &str = "full-screen vertex stage";
    let source = Source::load(PATH, &HashMap::from([(PATH, text)]))?;
    Ok(from_wgsl(source, None)?.entries[0].clone())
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
