//! Carries a change of floats into the module of the text before it, which spares a parse.
//!
//! The result is what a parse would give. So each changed number must have reached the module as it was written: one
//! that naga has worked into another value takes a parse.

use std::collections::HashSet;
use std::ops::Range;

use naga::{Expression, Function, Literal, Module, Statement};

use super::translation::Translation;
use crate::shader::ir;
use crate::shader::rewrite::{Value, operands_of, values};
use crate::shader::source::Source;
use crate::shader::source_map::SourceMap;

impl Translation {
    /// That of another source, if it differs only in such numbers.
    pub fn with_numbers_of(&self, source: &Source) -> Option<Self> {
        let old = self.map.source();
        let changes = old.changed_numbers(source)?;
        let (mut module, origins) = (self.module.clone(), self.map.origins());
        for [was, now] in &changes {
            let numbers = [float(&old.text[was.clone()])?, float(&source.text[now.clone()])?];
            let mut copies = origins.iter().filter(|(_, start)| *start == was.start).peekable();
            if copies.peek().is_none() || may_be_in_macro(&old.text, was) {
                return None;
            }
            for (printed, _) in copies {
                replace(&mut module, self.map.parsed_text(), printed, numbers)?;
            }
        }
        let moved = |offset: usize| {
            let last = changes.iter().rfind(|[was, _]| was.end <= offset);
            last.map_or(offset, |[was, now]| now.end + offset - was.end)
        };
        Some(Self { module, map: self.map.moved_to(source.clone(), moved).into() })
    }
}

/// Only digits around a point, which every lexer reads alike.
fn float(text: &str) -> Option<f32> {
    let text = text.strip_suffix('f').unwrap_or(text);
    let is_plain = text.contains('.') && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    text.parse().ok().filter(|number: &f32| is_plain && number.is_finite())
}

/// A change in a directive, or in lines that a `\` joins, needs the preprocessor: two `#define`s may no longer agree.
fn may_be_in_macro(text: &str, number: &Range<usize>) -> bool {
    let (earlier, line) = text[..number.start].rsplit_once('\n').unwrap_or(("", &text[..number.start]));
    line.contains('#') || earlier.ends_with('\\') || text[number.end..].starts_with('\\')
}

/// Changes from one of `numbers` to the other the literal that was `printed` in `text`, with or without a minus before it.
fn replace(module: &mut Module, text: &str, printed: &Range<usize>, numbers: [f32; 2]) -> Option<()> {
    // naga copies a constant's numbers to some of its uses, spans and all.
    let constants = &module.global_expressions;
    let is_constant = (constants.iter().filter_map(|(value, _)| constants.get_span(value).to_range()))
        .any(|span| span.contains(&printed.start));
    if is_constant || is_in_inner_assignment(&text[..printed.start]) {
        return None;
    }
    let before_minus = text[..printed.start].trim_end().strip_suffix('-');
    let negated = before_minus.map(|before| (before.len()..printed.end, numbers.map(|number| -number)));
    negated.into_iter().chain([(printed.clone(), numbers)]).find_map(|(bytes, numbers)| {
        let [was, now] = numbers.map(|number| Expression::Literal(Literal::F32(number)));
        ir::functions_mut(module).find_map(|function| {
            let value = only_literal(function, &bytes).filter(|value| used(function).contains(value))?;
            (function.expressions[value] == was).then(|| function.expressions[value] = now.clone())
        })
    })
}

/// In `-(a = 1.5)` a number is both kept and folded. The adapter puts one pair of brackets around any assignment.
fn is_in_inner_assignment(before: &str) -> bool {
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
    let is_nested = |head: &str| head.matches('(').count() > head.matches(')').count() + 1;
    statement.match_indices(" = ").any(|(at, _)| is_nested(&statement[..at]))
}

/// The literal that spans just these bytes, unless naga has made a second from it.
fn only_literal(function: &Function, bytes: &Range<usize>) -> Option<Value> {
    let expressions = &function.expressions;
    let mut literals = expressions.iter().filter(|(value, expression)| {
        matches!(expression, Expression::Literal(_))
            && expressions.get_span(*value).to_range().as_ref() == Some(bytes)
    });
    literals.next().filter(|_| literals.next().is_none()).map(|(value, _)| value)
}

/// The values that a statement or a variable comes to use. What naga has folded stays behind unused.
fn used(function: &Function) -> HashSet<Value> {
    let mut pending: Vec<Value> =
        function.local_variables.iter().filter_map(|(_, local)| local.init).collect();
    for (statement, _) in ir::statements(&function.body) {
        if ir::blocks(statement).is_empty() {
            pending.extend(values(&mut statement.clone()).into_iter().map(|value| *value));
        } else if let Statement::If { condition, .. } = statement {
            pending.push(*condition);
        }
    }
    let mut used = HashSet::new();
    while let Some(value) = pending.pop() {
        if used.insert(value) {
            pending.extend(operands_of(&function.expressions[value]));
        }
    }
    used
}
