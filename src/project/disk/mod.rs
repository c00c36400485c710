//! Writing files so that nobody ever finds half of one.

mod draft;
mod names;
mod swap;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::Error;
pub(super) use draft::draft;
pub use draft::{clear_drafts, draft_folder};
pub use names::folder_of;
pub(super) use names::{
    MAX_DEPTH, files_under, is_plain_name, names_in, numbered, safe_stem_and_ending, walk,
};

/// The file that a write to `path` would replace, behind any symlinks, with its folder made.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    match path.metadata() {
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a file")),
        Ok(found) if found.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    match path.read_link() {
        Ok(target) => destination(&folder_of(path).join(target)),
        Err(_) => fs::create_dir_all(folder_of(path)).map(|()| path.to_owned()),
    }
}

/// Replaces a file in one step, keeping its symlinks, permissions and owner.
pub(super) fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = destination(path)?;
    written(&file, bytes)?.persist(&file)?;
    Ok(())
}

/// The same, unless the file is no longer as it was `seen`. Says whether it did, and loses no other program's write.
pub(super) fn replace(path: &Path, seen: Option<&[u8]>, bytes: &[u8]) -> io::Result<bool> {
    let file = destination(path)?;
    match seen {
        Some(seen) => swap::swap(written(&file, bytes)?, &file, seen),
        None => create(&file, bytes),
    }
}

/// Writes a file unless there is one already, and says whether it did.
pub(super) fn create(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    match written(&destination(path)?, bytes)?.persist_noclobber(path) {
        Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        outcome => Ok(outcome.map(|()| true)?),
    }
}

/// Writes `STEM-1.EXTENSION`, or the first after it that is free.
pub(super) fn create_numbered(
    folder: &Path,
    stem: &str,
    extension: &str,
    bytes: &[u8],
) -> Result<PathBuf, Error> {
    let mut number = 1;
    loop {
        let path = folder.join(format!("{stem}-{number}.{extension}"));
        if create(&path, bytes).map_err(|error| Error::cannot("write", &path, &error))? {
            return Ok(path);
        }
        number += 1;
    }
}

/// Closes a draft once it is safely on the disk.
pub(super) fn finished(draft: NamedTempFile) -> io::Result<TempPath> {
    draft.as_file().sync_data()?;
    Ok(draft.into_temp_path())
}

fn written(file: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let mut draft = draft(file)?;
    draft.as_file_mut().write_all(bytes)?;
    finished(draft)
}

/// A hash that stays the same from one release to the next (FNV-1a), as hexadecimal digits.
pub fn fingerprint(bytes: &[u8]) -> String {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix))
}
