//! One file of a source, as it was written.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::shader::endings::Language;
use crate::shader::tokens::{Kind, Token, line_end, tokens};

const MAX_QUOTED_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub path: String,
    pub text: String,
    pub line_starts: Vec<usize>,
    pub pristine: bool,
}

pub struct Include {
    pub directive: Range<usize>,
    pub name: Range<usize>,
}

impl File {
    pub fn new(path: &str, text: &str, pristine: bool) -> Result<Self, Diagnostic> {
        let text = with_newlines(text);
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let file = Self { path: path.to_owned(), text, line_starts, pristine };
        file.check_comments().map(|()| file)
    }

    pub fn locate(&self, range: Range<usize>) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= range.start);
        let start = self.line_starts[line - 1];
        let within =
            Location::of_span(&self.path, &self.text[start..], range.start - start..range.end - start);
        // Every member, binding and loop keeps a location, so a minified file would be copied for each.
        let source = if within.source.len() > MAX_QUOTED_BYTES { String::new() } else { within.source };
        Location { line: line as u32, source, ..within }
    }

    fn lex(&self, text: &str, from: usize) -> impl Iterator<Item = Token> {
        tokens(text, from, Language::for_reading(&self.path))
    }

    /// A comment that is left open would swallow the files after this one, up to the next `*/`.
    fn check_comments(&self) -> Result<(), Diagnostic> {
        if !self.text.contains("/*") {
            return Ok(());
        }
        // Where every comment is closed, a sign after the text is a token of its own.
        let probed = format!("{}\n;", self.text);
        match self.lex(&probed, 0).last().filter(|last| last.kind == Kind::Comment) {
            Some(open) => Err(self
                .locate(open.start..open.start + 2)
                .error("this `/*` is never closed; it needs a `*/`")),
            None => Ok(()),
        }
    }

    pub fn next_include(&self, from: usize) -> Result<Option<Include>, Diagnostics> {
        let text = &self.text;
        if !text[from..].contains('#') {
            return Ok(None);
        }
        let found = self.lex(text, from).filter(|token| token.is(b'#')).find_map(|hash| {
            let word = self.lex(text, hash.end).next().filter(|word| word.text(text) == "include")?;
            Some((hash.start, word.end))
        });
        let Some((start, after_word)) = found else { return Ok(None) };
        let end_of_line = line_end(text, after_word);
        let rest = text[after_word..end_of_line].trim_start();
        // compute.toys has library names in angle brackets, as in `<string>`.
        let library = || rest.strip_prefix('<')?.split_once('>').filter(|(name, _)| !name.contains('.'));
        let Some((name, rest)) =
            rest.strip_prefix('"').and_then(|rest| rest.split_once('"')).or_else(library)
        else {
            let message = "an include names its file in double quotes, as in `#include \"lib/noise.wgsl\"`";
            return Err(self.locate(start..end_of_line).error(message).into());
        };
        let end = end_of_line - rest.len();
        Ok(Some(Include { directive: start..end, name: end - 1 - name.len()..end - 1 }))
    }
}

/// In WGSL a carriage return ends a line even on its own.
pub fn with_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
