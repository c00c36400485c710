//! Shaders and manifests as editors list, read, write, rename and delete them.
//!
//! An editor names a file from `Project::source_folder`. Such a path is a name here, and one from the root is a path.

mod adding;
mod deleted;
mod effect_names;
mod renaming;
mod text;

use std::collections::BTreeSet;
use std::time::Duration;

use bytes::Bytes;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Builtin, Error, MANIFEST, Project, disk};
use crate::files::{self, FileError, Files, MAX_TEXT_BYTES, SHADERS};
use crate::params::is_within;
use crate::shader::dialect::{self, ENDINGS};
pub use deleted::Deleted;
pub use effect_names::NewName;

const MAX_PATH_BYTES: usize = 1024;
/// How often a save starts again because another program wrote the file meanwhile.
const MAX_ATTEMPTS: usize = 8;
/// Many programs empty a file before they write it.
const REFILL_TIME: Duration = Duration::from_millis(100);
/// The endings of files that belong to the shader of the same name.
const COMPANIONS: [&str; 2] = ["vs", "json"];

/// What a write expects to find: `If-Match`, `If-None-Match: *`, or neither.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expect {
    Anything,
    Nothing,
    /// One of these tags, where `*` stands for any.
    Tags(Vec<String>),
}

impl Expect {
    fn check(&self, path: &str, found: Option<&[u8]>) -> Result<(), Error> {
        let what = match (self, found.map(disk::fingerprint)) {
            (Self::Nothing, Some(_)) => "exists already",
            (Self::Tags(_), None) => "has been removed",
            (Self::Tags(tags), Some(own)) if !tags.iter().any(|tag| tag == "*" || *tag == own) => {
                "has changed since it was read"
            }
            _ => return Ok(()),
        };
        Err(Error::Stale(format!("`{path}` {what}")))
    }
}

#[derive(Serialize, ToSchema)]
pub struct Sources {
    /// Tells this project from any other. Sent back as `?project=`, it keeps a request from reaching another.
    pub project: String,
    /// Where paths start, from the project's root: `shaders`, or nothing for a lone file.
    pub folder: String,
    /// The lone file that Cutwater was started on.
    pub lone: Option<String>,
    pub files: Vec<SourceFile>,
}

#[derive(Serialize, ToSchema)]
pub struct SourceFile {
    pub path: String,
    pub origin: Origin,
}

/// `changed` is a built-in file of which the project has a different version.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Own,
    Builtin,
    Changed,
}

fn is_source(path: &str) -> bool {
    dialect::is_shader(path) || path.ends_with(".toml")
}

impl Project {
    /// The folder that editors' names start from: `shaders`, or the root (empty) for a lone file.
    pub fn source_folder(&self) -> &str {
        if self.lone.is_some() { "" } else { SHADERS }
    }

    /// What editors call the file at a path from the root, if it is one that they can open.
    pub fn source_name(&self, path: &str) -> Option<String> {
        let name = std::path::Path::new(path).strip_prefix(self.source_folder()).ok()?.to_str()?;
        is_source(name).then(|| name.to_owned())
    }

    /// Stays the same from run to run.
    pub fn id(&self) -> String {
        let place = self.root.join(self.lone.as_ref().map_or("", |lone| &lone.effect.path));
        disk::fingerprint(place.as_os_str().as_encoded_bytes())
    }

    /// Every file that an editor can open.
    pub fn sources(&self) -> Sources {
        let builtin = Builtin::source_paths().map(String::from);
        let paths: BTreeSet<_> = self.sources_on_disk().into_iter().chain(builtin).collect();
        let listed =
            |path: &String| Some(SourceFile { path: self.source_name(path)?, origin: self.origin(path) });
        Sources {
            project: self.id(),
            folder: self.source_folder().to_owned(),
            lone: self.lone.as_ref().map(|lone| lone.effect.path.clone()),
            files: paths.iter().filter_map(listed).collect(),
        }
    }

    fn sources_on_disk(&self) -> BTreeSet<String> {
        let used = self.lone.iter().flat_map(|lone| lone.used.lock().clone());
        let can_open =
            |path: &String| self.source_name(path).is_some_and(|name| self.source_path(&name).is_ok());
        let paths = disk::files_under(&self.root, SHADERS, disk::MAX_DEPTH).chain(used);
        paths.filter(|path| can_open(path) && self.root.join(path).is_file()).collect()
    }

    fn origin(&self, path: &str) -> Origin {
        match Builtin.read(path, MAX_TEXT_BYTES) {
            Err(_) => Origin::Own,
            original if original == self.read(path, MAX_TEXT_BYTES) => Origin::Builtin,
            _ => Origin::Changed,
        }
    }

    /// A shader's or manifest's text and its tag.
    pub fn read_source(&self, name: &str) -> Result<(String, String), Error> {
        let path = self.source_path(name)?;
        let mut bytes = self.read(&path, MAX_TEXT_BYTES)?;
        if bytes.is_empty() {
            std::thread::sleep(REFILL_TIME);
            bytes = self.read(&path, MAX_TEXT_BYTES)?;
        }
        Ok((text::decode(&bytes), disk::fingerprint(&bytes)))
    }

    /// Saves atomically, keeping symlinks, permissions, the encoding and line ends. Gives the path and the new tag.
    pub fn write_source(&self, name: &str, given: &[u8], expect: &Expect) -> Result<(String, String), Error> {
        let path = self.source_path(name)?;
        let tag = self.write_text(&path, given, expect)?;
        Ok((path, tag))
    }

