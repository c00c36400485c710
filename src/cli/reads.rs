//! Learns which files an effect uses by watching it load.

use std::collections::BTreeMap;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::diagnostic::Diagnostics;
use crate::effect::Plan;
use crate::files::{FileError, Files};
use crate::shader::Compiler;

/// Each file's contents, by path.
pub type Reads = BTreeMap<String, Bytes>;

/// The files are those read so far, even where the load fails.
pub fn load(path: &str, files: &dyn Files, loop_budget: u32) -> (Result<Plan, Diagnostics>, Reads) {
    let recorder = Recorder { files, reads: Mutex::default() };
    let plan = Plan::load(path, &recorder, &Compiler::default(), loop_budget);
    (plan, recorder.reads.into_inner())
}

struct Recorder<'a> {
    files: &'a dyn Files,
    reads: Mutex<Reads>,
}

impl Files for Recorder<'_> {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        self.files
            .read(path, limit)
            .inspect(|bytes| drop(self.reads.lock().insert(path.to_owned(), bytes.clone())))
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        self.files.is_pristine(path, text)
    }
}
