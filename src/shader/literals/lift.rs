//! Rewrites a text so that chosen literals come from a uniform buffer.
//!
//! A `const` cannot read a buffer. One inside a function becomes a `let`; one outside keeps its declaration, and its
//! expression is written out wherever a function names it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use naga::Span;

use super::Literal;
use crate::diagnostic::Location;
use crate::shader::parsed::SourceMap;
use crate::shader::source::Source;
use crate::shader::tokens::{Kind, Token};

pub const BUFFER: &str = "cutwater_literals";
/// The buffer always has room for all, so that lifting more in one pass leaves the others' pipelines alone.
pub const MAX_LITERALS: usize = 256;
/// Constants made of constants can double in length at each step.
const MAX_EXPANSION_BYTES: usize = 16 << 10;

pub struct Lifted<'a> {
    pub text: String,
    /// The contents of [`BUFFER`].
    pub bytes: Vec<u8>,
    source: &'a Source,
    /// Pairs of an offset in `text` and the same place in the source, after each change of length.
    anchors: Vec<(usize, usize)>,
}

impl<'a> Lifted<'a> {
    /// `None` where a literal has no way to a function.
    pub fn new(source: &'a Source, chosen: &[&Literal]) -> Option<Self> {
        let code: Vec<Token> = source.code().collect();
        let reads = chosen.iter().enumerate().map(|(slot, literal)| {
            (literal.range.start, (literal.range.end, format!(" {BUFFER}[{}][{}]", slot / 4, slot % 4)))
        });
        let mut lifter = Lifter { text: &source.text, reads: reads.collect(), constants: HashMap::new() };
        let items = items(&code, &source.text);
        let of_kind = |keyword| items.iter().filter(move |(kind, _)| *kind == keyword).map(|(_, item)| *item);
        let functions: Vec<&[Token]> = of_kind("fn").collect();
        let constants: Vec<&[Token]> = of_kind("const").collect();
        let holds = |item: &&[Token], at| item[0].start <= at && at < item[item.len() - 1].end;
        let is_reachable = |literal: &&Literal| {
            functions.iter().chain(&constants).any(|item| holds(item, literal.range.start))
        };
        chosen.iter().all(is_reachable).then_some(())?;
        lifter.expand_constants(&constants, &local_names(&functions, &source.text))?;

        let edits: Vec<_> = functions.iter().flat_map(|function| lifter.function_edits(function)).collect();
        let (mut text, anchors) = splice(&source.text, 0..source.text.len(), edits);
        text += &format!(
            "\n@group(0) @binding(0) var<uniform> {BUFFER}: array<vec4<f32>, {}>;",
            MAX_LITERALS / 4
        );
        let mut bytes: Vec<u8> = chosen.iter().flat_map(|literal| literal.value.to_le_bytes()).collect();
        bytes.resize(MAX_LITERALS * size_of::<f32>(), 0);
        Some(Self { text, bytes, source, anchors })
    }
}

impl SourceMap for Lifted<'_> {
    fn locate(&self, span: Span) -> Location {
        let original = |offset: usize| {
            let (new, old) = self.anchors[self.anchors.partition_point(|(new, _)| *new <= offset) - 1];
            old + offset - new
        };
        let span = span.to_range().map(|range| Span::from(original(range.start)..original(range.end)));
        SourceMap::locate(self.source, span.unwrap_or_default())
    }
}

/// The text with a point after each chosen literal that lacks one, or `None` if none does. If that changes nothing
/// in the module, then they were floats all along; `1 / 2` is not.
pub fn as_floats(source: &Source, chosen: &[&Literal]) -> Option<String> {
    let integers = chosen.iter().filter(|literal| literal.is_integer);
    let mut edits: Vec<Edit> = integers.map(|literal| (literal.range.end..literal.range.end, ".0")).collect();
    edits.sort_by_key(|(range, _)| range.start);
    (!edits.is_empty()).then(|| splice(&source.text, 0..source.text.len(), edits).0)
}

type Edit<'a> = (Range<usize>, &'a str);

/// `text[range]` after edits that come in order, with the anchors between new offsets and old.
fn splice(text: &str, range: Range<usize>, edits: Vec<Edit>) -> (String, Vec<(usize, usize)>) {
    let (mut result, mut anchors, mut copied) = (String::new(), vec![(0, range.start)], range.start);
    for (replaced, replacement) in edits {
        result.extend([&text[copied..replaced.start], replacement]);
        copied = replaced.end;
        anchors.push((result.len(), copied));
    }
    (result + &text[copied..range.end], anchors)
}

