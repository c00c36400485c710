//! The user's folder: its config, files and presets, and the watcher over them.

mod assets;
mod autosave;
mod bases;
mod builtin;
mod config;
pub mod disk;
mod error;
mod folder;
mod history;
mod import;
mod json;
mod mappings;
mod paths;
mod presets;
mod sources;
mod state;
mod watch;

pub use assets::{Assets, Filing, MAX_UPLOAD_BYTES};
pub use autosave::{Autosave, Memory};
pub use builtin::Builtin;
pub use config::{Config, EngineConfig, MAX_LOOP_BUDGET, MAX_SECONDS, ServerConfig, WindowConfig};
pub use error::Error;
pub use folder::Project;
pub use history::{PREVIOUS, SetId};
pub use import::{Imported, MAX_EXPORT_BYTES};
pub use json::parse_json;
pub use paths::{CONFIG, EffectFile, MANIFEST, MAPPINGS, PRESETS};
pub use sources::{Deleted, Expect, NewName, Sources};
pub use watch::Watcher;
