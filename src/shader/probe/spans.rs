//! Makes each span cover its whole expression.
//!
//! naga 31 gives a call in WGSL only the function's name. In GLSL it gives a built-in function's call no span, and
//! starts `a.x`, `a[i]`, `a++` and all that begins with one of those only after the `a`. A `return` gets only its value's.

use naga::{Arena, Expression, Span, Statement};

use crate::shader::rewrite::operands_of;
use crate::shader::text::Text;
use crate::shader::{Entry, ir};

impl Entry {
    /// Every value and statement keeps its place.
    pub(super) fn with_whole_spans(&self) -> Self {
        let run = Text::new(self.source.parsed_text(), self.source.source().language());
        let mut entry = self.clone();
        for function in ir::functions_mut(&mut entry.module) {
            let mut mended = Arena::new();
            for (_, expression, span) in function.expressions.drain() {
                let span = widened(&run, span).or_else(|| inferred(&run, &expression, &mended));
                mended.append(expression, span.unwrap_or_default());
            }
            function.expressions = mended;
            ir::replace(&mut function.body, &mut |statement, span, block| {
                let span = widened(&run, span).unwrap_or_default();
                let is_return = matches!(statement, Statement::Return { .. });
                block.push(statement, if is_return { from_return(&run, span).unwrap_or(span) } else { span });
            });
        }
        entry
    }
}

fn from_return(run: &Text, value: Span) -> Option<Span> {
    let (first, last) = ends(run, value)?;
    let mut earlier = (0..=first).rev().take_while(|&at| run.word(at) != ";");
    Some(run.bytes(earlier.find(|&at| run.word(at) == "return")?, last).into())
}

/// The indices of a span's first and last token.
fn ends(run: &Text, span: Span) -> Option<(usize, usize)> {
    let range = span.to_range()?;
    let [first, end] =
        [range.start, range.end].map(|at| run.tokens.partition_point(|token| token.start < at));
    (first < end).then(|| (first, end - 1))
}

fn widened(run: &Text, span: Span) -> Option<Span> {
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
fn operand_start(run: &Text, last: usize) -> usize {
    match run.partners[last].min(last) {
        first if first > 0 && run.word(first) == "(" && is_name(run, first - 1) => first - 1,
        first if run.word_before(first) == "." => first - 1,
        first => first,
    }
}

fn is_name(run: &Text, index: usize) -> bool {
    run.is_word(index) && run.word(index) != "return"
}

/// The call around an operation's operands.
fn inferred(run: &Text, expression: &Expression, earlier: &Arena<Expression>) -> Option<Span> {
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
    let mut operands = operands_of(expression).into_iter().filter(is_in_place);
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
