//! Lines, words and numbers in the text formats.

use glam::DVec3;

use crate::diagnostic::{Diagnostic, Location};

pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(if text.contains('\n') { '\n' } else { '\r' })
}

/// Hands `read` the words of each line of a text file, and says on which line it failed.
pub fn read_lines(
    path: &str,
    text: &str,
    mut read: impl FnMut(&mut dyn Iterator<Item = &str>) -> Result<(), String>,
) -> Result<(), Diagnostic> {
    let mut start = 0;
    for line in lines(text) {
        // 3ds Max has names such as `Material #25`.
        let has_name = line.trim_start().starts_with("usemtl");
        let mut words = line.split_whitespace().take_while(|word| has_name || !word.starts_with('#'));
        read(&mut words)
            .map_err(|cause| Location::of_span(path, text, start..start + line.len()).error(cause))?;
        start += line.len() + 1;
    }
    Ok(())
}

pub fn joined(words: &mut dyn Iterator<Item = &str>) -> String {
    words.collect::<Vec<_>>().join(" ")
}

/// Some exporters put commas between numbers.
pub fn number(word: &str) -> Result<f64, String> {
    word.trim_end_matches(',').parse().map_err(|_| format!("`{word:.40}` is not a number"))
}

pub fn three_numbers(words: &mut dyn Iterator<Item = &str>) -> Result<DVec3, String> {
    let mut next = || number(words.next().ok_or("expected three numbers")?);
    Ok(DVec3::new(next()?, next()?, next()?))
}