    /// Changes a text file, and says whether that made any difference.
    fn edit(&self, path: &str, change: impl FnOnce(&str) -> Result<String, Error>) -> Result<bool, Error> {
        let bytes = self.read(path, MAX_TEXT_BYTES)?;
        let before = text::decode(&bytes);
        let after = change(&before)?;
        if after != before {
            self.write_text(path, after.as_bytes(), &Expect::Tags(vec![disk::fingerprint(&bytes)]))?;
        }
        Ok(after != before)
    }

    fn write_text(&self, path: &str, given: &[u8], expect: &Expect) -> Result<String, Error> {
        for _ in 0..MAX_ATTEMPTS {
            let on_disk = optional(self.read_from_disk(path, MAX_TEXT_BYTES))?;
            let old = on_disk.clone().or_else(|| Builtin.read(path, MAX_TEXT_BYTES).ok());
            expect.check(path, old.as_deref())?;
            let bytes = old.map_or(Ok(given.to_vec()), |old| text::encode_like(&old, &text::decode(given)));
            let bytes = bytes.map_err(|reason| Error::Refused(format!("`{path}` {reason}")))?;
            if bytes.len() as u64 > MAX_TEXT_BYTES {
                return Err(FileError::TooLarge { path: path.to_owned(), limit: MAX_TEXT_BYTES }.into());
            }
            let is_saved = disk::replace(&self.place(path)?, on_disk.as_deref(), &bytes);
            if is_saved.map_err(|error| Error::cannot("write", path.as_ref(), &error))? {
                self.note_use(path);
                return Ok(disk::fingerprint(&bytes));
            }
        }
        Err(Error::Stale(format!("another program keeps writing `{path}`")))
    }

    /// The path of a shader or a manifest that editors may reach, whether or not it exists.
    fn source_path(&self, name: &str) -> Result<String, Error> {
        if name.len() > MAX_PATH_BYTES {
            return Err(Error::Refused(format!("a path can have at most {MAX_PATH_BYTES} bytes")));
        }
        let within = files::join("", name)?;
        if !is_source(&within) || !within.split('/').all(disk::is_plain_name) {
            return Err(Error::Refused(format!("`{name}` is not the name of a .toml, {ENDINGS} file")));
        }
        let path = files::join(self.source_folder(), &within)?;
        let place = self.place(&path)?;
        if let Some(lone) = self.lone.as_ref().filter(|_| !is_within(&path, SHADERS)) {
            // Beside a lone shader, a TOML file is some other program's.
            let is_its_kind = dialect::is_shader(&path) || lone.effect.path == MANIFEST;
            if !is_its_kind || (place.exists() && !lone.used.lock().contains(&path)) {
                return Err(Error::NotFound(format!(
                    "`{name}` is not a file that `{}` uses",
                    lone.effect.path
                )));
            }
        }
        if place.is_dir() {
            return Err(Error::Refused(format!("`{name}` is a folder")));
        }
        Ok(path)
    }

    /// The path of a file, or of an effect's folder, that is the user's to rename or delete.
    fn own_path(&self, name: &str) -> Result<String, Error> {
        let manifest = self.source_path(&format!("{name}/{MANIFEST}")).ok();
        if let Some(manifest) = manifest.filter(|manifest| self.root.join(manifest).is_file()) {
            let folder = files::folder_of(&manifest);
            if files::folder_of(folder) == SHADERS {
                return Ok(folder.to_owned());
            }
        }
        let path = self.source_path(name)?;
        if self.lone.as_ref().is_some_and(|lone| lone.effect.path == path) {
            return Err(Error::Refused(format!("Cutwater was started on `{path}`, so that has to stay")));
        }
        if self.root.join(&path).is_file() {
            return Ok(path);
        }
        self.read(&path, MAX_TEXT_BYTES)?;
        Err(Error::Refused(format!("`{name}` is built in, and the project has no version of it")))
    }

    /// The files that go wherever the shader at `path` goes, each with its ending.
    fn companions(&self, path: &str) -> Vec<(String, &'static str)> {
        let stem = dialect::stem(path).filter(|_| is_within(path, SHADERS));
        let all =
            stem.into_iter().flat_map(|stem| COMPANIONS.map(|ending| (format!("{stem}.{ending}"), ending)));
        all.filter(|(path, _)| self.root.join(path).is_file()).collect()
    }

    fn refuse_if_taken(&self, path: &str) -> Result<(), Error> {
        match self.root.join(path).symlink_metadata() {
            Ok(_) => Err(Error::Stale(format!("`{path}` exists already"))),
            Err(_) => Ok(()),
        }
    }

    /// Moves a file or a folder to where there is none.
    fn move_to(&self, from: &str, to: &str) -> Result<(), Error> {
        self.refuse_if_taken(to)?;
        let place = self.place(to)?;
        std::fs::create_dir_all(disk::folder_of(&place))
            .and_then(|()| std::fs::rename(self.root.join(from), &place))
            .map_err(|error| Error::cannot("move", from.as_ref(), &error))?;
        self.note_use(to);
        Ok(())
    }
}

fn optional(read: Result<Bytes, FileError>) -> Result<Option<Bytes>, FileError> {
    match read {
        Err(FileError::Missing(_)) => Ok(None),
        found => found.map(Some),
    }
}
