//! A mistake in a user's file, as data: the terminal, the API and the panel each show it their own way.

use std::fmt;
use std::ops::Range;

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

    /// A file as a whole.
    pub fn of_file(file: &str) -> Self {
        Self::of_span(file, "", 0..0)
    }

    pub fn error(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic {
            effect: String::new(),
            location: self.clone(),
            severity: Severity::Error,
            message: message.to_string(),
            notes: Vec::new(),
        }
    }

    pub fn warning(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self.error(message) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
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
    pub fn note(mut self, note: impl fmt::Display) -> Self {
        self.notes.push(note.to_string());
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
        const SHOWN_EACH_SIDE: usize = 80;
        let Location { line, column, length, source, .. } = &self.location;
        let severity = if self.is_error() { "error" } else { "warning" };
        write!(f, "{}: {severity}: {}", self.location, self.message)?;
        if !source.trim().is_empty() {
            let before = column.saturating_sub(1) as usize;
            let skipped = before.saturating_sub(SHOWN_EACH_SIDE);
            let shown = source.chars().skip(skipped).take(2 * SHOWN_EACH_SIDE);
            let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
            let carets = "^".repeat((*length as usize).clamp(1, SHOWN_EACH_SIDE));
            write!(f, "\n{line:>5} | {shown}\n      | {}{carets}", " ".repeat(before - skipped))?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n      = {note}"))
    }
}

/// "; did you mean `radius`?" if one of `known` is close to `name`, and otherwise nothing.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known.into_iter().map(|candidate| (strsim::jaro_winkler(name, candidate), candidate));
    let nearest = scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map_or_else(String::new, |(_, candidate)| format!("; did you mean `{candidate}`?"))
}
