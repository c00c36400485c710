//! The site serves includes from a library of other people's code. Ours has functions of the same names and purposes.

use bytes::Bytes;

use crate::files::{FileError, Files};

/// Finds `#include "author/name"` in the project as `author/name.wgsl`, or else among our own by its name.
pub struct Includes<'a>(pub &'a dyn Files);

impl Files for Includes<'_> {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        self.0.read(path, limit)
    }

    fn text(&self, path: &str) -> Result<String, FileError> {
        self.0.text(path)
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        self.0.is_pristine(path, text)
    }

    fn locate(&self, from: &str, name: &str) -> Result<String, FileError> {
        let name = name.trim_end_matches(".wgsl");
        let ours = format!("lib/dialects/compute_toys/{}.wgsl", name.rsplit('/').next().unwrap_or(name));
        self.0
            .locate(from, &format!("{name}.wgsl"))
            .or_else(|error| self.0.locate(from, &ours).or(Err(error)))
    }
}
