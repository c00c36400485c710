//! The effects, library and presets that ship inside the binary.

use std::borrow::Cow;

use bytes::Bytes;
use rust_embed::Embed;

use super::EffectFile;
use crate::files::{FileError, Files, within_limit};

#[derive(Embed)]
#[folder = "shaders/"]
#[prefix = "shaders/"]
struct Shaders;

#[derive(Embed)]
#[folder = "presets/"]
#[prefix = "presets/"]
struct Presets;

/// The built-in files alone, under the paths that they would have in a project.
pub struct Builtin;

impl Builtin {
    pub fn effects() -> Vec<EffectFile> {
        let mut effects: Vec<_> = Shaders::iter().filter_map(|path| EffectFile::at(&path, false)).collect();
        effects.sort_by(|a, b| a.name.cmp(&b.name));
        effects
    }

    pub(super) fn source_paths() -> impl Iterator<Item = Cow<'static, str>> {
        Shaders::iter()
    }

    pub(super) fn preset_paths() -> impl Iterator<Item = Cow<'static, str>> {
        Presets::iter()
    }
}

impl Files for Builtin {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        let file = Shaders::get(path).or_else(|| Presets::get(path));
        let bytes = file.ok_or_else(|| FileError::Missing(path.to_owned()))?.data;
        within_limit(path, Bytes::from_owner(bytes), limit)
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        Shaders::get(path).is_some_and(|file| *file.data == *text.as_bytes())
    }
}
