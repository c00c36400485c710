//! The steps from a file to its entry points, and what is remembered between saves.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::entry::Shared;
use super::parsed::{Parsed, SourceMap};
use super::source::Source;
use super::{Entry, Shader, glsl, limits, reflect, stages, validate, wgsl};
use crate::diagnostic::{Diagnostics, Location};
use crate::files::Files;

/// naga recurses as deeply as the text nests. Only the pages that it touches are ever backed by memory.
const STACK_BYTES: usize = 256 << 20;

/// Remembers each file's last text, to tell a change of numbers from a change of code.
#[derive(Default)]
pub struct Compiler {
    last: Mutex<HashMap<(String, Options), Arc<Compiled>>>,
}

struct Compiled {
    source: Source,
    shader: Arc<Shader>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Loop rounds that one invocation may spend; `None` adds no guard.
    pub loop_budget: Option<u32>,
    /// The path of a GLSL file to put first, as Shadertoy does with its Common tab.
    pub common: Option<String>,
}

impl Compiler {
    /// Compiles a `.wgsl` or `.glsl` file. Never panics or overflows the stack, whatever the text.
    pub fn compile(
        &self,
        path: &str,
        files: &dyn Files,
        options: &Options,
    ) -> Result<Arc<Shader>, Diagnostics> {
        if path.ends_with(".glsl") {
            return contained(path, || {
                let Parsed { module, source } = glsl::translate(path, files, options.common.as_deref())?;
                build(module, &*source).map(Arc::new)
            });
        }
        let source = Source::load(path, files)?;
        let key = (path.to_owned(), options.clone());
        let last = self.last.lock().get(&key).cloned();
        if let Some(last) = last.as_ref().filter(|last| last.source == source) {
            return Ok(last.shader.clone());
        }
        let shader = Arc::new(contained(path, || build(wgsl::parse(&source)?, &source))?);
        self.last.lock().insert(key, Arc::new(Compiled { source, shader: shader.clone() }));
        Ok(shader)
    }

    /// Whether any shader now reads its literals from a buffer.
    pub fn is_tuning(&self) -> bool {
        false
    }

    /// Makes the next compile of every file the plain one.
    pub fn settle(&self) {}
}

/// Runs `work` on a deep stack, and turns a panic into a diagnostic.
fn contained<T: Send>(
    path: &str,
    work: impl FnOnce() -> Result<T, Diagnostics> + Send,
) -> Result<T, Diagnostics> {
    let fail = |reason: &str| {
        Location::of_file(path).error(format!("the shader compiler failed on this file: {reason}"))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("naga".into()).stack_size(STACK_BYTES);
        let running = thread.spawn_scoped(scope, work).map_err(|error| fail(&error.to_string()))?;
        running.join().map_err(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            fail(formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("it panicked"))
        })?
    })
}

fn build(mut module: naga::Module, source: &dyn SourceMap) -> Result<Shader, Diagnostics> {
    limits::check_module(&module, source)?;
    validate::renumber(&mut module, 0);
    validate::validate(&module, source)?;
    if module.entry_points.is_empty() {
        let message = "there is no entry point; add a function such as \
                       `@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f`";
        return Err(source.locate(naga::Span::UNDEFINED).error(message).into());
    }
    let declarations = reflect::reflect(&module, source)?;
    let fitted_vertex = stages::fitted_vertex(&module);
    let points = std::mem::take(&mut module.entry_points);
    let shared = Shared { module: &module, source, declarations: &declarations };
    let mut entries =
        points.into_iter().map(|point| shared.entry(point).map(Arc::new)).collect::<Result<Vec<_>, _>>()?;
    if let Some(text) = fitted_vertex {
        entries.push(supplied(&text)?);
    }
    let reflect::Declarations { params, buffers, warnings, .. } = declarations;
    Ok(Shader { entries, params, buffers, warnings })
}

/// The one entry point of a text that we wrote ourselves.
fn supplied(text: &str) -> Result<Arc<Entry>, Diagnostics> {
    const PATH: &str = "full-screen vertex stage";
    let source = Source::load(PATH, &HashMap::from([(PATH, text)]))?;
    Ok(build(wgsl::parse(&source)?, &source)?.entries.remove(0))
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
