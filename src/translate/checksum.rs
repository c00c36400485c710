//! Tells a translation that can be made again from one that someone has worked on.

use crate::project::disk::fingerprint;

const LEAD: &str = "\n// `cutwater translate` replaces this file only while it is unedited. Checksum: ";

/// A checkout may change line endings.
fn checksum(text: &str) -> String {
    fingerprint(text.trim_end().replace('\r', "").as_bytes())
}

pub fn with_checksum(text: &str) -> String {
    format!("{text}{LEAD}{}\n", checksum(text))
}

pub fn is_unedited(file: &str) -> bool {
    file.rsplit_once(LEAD).is_some_and(|(text, given)| given.trim_end() == checksum(text))
}
