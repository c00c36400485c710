//! The GLSL that naga is given, in pieces that remember where the user wrote them.

use std::borrow::Cow;
use std::ops::Range;

use super::tokens::Token;

#[derive(Clone, Default)]
pub struct Code(Vec<Piece>);

#[derive(Clone)]
struct Piece {
    text: Cow<'static, str>,
    origin: Option<Range<usize>>,
}

/// `code!("a = $;", value)` puts each argument in the place of a `$`.
macro_rules! code {
    ($template:expr $(, $part:expr)* $(,)?) => {
        $crate::shader::glsl::code::Code::fill($template, vec![$($part.into()),*])
    };
}
pub(super) use code;

impl Code {
    pub fn fill(template: &'static str, parts: Vec<Code>) -> Self {
        let mut parts = parts.into_iter();
        let mut code = Self::default();
        for text in template.split('$') {
            code.0.push(Piece { text: text.into(), origin: None });
            code.push(parts.next().unwrap_or_default());
        }
        code
    }

    /// `text`, in the place of `token`.
    pub fn replacing(token: &Token, text: impl Into<Cow<'static, str>>) -> Self {
        Self(vec![Piece { text: text.into(), origin: Some(token.span.clone()) }])
    }

    /// The brackets of `group` around other contents.
    pub fn enclose(group: &Token, inside: Code) -> Self {
        let mut code = Self::replacing(group, group.text.clone());
        code.push(inside);
        let end = group.span.end;
        code.0.extend(group.closer().map(|text| Piece { text: text.into(), origin: Some(end - 1..end) }));
        code
    }

    pub fn join(parts: impl IntoIterator<Item = Code>, separator: &'static str) -> Self {
        let mut code = Self::default();
        for (index, part) in parts.into_iter().enumerate() {
            code.0.extend((index > 0).then(|| Piece { text: separator.into(), origin: None }));
            code.push(part);
        }
        code
    }

    pub fn push(&mut self, more: impl Into<Code>) {
        self.0.extend(more.into().0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.0.iter().any(|piece| piece.text.contains(word))
    }

    pub fn print(self) -> Origins {
        let mut text = String::new();
        let mut origins = Vec::new();
        for piece in self.0 {
            origins.extend(piece.origin.map(|origin| (text.len()..text.len() + piece.text.len(), origin)));
            text.extend([&*piece.text, " "]);
        }
        Origins { text, tokens: origins }
    }
}

impl From<&Token> for Code {
    fn from(token: &Token) -> Self {
        Self::enclose(token, token.inside[..].into())
    }
}

impl From<&[Token]> for Code {
    fn from(tokens: &[Token]) -> Self {
        Self(tokens.iter().flat_map(|token| Self::from(token).0).collect())
    }
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self(vec![Piece { text: text.into(), origin: None }])
    }
}

#[derive(Clone)]
pub struct Origins {
    /// As printed.
    pub text: String,
    /// For each printed token of the user's: its bytes in print, and those that it came from.
    pub tokens: Vec<(Range<usize>, Range<usize>)>,
}

impl Origins {
    /// The user's bytes behind some printed ones. Added code counts as the token before it.
    pub fn of(&self, printed: Range<usize>) -> Option<Range<usize>> {
        let before = |offset| self.tokens.partition_point(|(token, _)| token.start < offset);
        let last = before(printed.end).checked_sub(1)?;
        let (first, last) = (&self.tokens[before(printed.start).min(last)].1, &self.tokens[last].1);
        Some(first.start..first.end.max(last.end))
    }

    /// Where a token of the user's first appears in print.
    pub fn first_printed(&self, token: &Range<usize>) -> Option<Range<usize>> {
        let (printed, _) = self.tokens.iter().find(|(_, origin)| origin == token)?;
        Some(printed.start..printed.start + 1)
    }
}
