//! Writing files so that nobody ever finds half of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use super::Error;

/// What unfinished files and folders are named with. They are hidden, and are never taken for effects.
const DRAFT_PREFIX: &str = ".cutwater-";

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase()
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Nothing, where the folder is missing.
pub(super) fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
}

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
    draft(&file, bytes)?.persist(&file)?;
    Ok(())
}

/// Writes a file unless there is one already, and says whether it did.
pub(super) fn create(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    draft(&destination(path)?, bytes)?.persist_noclobber(path)?;
    Ok(true)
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

/// A place for files that will be moved into `folder` once they are whole.
pub fn draft_folder(folder: &Path) -> io::Result<TempDir> {
    let made = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(folder);
    // The library's error names the hidden folder, which the user never asked for.
    made.map_err(|error| error.kind().into())
}

fn draft(file: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder_of(file), |path| File::create_new(path))?;
    if let Ok(old) = file.metadata() {
        // Only root may give a file away, and only root needs to. Some file systems have no permissions.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        }
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

/// A hash that stays the same from one release to the next (FNV-1a), as hexadecimal digits.
pub(super) fn fingerprint(bytes: &[u8]) -> String {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix))
}
