//! Shaders and manifests as editors read and write them.

use parking_lot::Mutex;

use super::{Error, Project, disk};
use crate::files::{self, FileError, Files, MAX_TEXT_BYTES, SHADERS};

const MAX_PATH_BYTES: usize = 1024;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What a write expects to find: `If-Match`, `If-None-Match: *`, or neither.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expect {
    Anything,
    Nothing,
    Tag(String),
}

fn is_source(path: &str) -> bool {
    [".wgsl", ".glsl", ".toml"].iter().any(|extension| path.ends_with(extension))
}

impl Project {
    /// The folder that editors' paths start from: `shaders`, or the root (empty) for a lone file.
    pub fn source_folder(&self) -> &str {
        if self.lone.is_some() { "" } else { SHADERS }
    }

    /// What editors call the file at a path from the root, if it is one that they can open.
    pub fn source_name(&self, path: &str) -> Option<String> {
        let name = std::path::Path::new(path).strip_prefix(self.source_folder()).ok()?.to_str()?;
        is_source(name).then(|| name.to_owned())
    }

    /// A shader's or manifest's text and its tag. `path` runs from `source_folder`.
    pub fn read_source(&self, path: &str) -> Result<(String, String), Error> {
        let bytes = self.read(&self.source_path(path)?, MAX_TEXT_BYTES)?;
        Ok((files::decode(&bytes), disk::fingerprint(&bytes)))
    }

    /// Saves atomically, keeping symlinks, permissions and line ends, and gives the new tag.
    pub fn write_source(&self, path: &str, text: &str, expect: &Expect) -> Result<String, Error> {
        /// Of two editors that saw the same text, only one may pass the check.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let path = self.source_path(path)?;
        let _turn = ONE_AT_A_TIME.lock();
        let old = match self.read(&path, MAX_TEXT_BYTES) {
            Err(FileError::Missing(_)) => None,
            found => Some(found?),
        };
        match (expect, &old) {
            (Expect::Nothing, Some(_)) => return Err(Error::Stale(format!("`{path}` exists already"))),
            (Expect::Tag(_), None) => return Err(Error::Stale(format!("`{path}` has been removed"))),
            (Expect::Tag(tag), Some(old)) if *tag != disk::fingerprint(old) => {
                return Err(Error::Stale(format!("`{path}` has changed since it was read")));
            }
            _ => {}
        }
        let text = old.map_or_else(|| text.to_owned(), |old| in_the_manner_of(&old, text));
        if text.len() as u64 > MAX_TEXT_BYTES {
            return Err(FileError::TooLarge { path, limit: MAX_TEXT_BYTES }.into());
        }
        self.save(&path, &text)?;
        Ok(disk::fingerprint(text.as_bytes()))
    }

    fn source_path(&self, given: &str) -> Result<String, Error> {
        if given.len() > MAX_PATH_BYTES {
            return Err(Error::Refused(format!("a path can have at most {MAX_PATH_BYTES} bytes")));
        }
        let within = files::join("", given)?;
        let is_odd =
            |part: &str| part.starts_with('.') || part.len() > 255 || part.contains(char::is_control);
        if !is_source(&within) || within.split('/').any(is_odd) {
            return Err(Error::Refused(format!("`{given}` is not the name of a .wgsl, .glsl or .toml file")));
        }
        if let Some(lone) = self.lone.as_ref().filter(|lone| !lone.used.lock().contains(&within)) {
            return Err(Error::NotFound(format!("`{given}` is not a file that `{}` uses", lone.effect.path)));
        }
        let path = files::join(self.source_folder(), &within)?;
        if self.root.join(&path).is_dir() {
            return Err(Error::Refused(format!("`{given}` is a folder")));
        }
        Ok(path)
    }
}

/// `text` with the byte-order mark and the line ends that `old` has.
fn in_the_manner_of(old: &[u8], text: &str) -> String {
    let mark = if old.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    let (old, text) = (files::decode(old), text.trim_start_matches(BYTE_ORDER_MARK));
    let text = match old.matches('\n').count() {
        0 => text.to_owned(),
        lines if 2 * old.matches("\r\n").count() > lines => text.replace("\r\n", "\n").replace('\n', "\r\n"),
        _ => text.replace("\r\n", "\n"),
    };
    format!("{mark}{text}")
}
