//! What controllers do, in `mappings.json`.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::json::{parse_stored, write_stored};
use super::{Error, MAPPINGS, Project};
use crate::diagnostic::{Diagnostic, Location};
use crate::files::{FileError, Files};

impl Project {
    /// None where there is no file.
    pub fn mappings<Mapping: DeserializeOwned>(&self) -> Result<Vec<Mapping>, Diagnostic> {
        #[derive(Deserialize)]
        // A member that is not known would be lost at the next write.
        #[serde(deny_unknown_fields)]
        struct StoredMappings<Mapping> {
            #[serde(rename = "format")]
            _format: IgnoredAny,
            mappings: Vec<Mapping>,
        }
        let text = match self.text(MAPPINGS) {
            Err(FileError::Missing(_)) => return Ok(Vec::new()),
            text => text.map_err(|error| Location::of_file(MAPPINGS).error(error))?,
        };
        parse_stored(MAPPINGS, &text, r#""mappings": [...]"#).map(|StoredMappings { mappings, .. }| mappings)
    }

    pub fn write_mappings(&self, mappings: &[impl Serialize]) -> Result<(), Error> {
        self.save(MAPPINGS, &write_stored("mappings", serde_json::json!(mappings)))
    }
}
