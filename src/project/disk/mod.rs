//! Writing files so that nobody ever finds half of one.

mod draft;
mod swap;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};
use walkdir::{DirEntry, WalkDir};

use super::Error;
pub(super) use draft::draft;
pub use draft::{clear_drafts, draft_folder};

/// How far a search goes into folders, and how many of their entries it looks at.
pub(super) const MAX_DEPTH: usize = 6;
const MAX_ENTRIES: usize = 20_000;
const MAX_NAME_BYTES: usize = 255;
/// In characters, of up to four bytes, which leaves room for a number and an ending.
const MAX_STEM_LENGTH: usize = 60;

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

/// `folder` and what is under it, less what is hidden.
pub(super) fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    let is_seen =
        |entry: &DirEntry| entry.depth() == 0 || entry.file_name().to_str().is_some_and(is_plain_name);
    let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(is_seen).take(MAX_ENTRIES).flatten()
}

/// The files under one of the project's folders, by their paths from its `root`.
pub(super) fn files_under(root: &Path, folder: &str, depth: usize) -> impl Iterator<Item = String> {
    let files = walk(&root.join(folder), depth).filter(|entry| entry.file_type().is_file());
    files.filter_map(move |file| Some(file.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/")))
}

/// Whether a file or folder can have this name, and is then not hidden.
pub(super) fn is_plain_name(name: &str) -> bool {
    !name.starts_with('.') && name.len() <= MAX_NAME_BYTES && !name.contains(char::is_control)
}

/// What to call a file that came from elsewhere: its name with only what any system allows, and its ending.
pub(super) fn safe_stem_and_ending(name: &str) -> (String, String) {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_safe = |letter: char| letter.is_alphanumeric() || " _-".contains(letter);
    let stem: String = stem.replace(|letter| !is_safe(letter), "-").chars().take(MAX_STEM_LENGTH).collect();
    let stem = Some(stem.trim_matches([' ', '-'])).filter(|stem| !stem.is_empty()).unwrap_or("untitled");
    (stem.to_owned(), ending.to_lowercase())
}

/// `stem`, `stem-2`, `stem-3` and so on.
pub(super) fn numbered(stem: &str) -> impl Iterator<Item = String> {
    (1..).map(move |number| if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") })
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
