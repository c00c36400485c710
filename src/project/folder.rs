//! A project's folder: the effects in it, and reading and writing its files.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;

use super::error::{Error, reason};
use super::paths::{CONFIG, EffectFile, MANIFEST, MAPPINGS, RECORDINGS, SCREENSHOTS};
use super::{Builtin, disk};
use crate::files::{FileError, Files, SHADERS};
use crate::shader::dialect::{self, ENDINGS};

/// A folder, or one shader file whose folder serves as the root. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Project {
    pub(super) root: PathBuf,
    pub(super) lone: Option<Arc<LoneEffect>>,
}

#[derive(Debug)]
pub(super) struct LoneEffect {
    pub(super) effect: EffectFile,
    /// It and its includes. Editors may open no other file beside it.
    pub(super) used: Mutex<HashSet<String>>,
    /// The effects that `shaders/` had at the start. They are not listed, and those made since are.
    neighbours: Vec<EffectFile>,
}

impl Project {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let real = path.canonicalize().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                Error::NotFound(format!("there is no file or folder `{}`", path.display()))
            }
            _ => Error::cannot("open", path, &error),
        })?;
        if real.is_file() {
            Self::around(path)
        } else if is_file_in_any_case(&real.join(MANIFEST)) {
            Self::around(&path.join(MANIFEST))
        } else {
            Ok(Self { root: real, lone: None })
        }
    }

    fn around(file: &Path) -> Result<Self, Error> {
        let folder = disk::folder_of(file);
        let root = folder.canonicalize().map_err(|error| Error::cannot("open", folder, &error))?;
        let path = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = if path == MANIFEST {
            root.file_name().and_then(|name| name.to_str())
        } else {
            dialect::stem(&path)
        };
        let name = name.filter(|name| !name.is_empty()).map(str::to_owned).ok_or_else(|| {
            Error::Refused(format!(
                "`{}` is not an effect: expected a {ENDINGS} file, or an {MANIFEST}",
                file.display()
            ))
        })?;
        let used = Mutex::new(HashSet::from([path.clone()]));
        let around = Self { root, lone: None };
        let lone = LoneEffect {
            effect: EffectFile { name, path, on_disk: true },
            used,
            neighbours: around.own_effects(),
        };
        Ok(Self { lone: Some(Arc::new(lone)), ..around })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The project's own effects by name, then the built-in ones; for a lone file, that and any made since.
    pub fn effects(&self) -> Vec<EffectFile> {
        let mut effects = self.own_effects();
        if let Some(lone) = &self.lone {
            effects.retain(|effect| !lone.neighbours.contains(effect));
            effects.insert(0, lone.effect.clone());
        } else {
            effects.extend(Builtin::effects());
        }
        let mut names = HashSet::new();
        effects.retain(|effect| names.insert(effect.name.clone()));
        effects
    }

    fn own_effects(&self) -> Vec<EffectFile> {
        self.candidates()
            .into_iter()
            .filter(|effect| is_file_in_any_case(&self.root.join(&effect.path)))
            .collect()
    }

    /// The effect whose file or folder is at a path from the working folder.
    pub fn effect_at(&self, path: &Path) -> Option<EffectFile> {
        let path = if path.is_dir() { path.join(MANIFEST) } else { path.to_owned() }.canonicalize().ok()?;
        self.effects()
            .into_iter()
            .find(|effect| self.root.join(&effect.path).canonicalize().is_ok_and(|real| real == path))
    }

    /// The shaders directly in `shaders/`, and the manifest that each folder there has or may yet get.
    pub(super) fn candidates(&self) -> Vec<EffectFile> {
        let candidate = |name: String| {
            let path = format!("{SHADERS}/{name}");
            let is_file = || self.root.join(&path).is_file();
            EffectFile::at(&path, true)
                .or_else(|| EffectFile::at(&format!("{path}/{MANIFEST}"), true).filter(|_| !is_file()))
        };
        let mut candidates: Vec<_> = disk::names_in(&self.root.join(SHADERS)).filter_map(candidate).collect();
        // Where two share a name, a manifest comes before WGSL, and WGSL before GLSL.
        candidates.sort_by_cached_key(|effect| (effect.name.clone(), Reverse(effect.path.to_lowercase())));
        candidates
    }

    /// Writes a screenshot under a new name and gives its path.
    pub fn save_screenshot(&self, effect: &str, png: &[u8]) -> Result<PathBuf, Error> {
        disk::create_numbered(&self.place(SCREENSHOTS)?, effect, "png", png)
    }

    /// Makes an empty file for a recording under a new name, and gives its path.
    pub fn new_recording(&self, effect: &str) -> Result<PathBuf, Error> {
        disk::create_numbered(&self.place(RECORDINGS)?, effect, "jsonl", b"")
    }

    /// Writes a file unless there is one already, and says whether it did.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<bool, Error> {
        disk::create(&self.place(path)?, bytes).map_err(|error| Error::cannot("write", path.as_ref(), &error))
    }

    /// Errors give the path from the root alone, since remote clients read them.
    pub(super) fn save(&self, path: &str, text: &str) -> Result<(), Error> {
        disk::save(&self.place(path)?, text.as_bytes())
            .map_err(|error| Error::cannot("write", path.as_ref(), &error))
    }

    /// Where a path leads. A write must not make the project's folder anew after it has been renamed.
    pub(super) fn place(&self, path: &str) -> Result<PathBuf, Error> {
        if !self.root.is_dir() {
            let message =
                "the project's folder has been renamed or removed; put it back, or start Cutwater in it";
            return Err(Error::Damaged(message.into()));
        }
        Ok(self.root.join(path))
    }

    pub(super) fn note_use(&self, path: &str) {
        if let Some(lone) = &self.lone {
            lone.used.lock().insert(path.to_owned());
        }
    }

    pub(super) fn read_from_disk(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => FileError::Missing(path.to_owned()),
            _ => FileError::Unreadable { path: path.to_owned(), reason: reason(&error) },
        };
        let file = self.root.join(crate::files::join("", path)?);
        let metadata = file.metadata().map_err(|error| match wrong_case(&file) {
            Some(reason) => FileError::Unreadable { path: path.to_owned(), reason },
            None => failed(error),
        })?;
        // Opening a pipe would block, and a device may never end.
        if !metadata.is_file() {
            return Err(failed(io::Error::other("it is not a file")));
        }
        if metadata.len() > limit {
            return Err(FileError::TooLarge { path: path.to_owned(), limit });
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        std::fs::File::open(file)
            .and_then(|file| file.take(limit).read_to_end(&mut bytes))
            .map_err(failed)?;
        Ok(bytes.into())
    }
}

/// Why a file that goes by a fixed name is not found, if it is there in other capitals. Windows and macOS would
/// read it, so it must not be passed over in silence.
fn wrong_case(file: &Path) -> Option<String> {
    let name = [MANIFEST, CONFIG, MAPPINGS].into_iter().find(|name| file.ends_with(name))?;
    let found = disk::names_in(disk::folder_of(file))
        .find(|found| found != name && found.eq_ignore_ascii_case(name))?;
    Some(format!("it is named `{found}`; rename it to `{name}`"))
}

fn is_file_in_any_case(file: &Path) -> bool {
    file.is_file() || wrong_case(file).is_some()
}

impl Files for Project {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        let bytes = match self.read_from_disk(path, limit) {
            Err(FileError::Missing(_)) => Builtin.read(path, limit),
            found => found,
        }?;
        self.note_use(path);
        Ok(bytes)
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        Builtin.is_pristine(path, text)
    }
}
