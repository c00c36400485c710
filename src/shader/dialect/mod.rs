//! The tools whose shaders run as they stand. Each has a reader, which turns a file into sources that the compiler
//! takes, and into the manifest that the file stands for when it is alone.
//!
//! A file's ending gives its language, and its content the dialect. To add one, write a module and a row of [`DIALECTS`].

mod bonzomatic;
mod compute_toys;
mod file;
mod implied;
mod isf;
mod reader;
mod shadertoy;
mod viewer;

use std::sync::Arc;

use self::file::File;
pub use self::file::Options;
pub(super) use self::file::Unit;
pub use self::implied::Implied;
use self::implied::Lone;
use self::reader::Dialect;
pub use self::shadertoy::unpack;
use super::Shader;
pub use super::endings::{ENDINGS, Language, is_shader, locate, stem};
use super::source::Source;
use super::text::Text;
use super::wgsl::with_constants_written_out;
use crate::diagnostic::{Diagnostics, Location};
use crate::files::Files;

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
    units: |file| Ok(vec![Unit::Wgsl(with_constants_written_out(Source::load(file.path, file.files)?))]),
    manifest: None,
};

impl Dialect {
    fn of(language: Language, text: &Text) -> &'static Self {
        let has_it = |dialect: &&Self| dialect.language == language && (dialect.recognises)(text);
        DIALECTS.iter().find(has_it).unwrap_or(&PLAIN_WGSL)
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
        Some(manifest_of) => manifest_of(&Lone { file, shader: &*compile()? }),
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
