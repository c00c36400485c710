//! What a dialect's reader consists of, and what several go by to recognise a text.

use super::file::{File, Unit};
use super::implied::{Implied, Lone};
use crate::diagnostic::Diagnostics;
use crate::shader::endings::Language;
use crate::shader::text::Text;

pub(super) struct Dialect {
    pub language: Language,
    /// The one that its own tool uses.
    pub ending: &'static str,
    pub recognises: fn(&Text) -> bool,
    pub units: fn(&File) -> Result<Vec<Unit>, Diagnostics>,
    /// Without one, a lone file is one pass.
    pub manifest: Option<ManifestOf>,
}

type ManifestOf = fn(&Lone) -> Result<Implied, Diagnostics>;

pub fn has_void_main(text: &Text) -> bool {
    text.has(&["void", "main", "(", ")"]) || text.has(&["void", "main", "(", "void", ")"])
}

/// True also while `main` is half typed, so that its errors stay those of its own dialect.
pub fn is_not_shadertoy(text: &Text) -> bool {
    has_void_main(text) || !text.has(&["mainImage"])
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
