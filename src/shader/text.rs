//! Code as a row of tokens, with its brackets paired. It need not compile.

use std::ops::Range;

use super::endings::Language;
use super::tokens::{Kind, Token, lines, tokens};

pub struct Text<'a> {
    pub whole: &'a str,
    /// With no comments.
    pub tokens: Vec<Token>,
    /// The text of each token.
    pub words: Vec<&'a str>,
    /// For a bracket, the index of its other half; for any other token, its own.
    pub partners: Vec<usize>,
    /// For each token, the bracket that it is inside.
    pub openers: Vec<Option<usize>>,
}

impl<'a> Text<'a> {
    pub fn new(whole: &'a str, language: Language) -> Self {
        Self::of_tokens(
            whole,
            tokens(whole, 0, language).filter(|token| token.kind != Kind::Comment).collect(),
        )
    }

    pub fn of_tokens(whole: &'a str, tokens: Vec<Token>) -> Self {
        let (mut partners, mut openers, mut open) =
            ((0..tokens.len()).collect::<Vec<_>>(), Vec::new(), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            if matches!(token.kind, Kind::Symbol(b')' | b']' | b'}'))
                && let Some(opener) = open.pop()
            {
                partners.swap(opener, index);
            }
            openers.push(open.last().copied());
            open.extend(matches!(token.kind, Kind::Symbol(b'(' | b'[' | b'{')).then_some(index));
        }
        open.into_iter().for_each(|unclosed| partners[unclosed] = tokens.len() - 1);
        let words = tokens.iter().map(|token| token.text(whole)).collect();
        Self { whole, tokens, words, partners, openers }
    }

    /// The text of a token, which is empty past the end.
    pub fn word(&self, index: usize) -> &'a str {
        self.words.get(index).unwrap_or(&"")
    }

    pub fn word_before(&self, index: usize) -> &'a str {
        index.checked_sub(1).map_or("", |before| self.word(before))
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == Kind::Word)
    }

    /// The bytes of the tokens from `first` to `last`.
    pub fn bytes(&self, first: usize, last: usize) -> Range<usize> {
        self.tokens[first].start..self.tokens[last.clamp(first, self.tokens.len() - 1)].end
    }

    /// The first token from `index` on that is one of `ends` or closes the bracket around it. Brackets are skipped.
    pub fn next_of(&self, mut index: usize, ends: &[&str]) -> usize {
        while self.partners.get(index).is_some_and(|partner| *partner >= index)
            && !ends.contains(&self.word(index))
        {
            index = self.partners[index] + 1;
        }
        index
    }

    /// The first token of the statement, member or parameter that holds the one at `index`.
    pub fn start_of(&self, mut index: usize, ends: &[&str]) -> usize {
        while index > 0 && self.partners[index - 1] < index && !ends.contains(&self.word(index - 1)) {
            index = self.partners[index - 1];
        }
        index
    }

    /// Where these tokens first stand in a row.
    pub fn find(&self, run: &[&str]) -> Option<usize> {
        self.words.windows(run.len()).position(|window| window == run)
    }

    pub fn has(&self, run: &[&str]) -> bool {
        self.find(run).is_some()
    }

    /// The token after each `word`.
    pub fn after(&self, word: &str) -> impl Iterator<Item = &'a str> {
        self.words.windows(2).filter(move |pair| pair[0] == word).map(|pair| pair[1])
    }

    pub fn lines(&self) -> impl Iterator<Item = &[Token]> {
        lines(self.whole, &self.tokens)
    }

    /// Whether the token stands directly inside a struct's braces.
    pub fn is_member(&self, index: usize) -> bool {
        self.openers[index].is_some_and(|opener| opener > 1 && self.word(opener - 2) == "struct")
    }
}
