//! A file with its includes spliced in, and the map from each byte back to where it was written.

mod comments;
mod edit;
mod file;
mod place;

use std::ops::Range;

pub use self::edit::{Edit, Part};
use self::file::{File, Include};
use super::endings::{self, Language};
use super::tokens::{Kind, Token, tokens};
use crate::diagnostic::{Diagnostics, Location};
use crate::files::Files;

pub const MAX_BYTES: usize = 2 << 20;
const MAX_INCLUDE_DEPTH: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    pub text: String,
    /// All of `text`, comments included.
    pub tokens: Vec<Token>,
    pub files: Vec<File>,
    /// Which of them the source is.
    main: usize,
    pieces: Vec<Piece>,
}

/// From `start` to the next piece, the text is that of `file` from `offset` on.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Piece {
    start: usize,
    file: usize,
    offset: usize,
    /// For text of ours, how many of the file's bytes it stands for as a whole.
    replaces: Option<usize>,
}

/// One line of documentation.
#[derive(Clone, Debug)]
pub struct Comment {
    /// Without its slashes.
    pub text: String,
    /// Where `text` begins.
    pub location: Location,
}

/// Whether a file and all that it includes are built in, and unedited.
pub fn is_pristine(path: &str, files: &dyn Files) -> bool {
    Source::load(path, files).is_ok_and(|source| source.is_pristine())
}

impl Source {
    pub fn load(path: &str, files: &dyn Files) -> Result<Self, Diagnostics> {
        Self::load_after(None, path, files)
    }

    /// With the file `first` before it.
    pub fn load_after(first: Option<&str>, path: &str, files: &dyn Files) -> Result<Self, Diagnostics> {
        let mut source = Self::default();
        if let Some(first) = first {
            source.splice(first, files, &Location::of_file(first), 0)?;
            source.text.push('\n');
        }
        source.main = source.files.len();
        source.splice(path, files, &Location::of_file(path), 0)?;
        source.tokens = source.lex(&source.text);
        Ok(source)
    }

    fn lex(&self, text: &str) -> Vec<Token> {
        tokens(text, 0, self.language()).collect()
    }

    pub fn language(&self) -> Language {
        Language::for_reading(&self.files[self.main].path)
    }

    /// As [`Self::locate`], where `None` stands for the file as a whole.
    pub fn locate_any(&self, range: Option<Range<usize>>) -> Location {
        range.map_or_else(|| Location::of_file(&self.files[self.main].path), |range| self.locate(range))
    }

    /// Every token but the comments.
    pub fn code(&self) -> impl Iterator<Item = Token> {
        self.tokens.iter().copied().filter(|token| token.kind != Kind::Comment)
    }

    /// Where the bytes `range` of the text were written.
    pub fn locate(&self, range: Range<usize>) -> Location {
        let first = self.piece_at(range.start);
        let last = self.piece_at(range.end.saturating_sub(1).max(range.start));
        let file = &self.files[first.file];
        let start = first.offset.min(file.text.len());
        let is_one_stretch = last.file == first.file && last.offset >= start && !range.is_empty();
        let end = if is_one_stretch { last.offset + last.replaces.unwrap_or(1) } else { start };
        file.locate(start..end)
    }

    /// The rest of the piece that holds the byte `start`.
    fn piece_at(&self, start: usize) -> Piece {
        let piece = self.pieces[self.pieces.partition_point(|piece| piece.start <= start) - 1];
        let skipped = if piece.replaces.is_some() { 0 } else { start - piece.start };
        Piece { start, offset: piece.offset + skipped, ..piece }
    }

    fn splice(
        &mut self,
        path: &str,
        files: &dyn Files,
        origin: &Location,
        depth: usize,
    ) -> Result<(), Diagnostics> {
        if depth > MAX_INCLUDE_DEPTH {
            return Err(origin.error(format!("includes nest more than {MAX_INCLUDE_DEPTH} deep")).into());
        }
        let text = files.text(path).map_err(|error| origin.error(error))?;
        if self.files.iter().map(|file| file.text.len()).sum::<usize>() + text.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(origin
                .error(format!("a shader and its includes may hold at most {limit} MiB"))
                .into());
        }
        let file = self.files.len();
        self.files.push(File::new(path, &text, files.is_pristine(path, &text))?);

        let mut copied = 0;
        while let Some(Include { directive, name }) = self.files[file].next_include(copied)? {
            self.copy(file, copied..directive.start);
            copied = directive.end;
            let origin = self.files[file].locate(name.clone());
            let included = endings::locate(files, path, &self.files[file].text[name]).map_err(|error| {
                origin.error(error).note("an include is looked up beside this file, then under `shaders/`")
            })?;
            if self.files.iter().all(|file| file.path != included) {
                self.splice(&included, files, &origin, depth + 1)?;
                // Ends a comment on the included file's last line.
                self.text.push('\n');
            }
        }
        self.copy(file, copied..self.files[file].text.len());
        Ok(())
    }

    fn copy(&mut self, file: usize, range: Range<usize>) {
        self.pieces.push(Piece { start: self.text.len(), file, offset: range.start, replaces: None });
        self.text.push_str(&self.files[file].text[range]);
    }
}
