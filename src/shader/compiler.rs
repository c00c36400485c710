//! Compiles files, and remembers enough of each to make the next save cheap.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;

use super::build::{Checked, Plain, with_literals};
use super::dialect::{self, Unit};
use super::literals::{History, Numbers};
use super::source::Source;
use super::{Parsed, Shader, glsl, wgsl};
use crate::diagnostic::{Diagnostics, Location};
use crate::files::Files;
use crate::texture::Dimension;

/// naga recurses as deeply as the text nests. Only the pages that it touches are ever backed by memory.
const STACK_BYTES: usize = 256 << 20;

/// Remembers each file's last text, to tell a change of numbers from a change of code.
#[derive(Default)]
pub struct Compiler {
    last_good: Mutex<HashMap<Key, Arc<Compiled>>>,
}

/// A file, and the index of one of its units.
type Key = (String, usize, Options);

struct Compiled {
    unit: Unit,
    shader: Arc<Shader>,
    /// What `shader` was made from, while its numbers are under edit.
    lifted_text: Option<String>,
    history: History,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Loop rounds that one invocation may spend; `None` adds no guard.
    pub loop_budget: Option<u32>,
    /// The path of a GLSL file to put first, as Shadertoy does with its Common tab.
    pub common: Option<String>,
    /// The GLSL channels that are not flat, by name.
    pub dimensions: BTreeMap<String, Dimension>,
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
            let part = self.compile_unit((path.to_owned(), index, options.clone()), unit)?;
            match &mut whole {
                Some(whole) => Arc::make_mut(whole).take_in(&part)?,
                None => whole = Some(part),
            }
        }
        Ok(whole.expect("every dialect gives a unit"))
    }

    /// The text of the `effect.toml` that a shader stands for when it is an effect by itself.
    pub fn manifest(&self, path: &str, files: &dyn Files, options: &Options) -> Result<String, Diagnostics> {
        dialect::manifest(path, files, options, || self.compile(path, files, options))
    }

    fn compile_unit(&self, key: Key, unit: Unit) -> Result<Arc<Shader>, Diagnostics> {
        let (path, index, options) = &key;
        let last = self.last_good.lock().get(&key).cloned();
        if let Some(last) = last.as_ref().filter(|last| last.unit == unit) {
            return Ok(last.shader.clone());
        }
        // A built-in file's first edit brings the guard in, and is still an edit of the text before.
        let unguarded = (path.clone(), *index, Options { loop_budget: None, ..options.clone() });
        let last = last.or_else(|| self.last_good.lock().get(&unguarded).cloned());
        let compiled = contained(path, || match unit {
            Unit::Wgsl(source) => Compiled::wgsl(source, last.as_deref(), options),
            Unit::Glsl(source, host) => Compiled::glsl(source, host, options),
        })?;
        let shader = compiled.shader.clone();
        self.last_good.lock().insert(key, Arc::new(compiled));
        Ok(shader)
    }

    /// Whether any shader now reads its literals from a buffer.
    pub fn is_tuning(&self) -> bool {
        self.last_good.lock().values().any(|compiled| compiled.lifted_text.is_some())
    }

    /// Makes the next compile of every unchanged file the plain one.
    pub fn settle(&self) {
        for compiled in self.last_good.lock().values_mut().filter(|compiled| compiled.lifted_text.is_some()) {
            let (shader, history) = (compiled.shader.clone(), compiled.history.settled());
            // No file's text equals an empty source.
            let unit = Unit::Wgsl(Source::default());
            *compiled = Arc::new(Compiled { unit, shader, lifted_text: None, history });
        }
    }
}

impl Compiled {
    fn glsl(text: Source, host: Box<glsl::Host>, options: &Options) -> Result<Self, Diagnostics> {
        let Parsed { module, source } = glsl::translate(&text, &host)?;
        let shader = Plain::new(Checked::new(module, &*source)?, &*source, options.loop_budget)?.shader;
        let unit = Unit::Glsl(text, host);
        Ok(Self { unit, shader: Arc::new(shader), lifted_text: None, history: History::default() })
    }

    /// The text as written is always checked, since it decides what is an error.
    fn wgsl(source: Source, last: Option<&Self>, options: &Options) -> Result<Self, Diagnostics> {
        let checked = Checked::new(wgsl::parse(&source)?, &source)?;
        let numbers = Numbers::of(&source);
        let mut history = last.map(|last| last.history.clone()).unwrap_or_default();
        let mut candidates = history.choices(&numbers).into_iter().filter_map(|choice| {
            let chosen: Vec<_> = choice.iter().map(|&index| &numbers.literals[index]).collect();
            Some((checked.lift(&source, &chosen)?, choice))
        });
        let best = candidates.next();
        let (shader, lifted) = match (last, best) {
            (Some(last), Some(best)) if last.lifted_text.as_ref() == Some(&best.0.text) => {
                (with_literals(&last.shader, &best.0.bytes), Some(best))
            }
            (_, best) => {
                let plain = Plain::new(checked.clone(), &source, options.loop_budget)?;
                let built = best
                    .into_iter()
                    .chain(&mut candidates)
                    .find_map(|next| Some((plain.with(&next.0)?, Some(next))));
                built.unwrap_or((plain.shader, None))
            }
        };
        let (lifted_text, choice) = lifted.map(|(lifted, choice)| (lifted.text, choice)).unzip();
        drop(candidates);
        history.record(numbers, choice.unwrap_or_default());
        Ok(Self { unit: Unit::Wgsl(source), shader: Arc::new(shader), lifted_text, history })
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
