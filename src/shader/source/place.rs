//! The way from a place in a file to a byte of the source.

use super::Source;
use super::file::{File, with_newlines};

impl Source {
    pub fn has(&self, path: &str) -> bool {
        self.file(path).is_some()
    }

    /// Whether it was made from another text of that file.
    pub fn differs_from(&self, path: &str, text: &str) -> bool {
        self.file(path).is_some_and(|(_, file)| file.text != with_newlines(text))
    }

    /// Whether all of it comes from built-in files that nobody has edited.
    pub fn is_pristine(&self) -> bool {
        self.files.iter().all(|file| file.pristine)
    }

    /// The byte of `text` for a line and a character, both from 1. A character past the line's end means that end.
    pub fn offset(&self, path: &str, line: u32, column: u32) -> Option<usize> {
        let (index, file) = self.file(path)?;
        let start = *file.line_starts.get(line.checked_sub(1)? as usize)?;
        let written = file.text[start..].lines().next().unwrap_or_default();
        let at = start
            + written.char_indices().nth(column.checked_sub(1)? as usize).map_or(written.len(), |(at, _)| at);
        let ends = self.pieces.iter().skip(1).map(|piece| piece.start).chain([self.text.len()]);
        let pieces =
            self.pieces.iter().zip(ends).filter(|(piece, _)| piece.file == index && piece.offset <= at);
        // The user's own text comes before any that stands in for it.
        let found = pieces.filter_map(|(piece, end)| match piece.replaces {
            None => Some((false, piece.start + at - piece.offset))
                .filter(|(_, byte)| *byte < end || end == self.text.len()),
            Some(length) => (at < piece.offset + length).then_some((true, piece.start)),
        });
        found.min().map(|(_, byte)| self.text.floor_char_boundary(byte))
    }

    fn file(&self, path: &str) -> Option<(usize, &File)> {
        self.files.iter().enumerate().find(|(_, file)| file.path == path)
    }
}
