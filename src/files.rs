//! How the rest of the program asks for a user's files, without knowing where they are kept.
//!
//! A path runs from the project's root, with forward slashes and no `.` or `..` left in it.

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use indexmap::IndexMap;
use parking_lot::Mutex;

/// The folder that effects and includes are looked up in.
pub const SHADERS: &str = "shaders";

/// The largest shader, manifest, config or preset.
pub const MAX_TEXT_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("there is no file `{0}`")]
    Missing(String),
    #[error("`{0}` {refusal}", refusal = refusal(.0))]
    Outside(String),
    #[error("`{path}` is larger than the limit of {} MiB", limit >> 20)]
    TooLarge { path: String, limit: u64 },
    #[error("cannot read `{path}`: {reason}")]
    Unreadable { path: String, reason: String },
}

/// A full path may well lead into the project, but would break once that is moved, so it is never followed.
fn refusal(path: &str) -> &'static str {
    if path.starts_with(['/', '\\']) || has_drive(path) {
        "is a full path; put the file in the project and give its path from there"
    } else {
        "is outside the project; give a relative path that stays inside it"
    }
}

/// On Windows a drive letter replaces the whole path that it is joined to.
fn has_drive(path: &str) -> bool {
    path.as_bytes().get(1) == Some(&b':')
}

pub trait Files: Send + Sync {
    /// The project's file, or else the built-in one. More than `limit` bytes are refused unread.
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError>;

    /// Whether `text` is exactly what ships at `path`, and so can be trusted to end its loops.
    fn is_pristine(&self, _path: &str, _text: &str) -> bool {
        false
    }

    fn text(&self, path: &str) -> Result<String, FileError> {
        self.read(path, MAX_TEXT_BYTES).map(|bytes| decode(&bytes))
    }

    /// The path that `name` means inside the file `from`: beside that file, or else under `shaders/`.
    fn locate(&self, from: &str, name: &str) -> Result<String, FileError> {
        self.locate_in(&[folder_of(from), SHADERS], name)
    }

    /// The path of `name` in the first of `folders` that has it.
    fn locate_in(&self, folders: &[&str], name: &str) -> Result<String, FileError> {
        let exists = |path: &String| !matches!(self.read(path, 0), Err(FileError::Missing(_)));
        let first = join(folders[0], name)?;
        let others = folders[1..].iter().flat_map(|folder| join(folder, name));
        [first].into_iter().chain(others).find(exists).ok_or_else(|| FileError::Missing(name.to_owned()))
    }
}

pub fn within_limit(path: &str, bytes: Bytes, limit: u64) -> Result<Bytes, FileError> {
    if bytes.len() as u64 > limit {
        Err(FileError::TooLarge { path: path.to_owned(), limit })
    } else {
        Ok(bytes)
    }
}

/// Text in UTF-8, or in the encoding that its byte-order mark names.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether its ending, in any case, is one of `endings`, which have no dots.
pub fn ends_in(path: &str, endings: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&&*ending.to_lowercase()))
}

/// `relative` as seen from `folder`. Absolute paths, and a `..` that leaves the project, are refused.
pub fn join(folder: &str, relative: &str) -> Result<String, FileError> {
    let outside = || FileError::Outside(relative.to_owned());
    if relative.starts_with(['/', '\\']) {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(outside)?),
            _ if has_drive(part) => return Err(outside()),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// Notes every path that is asked for, found or not: a change to any of them may change the result.
pub struct Tracked {
    files: Arc<dyn Files>,
    asked: Mutex<IndexMap<String, bool>>,
}

impl Tracked {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self { files, asked: Mutex::default() }
    }

    /// The paths that were there, in the order of their first use.
    pub fn found(&self) -> Vec<String> {
        self.asked.lock().iter().filter(|(_, found)| **found).map(|(path, _)| path.clone()).collect()
    }

    fn note(&self, path: &str, error: Option<&FileError>) {
        self.asked.lock().insert(path.to_owned(), !matches!(error, Some(FileError::Missing(_))));
    }

    /// Found or not.
    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().keys().cloned().collect()
    }
}

impl Files for Tracked {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        let result = self.files.read(path, limit);
        self.note(path, result.as_ref().err());
        result
    }

    fn text(&self, path: &str) -> Result<String, FileError> {
        let result = self.files.text(path);
        self.note(path, result.as_ref().err());
        result
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        self.files.is_pristine(path, text)
    }
}

/// Files with some texts in their place. `None` stands for a file that is not there.
pub struct Overlaid {
    pub files: Arc<dyn Files>,
    pub overlay: IndexMap<String, Option<Arc<str>>>,
}

impl Files for Overlaid {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        match self.overlay.get(path) {
            None => self.files.read(path, limit),
            Some(None) => Err(FileError::Missing(path.to_owned())),
            Some(Some(text)) => within_limit(path, Bytes::copy_from_slice(text.as_bytes()), limit),
        }
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        self.files.is_pristine(path, text)
    }
}

/// Whether `path` is one of `places`, or lies under one.
pub fn is_among(path: &str, places: &[String]) -> bool {
    places.iter().any(|place| Path::new(path).starts_with(place))
}

/// Files held in memory.
impl<T: AsRef<[u8]> + Send + Sync> Files for std::collections::HashMap<&str, T> {
    fn read(&self, path: &str, _limit: u64) -> Result<Bytes, FileError> {
        let file = self.get(path).ok_or_else(|| FileError::Missing(path.to_owned()))?;
        Ok(Bytes::copy_from_slice(file.as_ref()))
    }
}
