//! How the rest of the program asks for a user's files, without knowing where they are kept.
//!
//! A path runs from the project's root, with forward slashes and no `.` or `..` left in it.

use bytes::Bytes;

/// The folder that effects and includes are looked up in.
pub const SHADERS: &str = "shaders";

/// The largest shader, manifest, config or preset.
pub const MAX_TEXT_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("there is no file `{0}`")]
    Missing(String),
    #[error("`{0}` is outside the project; give a relative path that stays inside it")]
    Outside(String),
    #[error("`{path}` is larger than the limit of {} MiB", limit >> 20)]
    TooLarge { path: String, limit: u64 },
    #[error("cannot read `{path}`: {reason}")]
    Unreadable { path: String, reason: String },
}

pub trait Files: Send + Sync {
    /// The project's file, or else the built-in one. More than `limit` bytes are refused unread.
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError>;

    /// Whether `text` is exactly what ships at `path`, and so can be trusted to end its loops.
    fn is_pristine(&self, path: &str, text: &str) -> bool;

    fn text(&self, path: &str) -> Result<String, FileError> {
        self.read(path, MAX_TEXT_BYTES).map(|bytes| decode(&bytes))
    }

    /// The path that `name` means inside the file `from`: beside that file, or else under `shaders/`.
    fn locate(&self, from: &str, name: &str) -> Result<String, FileError> {
        let exists = |path: &String| !matches!(self.read(path, 0), Err(FileError::Missing(_)));
        let beside = join(folder_of(from), name)?;
        let shared = join(SHADERS, name).ok();
        [beside].into_iter().chain(shared).find(exists).ok_or_else(|| FileError::Missing(name.to_owned()))
    }
}

/// Text in UTF-8, or in the encoding that its byte-order mark names.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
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
            // On Windows a drive letter replaces the whole path that it is joined to.
            _ if part.as_bytes().get(1) == Some(&b':') => return Err(outside()),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// Files held in memory, for tests of whatever reads them.
impl Files for std::collections::HashMap<&str, &str> {
    fn read(&self, path: &str, _limit: u64) -> Result<Bytes, FileError> {
        let text = self.get(path).ok_or_else(|| FileError::Missing(path.to_owned()))?;
        Ok(Bytes::copy_from_slice(text.as_bytes()))
    }

    fn is_pristine(&self, _path: &str, _text: &str) -> bool {
        false
    }
}
