//! What controllers do, in `mappings.json`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::json::{parse_json, readable};
use super::{Error, Project};
use crate::diagnostic::{Diagnostic, Location};
use crate::files::{FileError, Files};

pub const MAPPINGS: &str = "mappings.json";

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `format` and `mappings`")]
struct Stored<List> {
    format: u32,
    mappings: List,
}

impl Project {
    /// None where there is no file.
    pub fn mappings<Mapping: DeserializeOwned>(&self) -> Result<Vec<Mapping>, Diagnostic> {
        let file = Location::of_file(MAPPINGS);
        let text = match self.text(MAPPINGS) {
            Err(FileError::Missing(_)) => return Ok(Vec::new()),
            text => text.map_err(|error| file.error(error))?,
        };
        match parse_json(MAPPINGS, &text)? {
            Stored { format: FORMAT, mappings } => Ok(mappings),
            Stored { format, .. } => Err(file.error(format!(
                "this is format {format}, and this version of Cutwater reads format {FORMAT}"
            ))),
        }
    }

    pub fn write_mappings(&self, mappings: &[impl Serialize]) -> Result<(), Error> {
        self.save(MAPPINGS, &readable(&serde_json::json!(Stored { format: FORMAT, mappings })))
    }
}
