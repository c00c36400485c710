//! A mistake in a user's file, as data: the terminal, the API and the panel each show it their own way.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;
use utoipa::ToSchema;

/// A place in a file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Location {
    /// The path from the project's root, with forward slashes.
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// How many characters of the line are meant.
    pub length: u32,
    /// The line's text.
    pub source: String,
}

impl Location {
    /// Where the bytes `span` of `text` begin.
    pub fn of_span(file: &str, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let source = text[line_start..].lines().next().unwrap_or_default();
        let end = text.floor_char_boundary(span.end.min(line_start + source.len()).max(start));
        Self {
            file: file.to_owned(),
            line: text[..line_start].matches('\n').count() as u32 + 1,
            column: text[line_start..start].chars().count() as u32 + 1,
            length: text[start..end].chars().count() as u32,
            source: source.to_owned(),
        }
    }

    /// A file as a whole, or something else that has no lines, such as a device. It is shown by its name alone.
    pub fn of_file(file: &str) -> Self {
        Self::of_span(file, "", 0..0)
    }

    /// If the place holds a character that only looks like the right one, that is the message, and `message` a note.
    pub fn error(&self, message: impl fmt::Display) -> Diagnostic {
        let error = Diagnostic { severity: Severity::Error, ..self.warning(message) };
        let Some((index, character, (name, remedy))) = self.lookalike() else { return error };
        Diagnostic {
            location: Self { column: index as u32 + 1, length: 1, ..error.location },
            message: format!("this is {name} (U+{:04X}); {remedy}", u32::from(character)),
            notes: vec![error.message],
            ..error
        }
    }

    pub fn warning(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic {
            effect: String::new(),
            location: self.clone(),
            severity: Severity::Warning,
            message: abridged(message.to_string()),
            notes: Vec::new(),
        }
    }

    /// Within the word that begins here, up to any quoted text. A parser that marks nothing has just read past it.
    fn lookalike(&self) -> Option<(usize, char, (&'static str, &'static str))> {
        let start = self.column.saturating_sub(1) as usize;
        let characters = || self.source.chars().enumerate();
        let marked = characters().skip(start).take(self.length as usize + 1);
        let word = marked.take_while(|(_, character)| !" \t\"'".contains(*character));
        let before =
            start.checked_sub(1).filter(|_| self.length == 0).and_then(|index| characters().nth(index));
        word.chain(before).find_map(|(index, character)| Some((index, character, lookalike(character)?)))
    }
}

/// The characters that text from web pages, chats and word processors brings along, each with its remedy.
fn lookalike(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '\u{a0}' | '\u{202f}' => ("a no-break space", "type a plain space in its place"),
        '\u{2000}'..='\u{200a}' | '\u{205f}' | '\u{3000}' => {
            ("a typesetter's space", "type a plain space in its place")
        }
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
            ("an invisible character", "delete it")
        }
        '\u{2018}'..='\u{201f}' => ("a curly quote", "type a straight one in its place"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typesetter's dash", "type `-` in its place"),
        '\u{d7}' => ("a multiplication sign", "type `*` in its place"),
        '\u{ff01}'..='\u{ff5e}' => ("a full-width character", "type the plain one in its place"),
        _ => return None,
    })
}

