//! Makes a source's text anew, with every byte still leading back to where it was written.

use std::borrow::Cow;
use std::ops::Range;

use super::{Piece, Source};
use crate::shader::tokens::{Kind, Token};

/// A stretch of the new text.
pub enum Part {
    Kept(Range<usize>),
    /// Text of ours, and the bytes that it stands for.
    Added(Cow<'static, str>, Range<usize>),
}

/// Text to put in the place of some bytes.
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn insertion(at: usize, text: impl Into<String>) -> Self {
        Self { range: at..at, text: text.into() }
    }
}

impl Part {
    pub fn len(&self) -> usize {
        match self {
            Self::Kept(range) => range.len(),
            Self::Added(text, _) => text.len(),
        }
    }
}

impl Source {
    /// The edits are in order, and do not overlap.
    pub fn edited(&self, edits: &[Edit]) -> Self {
        let (mut parts, mut kept) = (Vec::new(), 0);
        for Edit { range, text } in edits {
            parts.extend([Part::Kept(kept..range.start), Part::Added(text.clone().into(), range.clone())]);
            kept = range.end;
        }
        parts.push(Part::Kept(kept..self.text.len()));
        self.rearranged(&parts)
    }

    /// The bytes, here and in `other`, of each number in which the two differ. `None` if they differ in more.
    pub fn changed_numbers(&self, other: &Self) -> Option<Vec<[Range<usize>; 2]>> {
        let is_changed = |(was, now): &(&Token, &Token)| {
            [was.kind, now.kind] == [Kind::Number; 2] && was.text(&self.text) != now.text(&other.text)
        };
        let (mut changes, mut kept) = (Vec::new(), [0, 0]);
        for (was, now) in self.tokens.iter().zip(&other.tokens).filter(is_changed) {
            (self.text[kept[0]..was.start] == other.text[kept[1]..now.start]).then_some(())?;
            kept = [was.end, now.end];
            changes.push([was.range(), now.range()]);
        }
        (self.text[kept[0]..] == other.text[kept[1]..]).then_some(changes)
    }

    pub fn rearranged(&self, parts: &[Part]) -> Self {
        let (mut text, mut pieces) = (String::new(), Vec::new());
        for part in parts {
            let start = text.len();
            match part {
                Part::Kept(range) => {
                    let [first, after] = [range.start + 1, range.end]
                        .map(|at| self.pieces.partition_point(|piece| piece.start < at));
                    let within = self.pieces.get(first..after).unwrap_or_default().iter().copied();
                    let moved = |piece: Piece| Piece { start: start + piece.start - range.start, ..piece };
                    pieces.extend([self.piece_at(range.start)].into_iter().chain(within).map(moved));
                    text.push_str(&self.text[range.clone()]);
                }
                Part::Added(added, range) => {
                    pieces.push(Piece { start, replaces: Some(range.len()), ..self.piece_at(range.start) });
                    text.push_str(added);
                }
            }
        }
        Self { tokens: self.lex(&text), text, pieces, files: self.files.clone(), main: self.main }
    }
}
