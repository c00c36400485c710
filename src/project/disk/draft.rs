//! Unfinished files and folders. Each is locked while its process lives, and cleared away once that has died.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir};

use super::names::{folder_of, names_in};

/// Hidden, so that a draft is never taken for an effect.
const PREFIX: &str = ".cutwater-";
/// The file that bears a folder's lock.
const LOCK: &str = ".lock";
/// An empty draft that is younger than this may be about to be locked, since nothing is written before that.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

/// An empty file that will take the place of `file`, with its permissions and owner.
pub fn draft(file: &Path) -> io::Result<NamedTempFile> {
    clear_drafts(folder_of(file));
    let draft = tempfile::Builder::new().prefix(PREFIX).make_in(folder_of(file), create_locked)?;
    if let Ok(old) = file.metadata() {
        // Only root may give a file away, and only root needs to. Some file systems have no permissions.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        }
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    Ok(draft)
}

/// A place for files that will be moved into `folder` once they are whole.
pub fn draft_folder(folder: &Path) -> io::Result<TempDir> {
    clear_drafts(folder);
    // The library's error names the hidden folder, which the user never asked for.
    let drafts = tempfile::Builder::new().prefix(PREFIX).tempdir_in(folder).map_err(|error| error.kind())?;
    let mut lock = create_locked(&drafts.path().join(LOCK))?;
    lock.write_all(b"locked")?;
    // The lock shows that this process is alive, so it is never closed.
    std::mem::forget(lock);
    Ok(drafts)
}

fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Where the file system has no locks, nobody can take this one either, and so the draft is left alone.
    let _ = file.lock();
    Ok(file)
}

/// Removes what processes that were killed have left in `folder`.
pub fn clear_drafts(folder: &Path) {
    let drafts = names_in(folder).filter(|name| name.starts_with(PREFIX)).map(|name| folder.join(name));
    for draft in drafts.filter(|draft| is_abandoned(draft).unwrap_or(false)) {
        let _ = if draft.is_dir() { fs::remove_dir_all(draft) } else { fs::remove_file(draft) };
    }
}

fn is_abandoned(draft: &Path) -> io::Result<bool> {
    let is_old = draft.metadata()?.modified()?.elapsed().is_ok_and(|age| age > TIME_TO_LOCK);
    let lock = if draft.is_dir() { draft.join(LOCK) } else { draft.to_owned() };
    if !lock.is_file() {
        return Ok(is_old);
    }
    Ok((is_old || lock.metadata()?.len() > 0) && File::open(lock)?.try_lock().is_ok())
}