/// A parser may quote a token of any length, and says what is wrong on either side of it.
fn abridged(message: String) -> String {
    const KEPT_EACH_END: usize = 400;
    if message.len() <= 2 * KEPT_EACH_END {
        return message;
    }
    let [head, tail] =
        [KEPT_EACH_END, message.len() - KEPT_EACH_END].map(|at| message.floor_char_boundary(at));
    format!("{}...{}", &message[..head], &message[tail..])
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::of_file(&self.file) {
            f.write_str(&self.file)
        } else {
            write!(f, "{}:{}:{}", self.file, self.line, self.column)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Diagnostic {
    /// Empty where the mistake belongs to no one effect, as in `config.toml`.
    pub effect: String,
    #[serde(flatten)]
    pub location: Location,
    pub severity: Severity,
    pub message: String,
    /// Hints, and other places that bear on the mistake.
    pub notes: Vec<String>,
}

/// What anything that loads a user's file fails with.
pub type Diagnostics = Vec<Diagnostic>;

impl Diagnostic {
    pub fn note(self, note: impl fmt::Display) -> Self {
        self.notes([note])
    }

    pub fn notes(mut self, notes: impl IntoIterator<Item = impl fmt::Display>) -> Self {
        self.notes.extend(notes.into_iter().map(|note| note.to_string()));
        self
    }

    pub fn log(&self) {
        match self.severity {
            Severity::Error => tracing::error!("{self}"),
            Severity::Warning => tracing::warn!("{self}"),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

/// The form that compilers use, which terminals and editors turn into a link.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Location { line, column, length, source, .. } = &self.location;
        let severity = if self.is_error() { "error" } else { "warning" };
        write!(f, "{}: {severity}: {}", self.location, self.message)?;

        let byte = |index: u32| source.char_indices().nth(index as usize).map_or(source.len(), |(at, _)| at);
        let start = column.saturating_sub(1);
        let marked = AnnotationKind::Primary.span(byte(start)..byte(start + length));
        let snippet = Snippet::source(source).line_start(*line as usize).annotation(marked);
        let details = Group::with_level(Level::ERROR)
            .elements((!source.trim().is_empty()).then_some(snippet))
            .elements(self.notes.iter().map(|note| Level::NOTE.no_name().message(note)));
        if details.is_empty() { Ok(()) } else { write!(f, "\n{}", Renderer::plain().render(&[details])) }
    }
}

/// "; did you mean `radius`?" if one of `known` is close to `name`, and otherwise nothing.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known.into_iter().map(|candidate| (strsim::jaro_winkler(name, candidate), candidate));
    let nearest = scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map_or_else(String::new, |(_, candidate)| format!("; did you mean `{candidate}`?"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn carets_stand_under_their_text_however_wide_the_characters_before() {
        let text = "\n/* 日本語 */\toops;";
        let error = Location::of_span("a.wgsl", text, 17..21).error("no such name").note("a hint");
        let shown = "a.wgsl:2:11: error: no such name\n  |\n2 | /* 日本語 */    oops;\n  |                 ^^^^\n  |\n  = a hint";
        assert_eq!(error.to_string(), shown);
    }

    #[test]
    fn characters_that_look_right_are_named_wherever_the_parser_stops() {
        for (text, named) in [
            ("a\u{a0}= 1", "a no-break space"),
            ("a =\u{a0}1", "a no-break space"),
            ("a = 1\u{a0}# One.", "a no-break space"),
            ("a = \"x\"\u{a0}", "a no-break space"),
            ("a = [1,\u{a0}2]", "a no-break space"),
            ("\u{a0}\u{a0}a = 1", "a no-break space"),
            ("\u{a0} \u{a0} a = 1", "a no-break space"),
            ("\u{a0}\na = 1", "a no-break space"),
            ("[a]\u{200b}", "an invisible character"),
            ("a = “two words”", "a curly quote"),
            ("a = −1", "a typesetter's dash"),
        ] {
            let refusal = toml::from_str::<toml::Table>(text).unwrap_err();
            let error = Location::of_span("a.toml", text, refusal.span().unwrap()).error(refusal.message());
            assert!(error.message.starts_with(&format!("this is {named} (U+")), "{error}");
        }
        let in_quotes = Location::of_span("a.toml", "a = \"1\u{a0}m\"", 4..10).error("expected a number");
        assert_eq!(in_quotes.message, "expected a number");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_place_is_shown_briefly(text in "(.|[ \t日\u{301}]){0,400}", start in 0..900usize, length in 0..900usize) {
            let shown = Location::of_span("a", &text, start..start + length).error(text.repeat(9)).to_string();
            prop_assert!(shown.chars().count() < 2000, "{shown}");
        }
    }
}
