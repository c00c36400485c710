//! Finds the operations that make NaNs and infinities. It tests bits, since drivers fold `x != x` away.
//!
//! An invocation notes two. One is the first value of all that is not finite, which was therefore made there or read
//! from memory. The other is the first NaN made from finite numbers, which a harmless `1 / 0` before it must not hide.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;

use naga::{
    AddressSpace, AtomicFunction, BinaryOperator as Operator, Expression, Function, Handle, MathFunction,
    Module, Scalar, ScalarKind, Span, Statement, Type, TypeInner,
};

use super::components::components;
use super::token_map::TokenMap;
use super::{Cell, LIST, LIST_WORDS, Probe, Report, add_word, word_of};
use crate::diagnostic::Location;
use crate::shader::rewrite::{Copy, Global, Point, Typed, Value, Writer, add_type, operands_of, values};
use crate::shader::source_map::SourceMap;
use crate::shader::{Entry, ir};

const MAGNITUDE: u32 = u32::MAX >> 1;
const INFINITY: u32 = f32::INFINITY.to_bits();

/// The operations that a probe tests. Cells and the list know them by number, from 1.
pub struct Operations {
    source: Arc<dyn SourceMap>,
    operations: Vec<(Span, Risk)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Risk {
    /// It only hands on what memory holds.
    Read,
    Overflow,
    /// It has no result for some finite operands.
    Domain,
}

/// What an operation did, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, utoipa::ToSchema)]
pub enum Finding {
    #[serde(rename = "NaN")]
    Nan,
    Infinity,
    /// It took one or the other from a texture or a buffer.
    #[serde(rename = "read")]
    Read,
}

/// What was found at one place in the text.
pub struct Tally {
    pub location: Location,
    pub finding: Finding,
    pub invocations: u32,
    pub operations: Vec<u32>,
}

impl Operations {
    /// Reads the list.
    pub fn tallies(&self, list: &[u32]) -> Vec<Tally> {
        let tokens = LazyCell::new(|| TokenMap::of(&*self.source));
        let mut tallies: Vec<Tally> = Vec::new();
        for ((number, &(span, risk)), &[firsts, nans]) in
            (1..).zip(&self.operations).zip(&list.as_chunks().0[1..])
        {
            let finding = match risk {
                _ if firsts == 0 && nans == 0 => continue,
                Risk::Read => Finding::Read,
                _ if nans > 0 => Finding::Nan,
                _ => Finding::Infinity,
            };
            let (location, invocations) = (tokens.locate(span), firsts.saturating_add(nans));
            match tallies.iter_mut().find(|known| known.location == location) {
                Some(known) => {
                    known.finding = known.finding.min(finding);
                    known.invocations = known.invocations.saturating_add(invocations);
                    known.operations.push(number);
                }
                None => tallies.push(Tally { location, finding, invocations, operations: vec![number] }),
            }
        }
        tallies
    }
}

struct Search {
    operations: Vec<(Span, Risk)>,
    /// By function: whether it is one of ours. A call to such a one counts as a single operation.
    is_supplied: Vec<bool>,
    /// By function: [`choosers`].
    choosers: Vec<HashMap<Value, Value>>,
    /// The operations whose test waits for their `select`.
    waiting: Vec<(Value, Risk)>,
    word: Handle<Type>,
    first: Global,
    first_nan: Global,
}

impl Entry {
    /// A copy that puts its two operations in each cell's first two words, and tallies them in the list.
    pub fn finding_nans(&self) -> Option<(Self, Operations)> {
        let tokens = TokenMap::of(&*self.source);
        let is_supplied = |Function { expressions, .. }: &Function| {
            expressions.iter().all(|(value, _)| tokens.within(expressions.get_span(value)).next().is_none())
        };
        let is_supplied = ir::functions(&self.module).map(is_supplied).collect();
        let (entry, Search { operations, .. }) =
            self.with_whole_spans().probed(|module| Search::new(module, is_supplied))?;
        (!operations.is_empty()).then(|| (entry, Operations { source: self.source.clone(), operations }))
    }
}

impl Search {
    fn new(module: &mut Module, is_supplied: Vec<bool>) -> Self {
        let word = add_type(module, TypeInner::Scalar(Scalar::U32));
        let [first, first_nan] = ["first", "first_nan"].map(|name| add_word(module, name));
        let choosers = ir::functions(module).map(choosers).collect();
        Self { choosers, waiting: Vec::new(), operations: Vec::new(), is_supplied, word, first, first_nan }
    }

