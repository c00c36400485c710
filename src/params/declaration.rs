//! Parameters declared in TOML, by a manifest or a scene.

use super::Schema;
use crate::diagnostic::Diagnostics;

/// The object that the `[params]` table of a TOML file declares; empty if it has none. Other tables are ignored.
pub fn declared_in(_file: &str, _text: &str) -> Result<Schema, Diagnostics> {
    todo!()
}