/// The declarations at the top level, each from its keyword on.
fn items<'a>(code: &'a [Token], text: &'a str) -> Vec<(&'a str, &'a [Token])> {
    let mut depth = 0;
    let items = code.split_inclusive(|token| {
        depth += i32::from(token.is(b'{')) - i32::from(token.is(b'}'));
        depth == 0 && (token.is(b'}') || token.is(b';'))
    });
    let from_keyword = |item: &'a [Token]| {
        let keyword = item.iter().position(|token| matches!(token.text(text), "fn" | "const"))?;
        Some((item[keyword].text(text), &item[keyword..]))
    };
    items.filter_map(from_keyword).collect()
}

/// Every name that a function declares, and that could hide one from outside.
fn local_names<'a>(functions: &[&[Token]], text: &'a str) -> HashSet<&'a str> {
    let declared = |three: &[Token]| {
        let is_variable = matches!(three[0].text(text), "let" | "var" | "const")
            || (three[0].is(b'>') && three[2].is(b'='));
        (is_variable || three[2].is(b':')).then(|| three[1].text(text))
    };
    functions.iter().flat_map(|function| function.windows(3).filter_map(declared)).collect()
}

struct Lifter<'a> {
    text: &'a str,
    /// By where a literal starts: where it ends, and what to write in its place.
    reads: HashMap<usize, (usize, String)>,
    /// The top-level constants that depend on a lifted literal, each with its expression.
    constants: HashMap<&'a str, String>,
}

impl<'a> Lifter<'a> {
    /// Replaces the literals and constants within `code`.
    fn edits(&self, code: &[Token]) -> Vec<Edit<'_>> {
        let edit = |(index, token): (usize, &Token)| {
            if let Some((end, read)) = self.reads.get(&token.start) {
                return Some((token.start..*end, read.as_str()));
            }
            Some((token.range(), self.constants.get(self.name_at(code, index)?)?.as_str()))
        };
        code.iter().enumerate().filter_map(edit).collect()
    }

    /// The word at `index`, unless it is a member's or an attribute's name.
    fn name_at(&self, code: &[Token], index: usize) -> Option<&'a str> {
        let is_qualified = code[..index].last().is_some_and(|before| before.is(b'.') || before.is(b'@'));
        (code[index].kind == Kind::Word && !is_qualified).then(|| code[index].text(self.text))
    }

    /// Constants may come in any order, so this repeats until their expressions stop changing.
    fn expand_constants(&mut self, constants: &[&[Token]], locals: &HashSet<&str>) -> Option<()> {
        const MAX_ROUNDS: usize = 16;
        for _ in 0..MAX_ROUNDS {
            let mut is_settled = true;
            for item in constants {
                let name = item.get(1)?.text(self.text);
                let value = item.get(item.iter().position(|token| token.is(b'='))? + 1..item.len() - 1)?;
                let edits = self.edits(value);
                if edits.is_empty() {
                    continue;
                }
                let mut names = (0..value.len()).filter_map(|index| self.name_at(value, index)).chain([name]);
                let length: usize = edits.iter().map(|(_, replacement)| replacement.len()).sum();
                if length > MAX_EXPANSION_BYTES || names.any(|name| locals.contains(name)) {
                    return None;
                }
                let expression =
                    format!("({})", splice(self.text, value[0].start..value.last()?.end, edits).0);
                is_settled &= self.constants.insert(name, expression.clone()) == Some(expression);
            }
            if is_settled {
                return Some(());
            }
        }
        None
    }

    fn function_edits(&self, function: &[Token]) -> Vec<Edit<'_>> {
        let mut edits = self.edits(function);
        let mut demoted = HashSet::new();
        for (index, keyword) in
            function.iter().enumerate().filter(|(_, token)| token.text(self.text) == "const")
        {
            let statement = function[index..].split(|token| token.is(b';')).next().unwrap_or_default();
            let names_demoted = statement.iter().any(|token| demoted.contains(token.text(self.text)));
            if names_demoted || !self.edits(statement).is_empty() {
                demoted.extend(statement.get(1).map(|name| name.text(self.text)));
                edits.push((keyword.range(), "let"));
            }
        }
        edits.sort_by_key(|(range, _)| range.start);
        edits
    }
}
