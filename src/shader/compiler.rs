//! Compiles files, and remembers enough of each to make the next save cheap.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::build::Plain;
use super::literals::{History, Numbers};
use super::source::Source;
use super::{Parsed, Shader, glsl, wgsl};
use crate::diagnostic::{Diagnostics, Location};
use crate::files::Files;

/// naga recurses as deeply as the text nests. Only the pages that it touches are ever backed by memory.
const STACK_BYTES: usize = 256 << 20;

/// Remembers each file's last text, to tell a change of numbers from a change of code.
#[derive(Default)]
pub struct Compiler {
    last_good: Mutex<HashMap<(String, Options), Compiled>>,
}

struct Compiled {
    source: Source,
    plain: Arc<Shader>,
    /// The form that runs while its numbers are under edit.
    lifted: Option<Arc<Shader>>,
    history: History,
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
                Ok(Plain::new(module, &*source, options.loop_budget)?.shader)
            });
        }
        let source = Source::load(path, files)?;
        let key = (path.to_owned(), options.clone());
        let history = match self.last_good.lock().get(&key) {
            Some(last) if last.source == source => return Ok(last.shader()),
            last => last.map(|last| last.history.clone()).unwrap_or_default(),
        };
        let compiled = contained(path, || Compiled::new(source, history, options))?;
        let shader = compiled.shader();
        self.last_good.lock().insert(key, compiled);
        Ok(shader)
    }

    /// Whether any shader now reads its literals from a buffer.
    pub fn is_tuning(&self) -> bool {
        self.last_good.lock().values().any(|compiled| compiled.lifted.is_some())
    }

    /// Makes the next compile of every unchanged file the plain one.
    pub fn settle(&self) {
        for compiled in self.last_good.lock().values_mut() {
            compiled.lifted = None;
            compiled.history.settle();
        }
    }
}

impl Compiled {
    /// The plain form is always built: it decides what is an error, and serves the entry points that an edit misses.
    fn new(source: Source, mut history: History, options: &Options) -> Result<Self, Diagnostics> {
        let plain = Plain::new(wgsl::parse(&source)?, &source, options.loop_budget)?;
        let numbers = Numbers::of(&source);
        let lifted = history.choices(&numbers).into_iter().find_map(|choice| {
            let chosen: Vec<_> = choice.iter().map(|&index| &numbers.literals[index]).collect();
            Some((Arc::new(plain.lift(&source, &chosen)?), choice))
        });
        let (lifted, choice) = lifted.unzip();
        history.record(numbers, choice.unwrap_or_default());
        Ok(Self { source, plain: plain.shader, lifted, history })
    }

    fn shader(&self) -> Arc<Shader> {
        self.lifted.as_ref().unwrap_or(&self.plain).clone()
    }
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
