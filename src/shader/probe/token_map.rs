//! The way between a shader's tokens and the text that naga parsed, in which macros are written out.

use std::ops::{Range, RangeInclusive};

use naga::Span;

use super::sites::Hull;
use crate::diagnostic::Location;
use crate::shader::outline::{Declaration, Outline};
use crate::shader::source_map::SourceMap;
use crate::shader::text::Text;

pub struct TokenMap<'a> {
    pub map: &'a dyn SourceMap,
    pub outline: Outline<'a>,
    /// In the order parsed. Round brackets, braces and dots are left out, since naga's spans may or may not hold them.
    seen: Vec<Seen>,
}

/// One time that naga saw a token.
#[derive(Clone, Copy)]
struct Seen {
    hull: Hull,
    /// Where the token begins in the source.
    start: usize,
}

impl<'a> TokenMap<'a> {
    pub fn of(map: &'a dyn SourceMap) -> Self {
        let outline = Outline::of(map.source());
        let counts = |(_, start): &(_, usize)| {
            outline.text.as_bytes().get(*start).is_some_and(|first| !b"(){};".contains(first))
                && !is_dot(&outline.text[*start..])
        };
        let seen = map.origins().into_iter().filter(counts);
        let seen = seen
            .map(|(parsed, start)| Seen {
                hull: Hull(parsed.start, parsed.end.saturating_sub(1).max(parsed.start)),
                start,
            })
            .collect();
        Self { map, outline, seen }
    }

    /// Where each token in a span begins in the source.
    pub fn within(&self, span: Span) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let range = span.to_range().unwrap_or_default();
        let [first, end] =
            [range.start, range.end].map(|at| self.seen.partition_point(|seen| seen.hull.0 < at));
        self.seen[first..end].iter().map(|seen| seen.start)
    }

    /// Where an expression is written, with its brackets. One that a macro completes is placed where that is used.
    pub fn locate(&self, span: Span) -> Location {
        self.bytes(span).map_or_else(|| self.map.locate(span), |bytes| self.map.source().locate(bytes))
    }

    fn bytes(&self, span: Span) -> Option<Range<usize>> {
        let mut all = self.within(span);
        let is_outside = |start: &usize| !self.outline.is_in_directive(*start);
        let has_outside = all.clone().any(|start| is_outside(&start));
        let written = all.clone().filter(|start| is_outside(start) == has_outside);
        let ((run, mut first), last) = (self.outline.token_at(written.clone().min()?)?, written.max()?);
        let mut last = run.tokens.partition_point(|token| token.start <= last) - 1;
        let is_expanded =
            |start: Option<usize>| has_outside && start.is_some_and(|start| !is_outside(&start));
        if is_expanded(all.next()) {
            first = (0..first).rfind(|&at| run.is_word(at))?;
        }
        if is_expanded(all.next_back()) && !run.is_word(last) {
            last = (last..run.tokens.len()).find(|&at| run.is_word(at) || run.partners[at] < at)?;
        }
        let is_doubled = matches!(run.word(last), "+" | "-") && run.word(last + 1) == run.word(last);
        if is_doubled || (run.is_word(last) && run.word(last + 1) == "(") {
            last += 1;
        }
        for &partner in &run.partners[first..=last] {
            (first, last) = (first.min(partner), last.max(partner));
        }
        Some(run.bytes(first, last))
    }

    /// Each time that naga saw the tokens within some bytes, which in a macro may be often or never.
    pub fn hulls(&self, bytes: &Range<usize>) -> Vec<Hull> {
        let mut seen: Vec<Seen> =
            self.seen.iter().copied().filter(|seen| bytes.contains(&seen.start)).collect();
        seen.sort_by_key(|seen| seen.start);
        let tokens: Vec<&[Seen]> = seen.chunk_by(|a, b| a.start == b.start).collect();
        let around = |lead: &Seen| {
            let nearest = |copies: &&[Seen]| {
                copies
                    .iter()
                    .map(|copy| copy.hull)
                    .min_by_key(|copy| (copy.0 < lead.hull.0, copy.0.abs_diff(lead.hull.0)))
            };
            tokens
                .iter()
                .filter_map(nearest)
                .fold(lead.hull, |all, one| Hull(all.0.min(one.0), all.1.max(one.1)))
        };
        tokens.first().copied().unwrap_or_default().iter().map(around).collect()
    }

    /// What naga saw for the macro that is named, with its arguments, in `call`.
    pub fn expansions(&self, run: &Text, call: RangeInclusive<usize>, definition: &Declaration) -> Vec<Hull> {
        let bytes = run.bytes(*call.start(), *call.end());
        let is_seen = |start: &usize| self.seen.iter().any(|seen| seen.start == *start);
        let Some(before) = run.tokens[..*call.start()].iter().rev().map(|token| token.start).find(is_seen)
        else {
            return Vec::new();
        };
        let expansion = |after: &[Seen]| {
            let all: Vec<_> = after
                .iter()
                .take_while(|seen| bytes.contains(&seen.start) || self.outline.is_in_directive(seen.start))
                .collect();
            let mut own = all
                .iter()
                .filter(|seen| bytes.contains(&seen.start) || definition.whole.contains(&seen.start));
            let first = own.next().or(all.first())?;
            Some(Hull(first.hull.0, own.next_back().unwrap_or(first).hull.1))
        };
        let starts = (0..self.seen.len()).filter(|&index| self.seen[index].start == before);
        starts.filter_map(|index| expansion(&self.seen[index + 1..])).collect()
    }
}

/// Whether a text begins with a member's dot, and not with a number such as `.5`.
fn is_dot(text: &str) -> bool {
    text.strip_prefix('.').is_some_and(|rest| !rest.starts_with(|first: char| first.is_ascii_digit()))
}
