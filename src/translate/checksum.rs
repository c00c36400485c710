//! Tells a translation that can be made again from one that someone has worked on.

const LEAD: &str = "\n// `cutwater translate` replaces this file only while it is unedited. Checksum: ";

/// FNV-1a, which unlike the standard library's hash is the same in every build. A checkout may change line endings.
fn checksum(text: &str) -> String {
    let bytes = text.trim_end().bytes().filter(|byte| *byte != b'\r');
    let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

pub fn with_checksum(text: &str) -> String {
    format!("{text}{LEAD}{}\n", checksum(text))
}

pub fn is_unedited(file: &str) -> bool {
    file.rsplit_once(LEAD).is_some_and(|(text, given)| given.trim_end() == checksum(text))
}
