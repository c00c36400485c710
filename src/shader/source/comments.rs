//! The `///` lines that belong to a declaration.

use std::ops::Range;

use super::{Comment, Source};
use crate::shader::tokens::{Kind, Token};

impl Source {
    /// Those above a declaration, and the one beside it.
    pub fn comments(&self, declaration: Range<usize>) -> Vec<Comment> {
        let (first, after) = (self.token_index(declaration.start), self.token_index(declaration.end));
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

    pub fn token_index(&self, offset: usize) -> usize {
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
