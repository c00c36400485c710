//! Listing folders, and choosing names for new files.

use std::fs;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

/// How far a search goes into folders, and how many of their entries it looks at.
pub const MAX_DEPTH: usize = 6;
const MAX_ENTRIES: usize = 20_000;
const MAX_NAME_BYTES: usize = 255;
/// In characters, of up to four bytes, which leaves room for a number and an ending.
const MAX_STEM_LENGTH: usize = 60;

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Nothing, where the folder is missing.
pub fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
}

/// `folder` and what is under it, less what is hidden.
pub fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    let is_seen =
        |entry: &DirEntry| entry.depth() == 0 || entry.file_name().to_str().is_some_and(is_plain_name);
    let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(is_seen).take(MAX_ENTRIES).flatten()
}

/// The files under one of the project's folders, by their paths from its `root`.
pub fn files_under(root: &Path, folder: &str, depth: usize) -> impl Iterator<Item = String> {
    let files = walk(&root.join(folder), depth).filter(|entry| entry.file_type().is_file());
    files.filter_map(move |file| Some(file.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/")))
}

/// Whether a file or folder can have this name, and is then not hidden.
pub fn is_plain_name(name: &str) -> bool {
    !name.starts_with('.') && name.len() <= MAX_NAME_BYTES && !name.contains(char::is_control)
}

/// What to call a file that came from elsewhere: its name with only what any system allows, and its ending.
pub fn safe_stem_and_ending(name: &str) -> (String, String) {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_safe = |letter: char| letter.is_alphanumeric() || " _-".contains(letter);
    let stem: String = stem.replace(|letter| !is_safe(letter), "-").chars().take(MAX_STEM_LENGTH).collect();
    let stem = Some(stem.trim_matches([' ', '-'])).filter(|stem| !stem.is_empty()).unwrap_or("untitled");
    (stem.to_owned(), ending.to_lowercase())
}

/// `stem`, `stem-2`, `stem-3` and so on.
pub fn numbered(stem: &str) -> impl Iterator<Item = String> {
    (1..).map(move |number| if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") })
}