    /// Tests an operation, or else those that a `select` has now chosen between.
    fn follow(&mut self, copy: &mut Copy, value: Value) {
        let choosers = &self.choosers[copy.index];
        self.waiting.extend(risk(&copy.original, value).map(|risk| (value, risk)));
        let due: Vec<_> = self
            .waiting
            .extract_if(.., |(waiting, _)| *choosers.get(waiting).unwrap_or(waiting) == value)
            .collect();
        for (result, risk) in due {
            let inputs = operands_of(&copy.original.function.expressions[result]);
            let is_chosen = if value == result { None } else { self.reaches(copy, value, INFINITY) };
            self.test(copy, result, inputs, risk, is_chosen);
        }
    }

    fn test(
        &mut self,
        copy: &mut Copy,
        result: Value,
        inputs: Vec<Value>,
        risk: Risk,
        counts: Option<Value>,
    ) {
        if self.operations.len() + 1 == LIST_WORDS / 2 {
            return;
        }
        let Some(is_bad) = self.reaches(copy, result, INFINITY) else { return };
        self.operations.push((copy.original.function.expressions.get_span(result), risk));
        self.note(&mut copy.writer, self.first, is_bad, counts);
        if risk == Risk::Domain
            && let Some(mut is_new) = self.reaches(copy, result, INFINITY + 1)
        {
            for input in inputs {
                let Some(was_bad) = self.reaches(copy, input, INFINITY) else { continue };
                let no = copy.writer.value(Expression::Literal(naga::Literal::Bool(false)));
                is_new = copy.writer.select(was_bad, no, is_new);
            }
            self.note(&mut copy.writer, self.first_nan, is_new, counts);
        }
    }

    /// Whether the bits of any component, less the sign, come to `least`. `None` for what holds no floats.
    fn reaches(&self, copy: &mut Copy, old: Value, least: u32) -> Option<Value> {
        let parts = components(copy.original.module, copy.original.type_of(old));
        let floats = parts.into_iter().filter(|part| part.scalar.kind == ScalarKind::Float);
        floats.fold(None, |earlier, part| {
            let bits = part.bits(copy, old, self.word);
            let writer = &mut copy.writer;
            let magnitude = writer.with_number(bits, Operator::And, MAGNITUDE);
            let reaches = writer.with_number(magnitude, Operator::GreaterEqual, least);
            Some(earlier.map_or(reaches, |earlier| writer.binary(earlier, Operator::LogicalOr, reaches)))
        })
    }

