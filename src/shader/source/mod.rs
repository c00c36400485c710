//! A file with its includes spliced in, and the map from each byte back to where it was written.

mod edit;
mod place;

use std::ops::Range;

use naga::Span;

pub use self::edit::{Edit, Part};
use super::dialect::Language;
use super::parsed::{Comment, SourceMap};
use super::tokens::{Comments, Kind, Token, line_end, tokens, tokens_in};
use super::{annotations, brackets, constants, dialect, wgsl};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Files;

const MAX_BYTES: usize = 2 << 20;
const MAX_QUOTED_BYTES: usize = 4096;
const MAX_INCLUDE_DEPTH: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    pub text: String,
    /// All of `text`, comments included.
    pub tokens: Vec<Token>,
    files: Vec<File>,
    /// Which of them the source is.
    main: usize,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
struct File {
    path: String,
    text: String,
    line_starts: Vec<usize>,
    pristine: bool,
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

/// Whether a file and all that it includes are built in, and unedited.
pub fn is_pristine(path: &str, files: &dyn Files) -> bool {
    let mut source = Source::default();
    source.splice(path, files, &Location::of_file(path), 0).is_ok() && source.is_pristine()
}

/// In WGSL a carriage return ends a line even on its own.
fn with_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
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
        self.files[self.main].lex(text, 0).collect()
    }

    /// For WGSL, of which naga takes some only in other words.
    pub fn with_constants_written_out(self) -> Self {
        let parts = constants::write_out(&self.text, &self.code().collect::<Vec<_>>());
        match parts.filter(|parts| parts.iter().map(Part::len).sum::<usize>() <= 2 * MAX_BYTES) {
            Some(parts) => self.rearranged(&parts),
            None => self,
        }
    }

    /// The first bracket that its own file leaves open.
    pub fn unclosed(&self) -> Option<Diagnostic> {
        self.files.iter().find_map(|file| {
            let (opener, closer) = brackets::unclosed(&file.text)?;
            let message =
                format!("this `{}` is never closed; it needs a `{closer}`", &file.text[opener.clone()]);
            Some(file.locate(opener).error(message))
        })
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
        let pristine = files.is_pristine(path, &text);
        let text = with_newlines(&text);
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.files.push(File { path: path.to_owned(), text, line_starts, pristine });
        self.files[file].check_comments()?;

        let mut copied = 0;
        while let Some(Include { directive, name }) = self.files[file].next_include(copied)? {
            self.copy(file, copied..directive.start);
            copied = directive.end;
            let origin = self.files[file].locate(name.clone());
            let included = dialect::locate(files, path, &self.files[file].text[name]).map_err(|error| {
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

    fn token_index(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.start < offset)
    }

    /// Whether the token stands on the line where a member or a declaration ends, and so describes that.
    fn trails(&self, index: usize) -> bool {
        index.checked_sub(1).map(|before| self.tokens[before]).is_some_and(|before| {
            let is_code = !matches!(before.kind, Kind::Comment | Kind::Symbol(b'{' | b'}'));
            is_code && !self.text[before.end..self.tokens[index].start].contains('\n')
        })
    }

    fn documentation(&self, index: usize) -> Option<Comment> {
        let token = self.tokens[index];
        let text = token.text(&self.text).strip_prefix("///")?.trim_start_matches('/');
        Some(Comment { text: text.to_owned(), location: self.locate(token.end - text.len()..token.end) })
    }
}

impl SourceMap for Source {
    fn source(&self) -> &Source {
        self
    }

    fn origins(&self) -> Vec<(Range<usize>, usize)> {
        self.code().map(|token| (token.range(), token.start)).collect()
    }

    fn locate(&self, span: Span) -> Location {
        span.to_range()
            .map_or_else(|| Location::of_file(&self.files[self.main].path), |range| self.locate(range))
    }

    fn comments(&self, declaration: Span) -> Vec<Comment> {
        let Some(range) = declaration.to_range() else { return Vec::new() };
        let (first, after) = (self.token_index(range.start), self.token_index(range.end));
        // Attributes stand between a declaration and its comments, and may hold commas of their own.
        let mut depth = 0;
        let mut is_boundary = |token: &Token| {
            depth += i32::from(token.is(b')')) - i32::from(token.is(b'('));
            depth == 0 && matches!(token.kind, Kind::Symbol(b',' | b';' | b'{' | b'}'))
        };
        let boundary = self.tokens[..first].iter().rposition(&mut is_boundary);
        let above = (boundary.map_or(0, |boundary| boundary + 1)..first).filter(|&index| !self.trails(index));
        // A file's opening comment is parted from its first declaration by a blank line.
        let is_parted = |index: usize| {
            let gap = &self.text[self.tokens[index].end..self.tokens[index + 1].start];
            gap.matches('\n').count() > 1 && !self.tokens[index].text(&self.text).contains('@')
        };
        let mut above: Vec<usize> = above.rev().take_while(|&index| !is_parted(index)).collect();
        above.reverse();
        let beside = (after < self.tokens.len() && self.trails(after)).then_some(after);
        above.into_iter().chain(beside).filter_map(|index| self.documentation(index)).collect()
    }

    fn member(&self, declaration: Span, name: &str) -> Span {
        let Some(range) = declaration.to_range() else { return declaration };
        let body = &self.tokens[self.token_index(range.start)..self.token_index(range.end)];
        let code: Vec<&Token> = body.iter().filter(|token| token.kind != Kind::Comment).collect();
        let names = |pair: &[&Token]| pair[1].is(b':') && pair[0].text(&self.text) == name;
        let Some(first) = code.windows(2).position(names) else { return declaration };
        let mut depth = 0;
        let mut end = code[first].end;
        for token in code[first..].iter().take_while(|token| !token.is(b'}')) {
            end = token.end;
            match token.kind {
                Kind::Symbol(b'<' | b'(') => depth += 1,
                Kind::Symbol(b'>' | b')') => depth -= 1,
                Kind::Symbol(b',') if depth <= 0 => break,
                _ => {}
            }
        }
        Span::from(code[first].start..end)
    }

    fn function(&self, name: &str) -> Option<Span> {
        let declares = |pair: &&[Token]| pair[1].text(&self.text) == name && pair[0].text(&self.text) == "fn";
        self.tokens.windows(2).find(declares).map(|pair| pair[1].range().into())
    }

    fn warnings(&self) -> Diagnostics {
        let is_overlooked = |token: &&Token| {
            let text = token.text(&self.text);
            text.starts_with("//") && !text.contains("///") && annotations::seems_annotated(text)
        };
        let message = "an annotation is read only from a comment with three slashes";
        let first = self.tokens.iter().find(is_overlooked);
        first.map(|token| self.locate(token.range()).warning(message)).into_iter().collect()
    }

    fn reword(&self, message: String) -> String {
        wgsl::reword(message)
    }
}

struct Include {
    directive: Range<usize>,
    name: Range<usize>,
}

impl File {
    fn locate(&self, range: Range<usize>) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= range.start);
        let start = self.line_starts[line - 1];
        let within =
            Location::of_span(&self.path, &self.text[start..], range.start - start..range.end - start);
        // Every member, binding and loop keeps a location, so a minified file would be copied for each.
        let source = if within.source.len() > MAX_QUOTED_BYTES { String::new() } else { within.source };
        Location { line: line as u32, source, ..within }
    }

    fn lex(&self, text: &str, from: usize) -> impl Iterator<Item = Token> {
        let is_glsl = dialect::is_shader(&self.path) && Language::of(&self.path) != Some(Language::Wgsl);
        tokens_in(text, from, if is_glsl { Comments::Flat } else { Comments::Nested })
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

    fn next_include(&self, from: usize) -> Result<Option<Include>, Diagnostics> {
        let text = &self.text;
        if !text[from..].contains('#') {
            return Ok(None);
        }
        let found = self.lex(text, from).filter(|token| token.is(b'#')).find_map(|hash| {
            let word = tokens(text, hash.end).next().filter(|word| word.text(text) == "include")?;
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
