//! The tools whose shaders run as they stand. Each has a reader, which turns a file into sources that the compiler
//! takes, and into the manifest that the file stands for when it is alone.
//!
//! A file's ending gives its language, and its content the dialect. To add one, write a module and a row of [`DIALECTS`].

mod bonzomatic;
mod compute_toys;
mod endings;
mod implied;
mod isf;
mod shadertoy;
mod text;
mod viewer;

use std::sync::Arc;

pub use endings::{ENDINGS, Language, is_shader, locate, stem};
pub use implied::Implied;
pub use shadertoy::{Folder, unpack};

use self::implied::Lone;
use self::text::Text;
use super::glsl::Host;
use super::source::Source;
use super::{Options, Shader};
use crate::diagnostic::{Diagnostics, Location};
use crate::files::Files;

struct Dialect {
    language: Language,
    /// The one that its own tool uses.
    ending: &'static str,
    recognises: fn(&Text) -> bool,
    units: fn(&File) -> Result<Vec<Unit>, Diagnostics>,
    /// Without one, a lone file is one pass.
    manifest: Option<Planner>,
}

type Planner = fn(&Lone) -> Result<Implied, Diagnostics>;

/// The first that recognises a text has it, so the last of each language takes anything.
const DIALECTS: [Dialect; 6] = [
    compute_toys::DIALECT,
    PLAIN_WGSL,
    isf::DIALECT,
    bonzomatic::DIALECT,
    viewer::DIALECT,
    shadertoy::DIALECT,
];

const PLAIN_WGSL: Dialect = Dialect {
    language: Language::Wgsl,
    ending: "wgsl",
    recognises: |_| true,
    units: |file| Ok(vec![Unit::Wgsl(Source::load(file.path, file.files)?.with_constants_written_out())]),
    manifest: None,
};

/// What a reader is given.
struct File<'a> {
    path: &'a str,
    text: Text<'a>,
    files: &'a dyn Files,
    options: &'a Options,
}

/// A source that compiles by itself. The entry points of all of a file's units make up its shader.
#[derive(PartialEq)]
pub(super) enum Unit {
    Wgsl(Source),
    Glsl(Source, Box<Host>),
}

impl Unit {
    fn glsl(source: Source, host: Host) -> Self {
        Self::Glsl(source, Box::new(host))
    }
}

impl Dialect {
    fn of(language: Language, text: &Text) -> &'static Self {
        let has_it = |dialect: &&Self| dialect.language == language && (dialect.recognises)(text);
        DIALECTS.iter().find(has_it).unwrap_or(&PLAIN_WGSL)
    }
}

impl File<'_> {
    /// As its own manifest names it.
    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The file in GLSL, after the manifest's Common file.
    fn glsl_source(&self) -> Result<Source, Diagnostics> {
        Source::load_after(self.options.common.as_deref(), self.path, self.files)
    }

    /// What every tool's GLSL starts from.
    fn host(&self) -> Host {
        Host { dimensions: self.options.dimensions.clone(), ..Host::default() }
    }
}

/// The ending, less its dot, for a new file that holds `text`.
pub fn ending_for(text: &str) -> &'static str {
    let as_wgsl = Text::new(text, Language::Wgsl);
    let is_wgsl =
        as_wgsl.words.is_empty() || as_wgsl.after("fn").any(|name| name.starts_with(char::is_alphabetic));
    let language = if is_wgsl { Language::Wgsl } else { Language::Glsl };
    Dialect::of(language, &Text::new(text, language)).ending
}

pub(super) fn units(path: &str, files: &dyn Files, options: &Options) -> Result<Vec<Unit>, Diagnostics> {
    read(path, files, options, |dialect, file| (dialect.units)(file))
}

/// The `effect.toml` that a file stands for. `compile` gives what its units make.
pub(super) fn manifest(
    path: &str,
    files: &dyn Files,
    options: &Options,
    compile: impl FnOnce() -> Result<Arc<Shader>, Diagnostics>,
) -> Result<Implied, Diagnostics> {
    read(path, files, options, |dialect, file| match dialect.manifest {
        Some(plan) => plan(&Lone { file, shader: &*compile()? }),
        None => Ok(Implied::one_pass(file.name())),
    })
}

fn read<T>(
    path: &str,
    files: &dyn Files,
    options: &Options,
    reader: impl FnOnce(&Dialect, &File) -> Result<T, Diagnostics>,
) -> Result<T, Diagnostics> {
    let whole = files.text(path).map_err(|error| Location::of_file(path).error(error))?;
    let language = Language::of(path).unwrap_or(Language::Wgsl);
    let file = File { path, text: Text::new(&whole, language), files, options };
    reader(Dialect::of(language, &file.text), &file)
}