    /// Blames the latest operation, unless the variable names one already.
    fn note(&self, writer: &mut Writer, variable: Global, found: Value, counts: Option<Value>) {
        let condition = counts.map_or(found, |counts| writer.binary(found, Operator::LogicalAnd, counts));
        let (known, number) = (writer.load(variable), writer.number(self.operations.len() as u32));
        let is_free = writer.with_number(known, Operator::Equal, 0);
        let is_first = writer.binary(is_free, Operator::LogicalAnd, condition);
        let value = writer.select(is_first, number, known);
        writer.store(variable, value);
    }
}

impl Probe for Search {
    fn visit(&mut self, copy: &mut Copy, point: Point, report: &Report) {
        match point {
            Point::End { .. } => {
                let writer = &mut copy.writer;
                let [first, first_nan] = [self.first, self.first_nan].map(|variable| writer.load(variable));
                let zero = writer.number(0);
                let is_same = writer.binary(first, Operator::Equal, first_nan);
                for (tally, number) in (LIST..).zip([writer.select(is_same, zero, first), first_nan]) {
                    let is_set = writer.binary(number, Operator::NotEqual, zero);
                    writer.when(is_set, |writer| {
                        let pair = writer.with_number(number, Operator::Multiply, 2);
                        let (pointer, one) = (report.at(writer, pair, tally), writer.number(1));
                        report.atomic(writer, pointer, AtomicFunction::Add, one);
                    });
                }
            }
            _ if self.is_supplied[copy.index] => {}
            Point::AfterValue(value) => self.follow(copy, value),
            Point::After(statement)
                if let Statement::Call { function, arguments, result: Some(result) } =
                    copy.statements[statement]
                    && self.is_supplied[function.index()] =>
            {
                let is_image = |&argument| matches!(copy.original.type_of(argument), TypeInner::Image { .. });
                let risk = if arguments.iter().any(is_image) { Risk::Read } else { Risk::Domain };
                self.test(copy, *result, arguments.clone(), risk, None);
            }
            _ => {}
        }
    }

    /// Of several calls or fragments, one that finds nothing leaves the cell alone.
    fn finish(&mut self, writer: &mut Writer, report: &Report) {
        let first = writer.load(self.first);
        let has_found = writer.with_number(first, Operator::NotEqual, 0);
        writer.when(has_found, |writer| {
            report.copy_to_cell(writer, word_of!(Cell, words), self.first);
            report.copy_to_cell(writer, word_of!(Cell, words) + 1, self.first_nan);
        });
    }
}

/// For each value that serves only as a side of a `select`: the outermost such `select`. Both sides are always worked
/// out, so `select(0, sqrt(x), x > 0)` makes NaNs that nobody would want to hear of.
fn choosers(function: &Function) -> HashMap<Value, Value> {
    let mut users = HashMap::<Value, Vec<Option<Value>>>::new();
    for (statement, _) in ir::statements(&function.body) {
        let mut statement = statement.clone();
        values(&mut statement).into_iter().for_each(|value| users.entry(*value).or_default().push(None));
    }
    let mut choosers = HashMap::new();
    for (value, expression) in function.expressions.iter().rev() {
        let is_side = |user: Value| match function.expressions[user] {
            Expression::Select { condition, .. } => condition != value,
            _ => false,
        };
        if let Some(&[Some(user)]) = users.get(&value).map(Vec::as_slice)
            && let Some(chooser) = choosers.get(&user).copied().or(Some(user).filter(|&user| is_side(user)))
        {
            choosers.insert(value, chooser);
        }
        for operand in operands_of(expression) {
            users.entry(operand).or_default().push(Some(value));
        }
    }
    choosers
}

fn risk(typed: &Typed, value: Value) -> Option<Risk> {
    use MathFunction::*;
    Some(match typed.function.expressions[value] {
        Expression::Binary { op: Operator::Divide | Operator::Modulo, .. } => Risk::Domain,
        Expression::Math { fun, .. } => match fun {
            Abs | Min | Max | Clamp | Saturate | Ceil | Floor | Round | Fract | Trunc | Sign | Step
            | Transpose => return None,
            Acos | Asin | Acosh | Atanh | Atan2 | Log | Log2 | Pow | Sqrt | InverseSqrt | Normalize
            | SmoothStep | Refract | Inverse | Tan | Tanh => Risk::Domain,
            _ => Risk::Overflow,
        },
        Expression::Binary { .. }
        | Expression::Derivative { .. }
        | Expression::Bitcast { .. }
        | Expression::As { target: Scalar::F16, .. } => Risk::Overflow,
        Expression::ImageSample { .. } | Expression::ImageLoad { .. } => Risk::Read,
        Expression::Load { pointer } if is_shared(typed.type_of(pointer)) => Risk::Read,
        _ => return None,
    })
}

fn is_shared(pointer: &TypeInner) -> bool {
    matches!(pointer.pointer_space(), Some(AddressSpace::Storage { .. } | AddressSpace::WorkGroup))
}
