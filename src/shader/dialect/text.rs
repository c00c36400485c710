//! A file as it was written, before includes and macros: enough to tell its dialect, and what it asks for.

use super::Language;
use crate::shader::tokens::{Kind, Token, glsl_tokens, tokens};

pub struct Text<'a> {
    pub whole: &'a str,
    /// Every token but the comments.
    pub code: Vec<Token>,
    /// The text of each of those.
    pub words: Vec<&'a str>,
}

impl<'a> Text<'a> {
    pub fn new(whole: &'a str, language: Language) -> Self {
        let is_code = |token: &Token| token.kind != Kind::Comment;
        let code: Vec<Token> = match language {
            Language::Wgsl => tokens(whole, 0).filter(is_code).collect(),
            Language::Glsl => glsl_tokens(whole).filter(is_code).collect(),
        };
        Self { whole, words: code.iter().map(|token| token.text(whole)).collect(), code }
    }

    /// Whether these tokens stand somewhere in a row.
    pub fn has(&self, run: &[&str]) -> bool {
        self.words.windows(run.len()).any(|window| window == run)
    }

    /// The token after each `word`.
    pub fn after(&self, word: &str) -> impl Iterator<Item = &'a str> {
        self.words.windows(2).filter(move |pair| pair[0] == word).map(|pair| pair[1])
    }

    pub fn has_void_main(&self) -> bool {
        self.has(&["void", "main", "(", ")"]) || self.has(&["void", "main", "(", "void", ")"])
    }

    /// True also while `main` is half typed, so that its errors stay those of its own dialect.
    pub fn is_not_shadertoy(&self) -> bool {
        self.has_void_main() || !self.has(&["mainImage"])
    }

    /// The tokens of each line that has any.
    pub fn lines(&self) -> impl Iterator<Item = &[Token]> {
        self.code.chunk_by(|a, b| !self.whole[a.end..b.start].contains(['\n', '\r']))
    }

    /// The text from the first of some tokens to the last.
    pub fn spanning(&self, tokens: &[Token]) -> &'a str {
        tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.whole[first.start..last.end])
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
