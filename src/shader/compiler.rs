//! Compiles files, and remembers enough of each to make the next save cheap.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::dialect::{self, Implied, Options, Unit};
use super::glsl::{self, Translation};
use super::{Shader, build};
use crate::diagnostic::{Diagnostics, Location};
use crate::files::Files;

/// naga recurses as deeply as the text nests. Only the pages that it touches are ever backed by memory.
const STACK_BYTES: usize = 256 << 20;

/// Remembers each file's last good text, so that a save compiles only the files that it changed.
#[derive(Default)]
pub struct Compiler {
    last_good: Mutex<HashMap<Key, Arc<Compiled>>>,
}

/// A file, and the index of one of its units.
type Key = (String, usize, Options);

struct Compiled {
    unit: Unit,
    shader: Arc<Shader>,
    /// Of GLSL, for the next change of its numbers.
    translation: Option<Translation>,
}

impl Compiled {
    fn new(unit: Unit, last: Option<&Self>, options: &Options) -> Result<Self, Diagnostics> {
        let (shader, translation) = match &unit {
            Unit::Wgsl(source) => (build::from_wgsl(source.clone(), options.loop_budget)?, None),
            Unit::Glsl(source, host) => {
                let has_host = |last: &&Self| matches!(&last.unit, Unit::Glsl(_, known) if known == host);
                let earlier = last.filter(has_host).and_then(|last| last.translation.as_ref());
                let patched = earlier.and_then(|earlier| earlier.with_numbers_of(source));
                let translation = patched.map_or_else(|| glsl::translate(source, host), Ok)?;
                let Translation { module, map } = translation.clone();
                (build::shader(module, map, options.loop_budget)?, Some(translation))
            }
        };
        Ok(Self { unit, shader: Arc::new(shader), translation })
    }
}

impl Compiler {
    /// Compiles a file in any dialect. Never panics or overflows the stack, whatever the text.
    pub fn compile(
        &self,
        path: &str,
        files: &dyn Files,
        options: &Options,
    ) -> Result<Arc<Shader>, Diagnostics> {
        let mut whole: Option<Arc<Shader>> = None;
        for (index, unit) in dialect::units(path, files, options)?.into_iter().enumerate() {
            // Where the size matters, it is in the unit's text.
            let key = (path.to_owned(), index, Options { size: None, ..options.clone() });
            let part = self.compile_unit(key, unit)?;
            match &mut whole {
                Some(whole) => Arc::make_mut(whole).take_in(&part)?,
                None => whole = Some(part),
            }
        }
        Ok(whole.expect("every dialect gives a unit"))
    }

    /// The `effect.toml` that a shader stands for when it is an effect by itself.
    pub fn manifest(&self, path: &str, files: &dyn Files, options: &Options) -> Result<Implied, Diagnostics> {
        dialect::manifest(path, files, options, || self.compile(path, files, options))
    }

    fn compile_unit(&self, key: Key, unit: Unit) -> Result<Arc<Shader>, Diagnostics> {
        let (path, _, options) = &key;
        let last = self.last_good.lock().get(&key).cloned();
        if let Some(last) = last.as_ref().filter(|last| last.unit == unit) {
            return Ok(last.shader.clone());
        }
        let compiled = contained(path, || Compiled::new(unit, last.as_deref(), options))?;
        let shader = compiled.shader.clone();
        self.last_good.lock().insert(key, Arc::new(compiled));
        Ok(shader)
    }
}

/// Runs `work` on a deep stack, and turns a panic into a diagnostic.
pub fn contained<T: Send>(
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
