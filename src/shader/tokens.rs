//! Just enough of a lexer to tell comments, names and numbers from the rest, in WGSL and GLSL.

use std::ops::Range;

use super::endings::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Comment,
    /// Any other single character.
    Symbol(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn text<'a>(&self, text: &'a str) -> &'a str {
        &text[self.range()]
    }

    pub fn is(&self, symbol: u8) -> bool {
        self.kind == Kind::Symbol(symbol)
    }
}

/// The tokens of `text` that begin at or after the byte `from`. Block comments nest in WGSL, and not in GLSL.
pub fn tokens(text: &str, from: usize, language: Language) -> impl Iterator<Item = Token> {
    let bytes = text.as_bytes();
    let mut end = from;
    std::iter::from_fn(move || {
        let start = skip(bytes, end, |byte| byte.is_ascii_whitespace());
        let kind;
        (kind, end) = match bytes[start..] {
            [] => return None,
            [b'/', b'/', ..] => (Kind::Comment, line_end(text, start)),
            [b'/', b'*', ..] => (Kind::Comment, block_comment_end(bytes, start, language)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_end(bytes, start)),
            [first, ..] if is_in_word(first) => (Kind::Word, skip(bytes, start, is_in_word)),
            [symbol, ..] => (Kind::Symbol(symbol), start + 1),
        };
        Some(Token { kind, start, end })
    })
}

/// The tokens of each line that has any. A `\` at its end joins the next to it.
pub fn lines<'a>(text: &'a str, tokens: &'a [Token]) -> impl Iterator<Item = &'a [Token]> {
    tokens.chunk_by(|a, b| {
        let gap = &text[a.end..b.start];
        if a.is(b'\\') { gap.matches('\n').count() < 2 } else { !gap.contains(['\n', '\r']) }
    })
}

/// If the line is a `#define`: the macro's name, its list of parameters with the brackets, and its body.
pub fn definition<'a>(text: &str, line: &'a [Token]) -> Option<(&'a Token, &'a [Token], &'a [Token])> {
    let [hash, word, name, rest @ ..] = line else { return None };
    (hash.is(b'#') && word.text(text) == "define" && name.kind == Kind::Word).then_some(())?;
    let has_list = rest.first().is_some_and(|open| open.is(b'(') && open.start == name.end);
    let close = rest.iter().position(|token| has_list && token.is(b')'));
    let (list, body) = rest.split_at(close.map_or(0, |close| close + 1));
    Some((name, list, body))
}

pub fn line_end(text: &str, from: usize) -> usize {
    skip(text.as_bytes(), from, |byte| byte != b'\n' && byte != b'\r')
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn skip(bytes: &[u8], mut at: usize, skipped: impl Fn(u8) -> bool) -> usize {
    while at < bytes.len() && skipped(bytes[at]) {
        at += 1;
    }
    at
}

fn block_comment_end(bytes: &[u8], mut at: usize, language: Language) -> usize {
    let mut depth = 0;
    loop {
        match bytes[at..] {
            [] => return at,
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            [b'/', b'*', ..] if depth == 0 || language == Language::Wgsl => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let exponent = if matches!(bytes[start..], [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let digits = |from| skip(bytes, from, |byte| byte.is_ascii_alphanumeric() || byte == b'.');
    let end = digits(start);
    let is_signed =
        bytes[end - 1].to_ascii_lowercase() == exponent && matches!(bytes.get(end), Some(b'+' | b'-'));
    if is_signed { digits(end + 1) } else { end }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_nested_comments_are_single_tokens() {
        let text = "a1-1e-3+0xe-.5f/* x /* y */ z */é// b\r2.";
        let found: Vec<_> = tokens(text, 0, Language::Wgsl).map(|token| token.text(text)).collect();
        assert_eq!(
            found,
            ["a1", "-", "1e-3", "+", "0xe", "-", ".5f", "/* x /* y */ z */", "é", "// b", "2."]
        );
    }
}
