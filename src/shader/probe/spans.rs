//! Makes each span cover its whole expression.
//!
//! naga 31 gives a call in WGSL only the function's name. In GLSL it gives a built-in function's call no span, and
//! starts `a.x`, `a[i]`, `a++` and all that begins with one of those only after the `a`. A `return` gets only its value's.

use naga::{Arena, Block, Expression, Span, Statement};

use crate::shader::outline::Run;
use crate::shader::rewrite::operands;
use crate::shader::tokens::{Kind, tokens};
use crate::shader::{Entry, ir};

impl Entry {
    /// Every value and statement keeps its place.
    pub(super) fn with_whole_spans(&self) -> Self {
        let text = self.source.parsed_text();
        let code = tokens(text, 0).filter(|token| token.kind != Kind::Comment);
        let (run, mut entry) = (Run::new(text, code.collect()), self.clone());
        for function in ir::functions_mut(&mut entry.module) {
            let mut mended = Arena::new();
            for (_, mut expression, span) in function.expressions.drain() {
                let span = widened(&run, span).or_else(|| inferred(&run, &mut expression, &mended));
                mended.append(expression, span.unwrap_or_default());
            }
            function.expressions = mended;
            widen_statements(&run, &mut function.body);
        }
        entry
    }
}

fn widen_statements(run: &Run, block: &mut Block) {
    for (statement, span) in block.span_iter_mut() {
        if let Some(span) = span {
            *span = widened(run, *span).unwrap_or_default();
            if let Statement::Return { .. } = statement {
                *span = from_return(run, *span).unwrap_or(*span);
            }
        }
        ir::blocks_mut(statement).into_iter().for_each(|inner| widen_statements(run, inner));
    }
}

fn from_return(run: &Run, value: Span) -> Option<Span> {
    let (first, last) = ends(run, value)?;
    let mut earlier = (0..=first).rev().take_while(|&at| run.word(at) != ";");
    Some(run.bytes(earlier.find(|&at| run.word(at) == "return")?, last).into())
}

/// The indices of a span's first and last token.
fn ends(run: &Run, span: Span) -> Option<(usize, usize)> {
    let range = span.to_range()?;
    let [first, end] =
        [range.start, range.end].map(|at| run.tokens.partition_point(|token| token.start < at));
    (first < end).then(|| (first, end - 1))
}

fn widened(run: &Run, span: Span) -> Option<Span> {
    let (mut first, mut last) = ends(run, span)?;
    let follows_operand =
        |at: usize| at > 0 && (is_name(run, at - 1) || matches!(run.word(at - 1), ")" | "]"));
    if matches!((run.word(first), run.word(first + 1)), ("+", "+") | ("-", "-")) {
        (first, last) = if follows_operand(first) {
            (operand_start(run, first - 1), last)
        } else {
            (first, last.max(first + 2))
        };
    }
    while matches!(run.word(first), "." | "[") && follows_operand(first) {
        first = operand_start(run, first - 1);
    }
    if (run.is_word(last) || run.word(last) == ">") && run.word(last + 1) == "(" {
        last = run.partners[last + 1];
    }
    Some(run.bytes(first, last).into())
}

/// Where the name, call, brackets, member or index begins that ends at `last`.
fn operand_start(run: &Run, last: usize) -> usize {
    match run.partners[last].min(last) {
        first if first > 0 && run.word(first) == "(" && is_name(run, first - 1) => first - 1,
        first if run.word_before(first) == "." => first - 1,
        first => first,
    }
}

fn is_name(run: &Run, index: usize) -> bool {
    run.is_word(index) && run.word(index) != "return"
}

/// The call around an operation's operands.
fn inferred(run: &Run, expression: &mut Expression, earlier: &Arena<Expression>) -> Option<Span> {
    let is_part_of_mod = matches!(
        expression,
        Expression::Binary { .. } | Expression::Math { fun: naga::MathFunction::Floor, .. }
    );
    // A name's value stands where it is declared, and not where it is used.
    let is_in_place = |value: &naga::Handle<Expression>| {
        !earlier[*value].needs_pre_emit() || matches!(earlier[*value], Expression::Literal(_))
    };
    if matches!(expression, Expression::Load { .. }) {
        return None;
    }
    let mut operands = operands(expression).into_iter().map(|operand| *operand).filter(is_in_place);
    let (operand, (first, _)) =
        operands.find_map(|operand| Some((operand, ends(run, earlier.get_span(operand))?)))?;
    // `mod` is four operations, of which a subtraction is the last.
    let is_unfinished =
        !matches!(earlier[operand], Expression::Binary { op: naga::BinaryOperator::Subtract, .. });
    if is_part_of_mod
        && is_unfinished
        && run.word(first) == "mod"
        && ends(run, earlier.get_span(operand))?.1 == run.partners[first + 1]
    {
        return Some(earlier.get_span(operand));
    }
    let mut openers = std::iter::successors(run.openers[first], |&opener| run.openers[opener]);
    let opener = openers.find(|&opener| opener > 0 && run.word(opener) == "(" && is_name(run, opener - 1))?;
    Some(run.bytes(opener - 1, run.partners[opener]).into())
}
