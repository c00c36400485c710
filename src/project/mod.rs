//! The user's folder: its config, files and presets, and the watcher over them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::{FileError, Files};
use crate::params::{Misfit, Store, Transition};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    /// A name or path that is not allowed.
    #[error("{0}")]
    Refused(String),
    /// The file is no longer the one that the writer last saw.
    #[error("{0}")]
    Stale(String),
    /// A stored file that cannot be understood.
    #[error("{0}")]
    Damaged(String),
    #[error("{0}")]
    Io(String),
}

/// A folder, or one shader file whose folder serves as the root. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EffectFile {
    pub name: String,
    /// Its `.wgsl`, `.glsl` or `effect.toml`.
    pub path: String,
    pub on_disk: bool,
}

/// What a write expects to find: `If-Match`, `If-None-Match: *`, or neither.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expect {
    Anything,
    Nothing,
    Tag(String),
}

impl Project {
    pub fn open(_path: &Path) -> Result<Self, Error> {
        todo!()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The project's own effects by name, then the built-in ones; for a lone file, only that.
    pub fn effects(&self) -> Vec<EffectFile> {
        todo!()
    }

    /// The defaults where there is no `config.toml`.
    pub fn config(&self) -> Result<Config, Diagnostic> {
        todo!()
    }

    /// The folder that editors' paths start from: `shaders`, or the root (empty) for a lone file.
    pub fn source_folder(&self) -> &str {
        todo!()
    }

    /// A shader's or manifest's text and its tag. `path` runs from `source_folder`.
    pub fn read_source(&self, _path: &str) -> Result<(String, String), Error> {
        todo!()
    }

    /// Saves atomically, keeping symlinks, permissions and line ends, and gives the new tag.
    pub fn write_source(&self, _path: &str, _text: &str, _expect: &Expect) -> Result<String, Error> {
        todo!()
    }

    /// Reports paths whose save has finished, or that came or went, with no fixed delay. A folder's path stands
    /// for all that is under it, and the empty path for everything.
    pub fn watch(&self, _poll: bool, _on_change: impl Fn(Vec<String>) + Send + 'static) -> Result<Watcher, Error> {
        todo!()
    }

    /// Writes a screenshot under a new name and gives its path.
    pub fn save_screenshot(&self, _effect: &str, _png: &[u8]) -> Result<PathBuf, Error> {
        todo!()
    }
}

impl Files for Project {
    fn read(&self, _path: &str, _limit: u64) -> Result<Bytes, FileError> {
        todo!()
    }

    fn is_pristine(&self, _path: &str, _text: &str) -> bool {
        todo!()
    }
}

/// Watches `shaders/` and `config.toml` until dropped.
pub struct Watcher {}

impl Watcher {
    /// Adds a file in use, present or not, wherever it is. Called just before each read; quick when known.
    pub fn follow(&self, _path: &str) {
        todo!()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// The effect to start with when none is remembered.
    pub effect: Option<String>,
    pub server: ServerConfig,
    pub window: WindowConfig,
    pub engine: EngineConfig,
    /// `[params.EFFECT]`.
    pub params: serde_json::Map<String, serde_json::Value>,
}

impl Config {
    /// Points at the key in `config.toml`.
    pub fn diagnose(&self, _effect: &str, _misfit: &Misfit) -> Diagnostic {
        todo!()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServerConfig {
    pub listen: String,
    pub token: Option<String>,
    pub controls_only: bool,
    /// A port, or an address and a port.
    pub osc: Option<String>,
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WindowConfig {
    pub size: [u32; 2],
    pub fullscreen: bool,
    pub headless: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EngineConfig {
    pub loop_budget: u32,
    /// Look for changes on a timer, for mounts that send no events.
    pub poll: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Neither reads nor writes live values.
    Fresh,
    /// Reads them, and writes nothing at all.
    Read,
    Keep,
}

/// Presets, and the live values that outlast a run.
pub struct Keeper {}

impl Keeper {
    /// Restores live values into the store, and from then on saves them and the preset `previous`.
    pub fn open(_project: &Project, _store: &Arc<Store>, _memory: Memory) -> Arc<Self> {
        todo!()
    }

    /// The effect that was active last time.
    pub fn last_effect(&self) -> Option<String> {
        todo!()
    }

    pub fn remember_effect(&self, _effect: &str) {
        todo!()
    }

    /// Every effect has had its first load: sets aside, with a message, restored values that do not fit.
    pub fn loaded(&self) {
        todo!()
    }

    /// A frame was drawn with the restored values, so they are not what a crash would be blamed on.
    pub fn survived(&self) {
        todo!()
    }

    /// What was set aside or could not be saved.
    pub fn diagnostics(&self) -> Diagnostics {
        todo!()
    }

    /// Saves what is unsaved, before a clean exit.
    pub fn close(&self) {
        todo!()
    }

    /// This project's token: generated once, and kept where only the user can read it.
    pub fn token(&self) -> Result<String, Error> {
        todo!()
    }

    pub fn presets(&self, _effect: &str) -> BTreeSet<String> {
        todo!()
    }

    pub fn save_preset(&self, _effect: &str, _name: &str) -> Result<(), Error> {
        todo!()
    }

    pub fn delete_preset(&self, _effect: &str, _name: &str) -> Result<(), Error> {
        todo!()
    }

    pub fn apply_preset(&self, _effect: &str, _name: &str, _over: Option<Transition>) -> Result<Vec<Misfit>, Error> {
        todo!()
    }
}
