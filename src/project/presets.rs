//! Named sets of values, in `presets/EFFECT/NAME.json`.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::json::{parse_stored, write_stored};
use super::{Builtin, Error, PRESETS, Project, disk};
use crate::diagnostic::{Diagnostic, suggestion};
use crate::files::{FileError, Files};

const MAX_NAME_BYTES: usize = 128;

/// The text of a file of stored values: a preset, or the live values of every effect.
pub(super) fn write_values(values: Json) -> String {
    write_stored("values", values)
}

pub(super) fn parse_values(file: &str, text: &str) -> Result<Map<String, Json>, Diagnostic> {
    #[derive(Deserialize)]
    struct StoredValues {
        values: Map<String, Json>,
    }
    parse_stored(file, text, r#""values": {...}"#).map(|StoredValues { values }| values)
}

fn folder(effect: &str) -> String {
    format!("{PRESETS}/{effect}/")
}

/// Only names that every system takes as they are, so that a project can move between them.
fn check_name(name: &str) -> Result<(), Error> {
    let is_odd = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.starts_with('.') || name.contains(is_odd) {
        let rule =
            format!(r#"up to {MAX_NAME_BYTES} bytes, with no dot first and none of / \ : * ? " < > |"#);
        return Err(Error::Refused(format!("`{name}` cannot name a preset: use {rule}")));
    }
    Ok(())
}

fn name_of(file: &str) -> Option<String> {
    let (name, ending) = file.rsplit_once('.')?;
    (ending.eq_ignore_ascii_case("json") && check_name(name).is_ok()).then(|| name.to_owned())
}

impl Project {
    /// The names of an effect's presets, built-in ones included.
    pub fn presets(&self, effect: &str) -> BTreeSet<String> {
        let folder = folder(effect);
        let builtin = Builtin::preset_paths().filter_map(|path| name_of(path.strip_prefix(&folder)?));
        builtin.chain(self.own_presets(effect)).collect()
    }

    /// Those that are files of the project.
    pub fn own_presets(&self, effect: &str) -> BTreeSet<String> {
        disk::names_in(&self.root.join(folder(effect))).filter_map(|file| name_of(&file)).collect()
    }

    /// Where a preset is kept, from the project's root. Its ending may be in capitals.
    pub fn preset_path(&self, effect: &str, name: &str) -> Result<String, Error> {
        check_name(name)?;
        let folder = crate::files::join("", &folder(effect))?;
        let usual = format!("{folder}/{name}.json");
        if self.root.join(&usual).exists() {
            return Ok(usual);
        }
        let found =
            disk::names_in(&self.root.join(&folder)).find(|file| name_of(file).as_deref() == Some(name));
        Ok(found.map_or(usual, |file| format!("{folder}/{file}")))
    }

    /// The values in the preset file at `path`.
    pub fn parse_preset(path: &str, text: &str) -> Result<Json, Diagnostic> {
        parse_values(path, text).map(Json::Object)
    }

    /// A preset's values, as a merge patch.
    pub fn preset(&self, effect: &str, name: &str) -> Result<Json, Error> {
        let path = self.preset_path(effect, name)?;
        match self.text(&path) {
            Err(FileError::Missing(_)) => Err(self.no_preset(effect, name)),
            text => Ok(Self::parse_preset(&path, &text?)?),
        }
    }

    pub fn write_preset(&self, effect: &str, name: &str, values: Json) -> Result<(), Error> {
        self.save(&self.preset_path(effect, name)?, &write_values(values))
    }

    pub fn remove_preset(&self, effect: &str, name: &str) -> Result<(), Error> {
        let path = self.preset_path(effect, name)?;
        match std::fs::remove_file(self.root.join(&path)) {
            Ok(()) => Ok(()),
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::cannot("remove", path.as_ref(), &error))
            }
            Err(_) if self.presets(effect).contains(name) => {
                Err(Error::Refused(format!("`{name}` is built in and cannot be removed")))
            }
            Err(_) => Err(self.no_preset(effect, name)),
        }
    }

    fn no_preset(&self, effect: &str, name: &str) -> Error {
        let nearest = suggestion(name, self.presets(effect).iter().map(String::as_str));
        Error::NotFound(format!("`{effect}` has no preset `{name}`{nearest}"))
    }
}
