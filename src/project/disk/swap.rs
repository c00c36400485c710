//! Replacing a file that other programs may be writing at the same moment.
//!
//! A program that opened the file just before it was replaced goes on writing to the old one, which no longer has a
//! name. So the old one is kept open for a while, and whatever lands in it is passed on to the new one.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use tempfile::TempPath;

const KEPT_FOR: Duration = Duration::from_secs(2);
const LOOK_INTERVAL: Duration = Duration::from_millis(20);
const MOST_KEPT: usize = 32;

/// Also held from a swap's check to its end, so that of two saves over the same text only one passes.
static DISPLACED: Mutex<VecDeque<Displaced>> = Mutex::new(VecDeque::new());

struct Displaced {
    file: File,
    /// Where it was.
    path: PathBuf,
    seen: Vec<u8>,
    /// Its length and time at the last look, which spare reading it again.
    stamp: Option<(u64, SystemTime)>,
    until: Instant,
}

/// Puts `draft` in the place of the file at `path` if that still holds `seen`, and says whether it did.
pub fn swap(draft: TempPath, path: &Path, seen: &[u8]) -> io::Result<bool> {
    let mut displaced = DISPLACED.lock();
    if !fs::read(path).is_ok_and(|now| now == seen) {
        return Ok(false);
    }
    let Some(file) = exchange(draft, path)? else { return Ok(true) };
    if displaced.is_empty() {
        std::thread::Builder::new().name("late writes".into()).spawn(pass_on_late_writes)?;
    }
    if displaced.len() == MOST_KEPT {
        displaced.pop_front();
    }
    let mut old = Displaced {
        file,
        path: path.to_owned(),
        seen: seen.to_vec(),
        stamp: None,
        until: Instant::now() + KEPT_FOR,
    };
    old.pass_on();
    displaced.push_back(old);
    Ok(true)
}

/// Gives the file that was at `path` at the very moment, where the system can tell.
fn exchange(draft: TempPath, path: &Path) -> io::Result<Option<File>> {
    // In this order, the last that a watcher hears of `path` is that a file has arrived there.
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, path, CWD, &*draft, RenameFlags::EXCHANGE).is_ok() {
            return Ok(File::open(&draft).ok());
        }
    }
    // Windows replaces no file that is open, whether by us or by a writer.
    let old = cfg!(unix).then(|| File::open(path).ok()).flatten();
    draft.persist(path)?;
    Ok(old)
}

fn pass_on_late_writes() {
    loop {
        std::thread::sleep(LOOK_INTERVAL);
        let mut displaced = DISPLACED.lock();
        displaced.iter_mut().for_each(Displaced::pass_on);
        displaced.retain(|old| Instant::now() < old.until);
        if displaced.is_empty() {
            return;
        }
    }
}

impl Displaced {
    fn pass_on(&mut self) {
        if let Err(error) = self.repeat_writes() {
            tracing::warn!(
                "another program's write to `{}` may be lost: {error}",
                dunce::simplified(&self.path).display()
            );
        }
    }

    /// Leaves the new file as it would be if the other program had opened it a moment later.
    fn repeat_writes(&mut self) -> io::Result<()> {
        let metadata = self.file.metadata()?;
        let stamp = (metadata.len(), metadata.modified()?);
        if self.stamp.replace(stamp) == Some(stamp) {
            return Ok(());
        }
        let mut now = Vec::with_capacity(self.seen.len());
        self.file.rewind()?;
        self.file.read_to_end(&mut now)?;
        match now.strip_prefix(&*self.seen) {
            Some([]) => return Ok(()),
            Some(added) => File::options().append(true).open(&self.path)?.write_all(added)?,
            // Emptied, with the rest to come.
            None if now.is_empty() => return Ok(()),
            None => fs::write(&self.path, &now)?,
        }
        self.seen = now;
        Ok(())
    }
}
