//! What controllers do, in `mappings.json`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::json::{parse_json, readable};
use super::{Error, Project};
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
    pub fn mappings<Mapping: DeserializeOwned>(&self) -> Result<Vec<Mapping>, Error> {
        let text = match self.text(MAPPINGS) {
            Err(FileError::Missing(_)) => return Ok(Vec::new()),
            text => text?,
        };
        match parse_json(MAPPINGS, &text) {
            Ok(Stored { format: FORMAT, mappings }) => Ok(mappings),
            Ok(Stored { format, .. }) => Err(Error::Damaged(format!(
                "{MAPPINGS} is format {format}, and this version of Cutwater reads format {FORMAT}"
            ))),
            Err(mistake) => Err(Error::Damaged(format!("{}: {}", mistake.location, mistake.message))),
        }
    }

    pub fn write_mappings(&self, mappings: &[impl Serialize]) -> Result<(), Error> {
        self.save(MAPPINGS, &readable(&serde_json::json!(Stored { format: FORMAT, mappings })))
    }
}
