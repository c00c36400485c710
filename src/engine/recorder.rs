//! Writes a recording's entries to its file, a line each, as they come.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;

use serde::Serialize;
use utoipa::ToSchema;

use super::script::MAX_SCRIPT_BYTES;
use crate::playground::Entry;
use crate::project;

pub struct Recorder {
    /// For people to read: from the project's root, if it lies there.
    pub name: String,
    path: PathBuf,
    entries: mpsc::Sender<Vec<Entry>>,
    writer: JoinHandle<io::Result<f64>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Recorded {
    /// From the project's root, unless `--record` named a place outside it.
    pub file: String,
    /// Its length so far.
    pub seconds: f64,
}

impl Recorder {
    /// A file that holds anything already is refused.
    pub fn create(path: &Path, root: &Path) -> Result<Self, project::Error> {
        let open = || {
            let file = File::options().append(true).create(true).open(project::disk::destination(path)?)?;
            let is_taken = file.metadata()?.len() > 0;
            if is_taken {
                Err(io::Error::other("it exists, and a recording overwrites nothing"))
            } else {
                Ok(file)
            }
        };
        let file = open().map_err(|error| project::Error::cannot("record to", path, &error))?;
        let (entries, batches) = mpsc::channel();
        let name = path
            .strip_prefix(root)
            .map_or(path.to_string_lossy(), |inside| inside.to_string_lossy().replace('\\', "/").into());
        let writer = std::thread::spawn(move || write(file, &batches));
        Ok(Self { name: name.into_owned(), path: path.to_owned(), entries, writer })
    }

    pub fn write(&self, entries: Vec<Entry>) {
        if !entries.is_empty() {
            // A writer that has stopped says why in `finish`.
            let _ = self.entries.send(entries);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.writer.is_finished()
    }

    /// Waits until all is on disk.
    pub fn finish(self) -> Result<Recorded, project::Error> {
        drop(self.entries);
        let seconds = self.writer.join().expect("writing does not panic");
        let seconds = seconds
            .map_err(|error| project::Error::cannot("go on recording to", self.name.as_ref(), &error))?;
        Ok(Recorded { file: self.name, seconds })
    }

    /// Removes the file of a recording that never began.
    pub fn abandon(self) {
        let _ = std::fs::remove_file(self.path);
    }
}

/// Each batch goes straight to the system, so that it outlasts the process. Gives the last entry's time.
fn write(mut file: File, batches: &mpsc::Receiver<Vec<Entry>>) -> io::Result<f64> {
    let (mut lines, mut written, mut seconds) = (Vec::new(), 0, 0.0);
    for first in batches {
        lines.clear();
        for entry in [first].into_iter().chain(batches.try_iter().take(1024)).flatten() {
            serde_json::to_writer(&mut lines, &entry)?;
            lines.push(b'\n');
            if let Entry::Command { step, .. } = entry {
                seconds = step.seconds();
            }
        }
        written += lines.len() as u64;
        if written > MAX_SCRIPT_BYTES {
            return Err(io::Error::other(format!(
                "it has reached the limit of {} MiB",
                MAX_SCRIPT_BYTES >> 20
            )));
        }
        file.write_all(&lines)?;
    }
    file.sync_data().map(|()| seconds)
}
