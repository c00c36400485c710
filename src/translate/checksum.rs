//! Tells a translation that can be made again from one that someone has worked on.

use std::hash::{DefaultHasher, Hash, Hasher};

const LEAD: &str = "\n// `cutwater translate` replaces this file only while it is unedited. Checksum: ";

/// By lines, since a checkout may change their endings.
fn checksum(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.trim_end().lines().for_each(|line| line.hash(&mut hasher));
    format!("{:016x}", hasher.finish())
}

pub fn with_checksum(text: &str) -> String {
    format!("{text}{LEAD}{}\n", checksum(text))
}

pub fn is_unedited(file: &str) -> bool {
    file.rsplit_once(LEAD).is_some_and(|(text, given)| given.trim_end() == checksum(text))
}
