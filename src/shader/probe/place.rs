//! A place in a shader's text, and the places that the text itself marks.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::diagnostic::Location;
use crate::shader::Entry;
use crate::shader::tokens::Kind;

/// The variable or the smallest whole expression at a character, or the expression that runs to `end_column`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct Place {
    /// As in `/api/files`.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// Just past the expression's last character.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_column: Option<u32>,
    /// For an expression that ends on a later line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
}

/// Why a place has no value in an entry point.
#[derive(Clone, Debug, PartialEq)]
pub enum Miss {
    /// It is not made from that file.
    Elsewhere,
    NoValue(String),
    /// The place is in code that it never runs.
    Unused(Location),
}

impl Entry {
    /// The statements that `/// @watch` follows, each by its semicolon.
    pub fn marked(&self) -> Vec<Place> {
        let source = self.source.source();
        if !source.text.contains("@watch") {
            return Vec::new();
        }
        let (mut marked, mut last_code) = (Vec::new(), None);
        for &token in &source.tokens {
            let words = token.text(&source.text).strip_prefix("///").unwrap_or_default();
            if token.kind != Kind::Comment {
                last_code = Some(token);
            } else if words.split_whitespace().any(|word| word == "@watch") {
                let Location { file, line, column, .. } = source.locate(last_code.unwrap_or(token).range());
                marked.push(Place { file, line, column, end_column: None, end_line: None });
            }
        }
        marked
    }
}
