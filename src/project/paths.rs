//! The files and folders of a project that go by fixed names, and which paths are effects.

use crate::files::SHADERS;
use crate::shader::dialect;

pub const CONFIG: &str = "config.toml";
pub const MANIFEST: &str = "effect.toml";
pub const MAPPINGS: &str = "mappings.json";
pub const PRESETS: &str = "presets";
pub const RECORDINGS: &str = "recordings";
pub const SCREENSHOTS: &str = "screenshots";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EffectFile {
    pub name: String,
    /// Its shader or `effect.toml`.
    pub path: String,
    pub on_disk: bool,
}

impl EffectFile {
    /// The effect that a file at `path` would be. Editors' hidden, temporary and backup files are none.
    pub(super) fn at(path: &str, on_disk: bool) -> Option<Self> {
        let entry = path.strip_prefix(SHADERS)?.strip_prefix('/')?;
        let name = entry
            .split_once('/')
            .map_or(dialect::stem(entry), |(name, file)| (file == MANIFEST).then_some(name))?;
        let temporary = name.is_empty() || name.starts_with(['.', '#', '~']) || name.ends_with('~');
        (!temporary).then(|| Self { name: name.to_owned(), path: path.to_owned(), on_disk })
    }
}
