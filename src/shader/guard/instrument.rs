//! Writes the guard into a module. In WGSL it would read:
//!
//! ```wgsl
//! limit = select(0, BUDGET, atomicLoad(&guard) == 0);
//! let start = spent;
//! loop {
//!     spent += ROUND;
//!     if spent > limit { break; }
//!     // The loop's own body.
//! }
//! if spent - start > to_beat { culprit = LOOP; to_beat = 2 * (spent - start); }
//! // The rest of the shader.
//! if spent > limit && limit != 0 && culprit != 0 { atomicStore(&guard, culprit); }
//! ```
//!
//! A round costs an addition and a comparison, and memory is touched once. An outer loop takes the blame from an
//! inner one only if it spent more than twice as much.

use naga::{
    AddressSpace, BinaryOperator as Operator, Block, Expression, Handle, Module, Scalar, Span, Statement,
    StorageAccess, Type, TypeInner,
};

use super::survey::{FunctionFacts, LoopFacts, Treatment};
use crate::shader::ir;
use crate::shader::rewrite::{Global, Value, Writer, add_global, add_type};

pub struct Guard {
    pub buffer: Global,
    /// The loops that the buffer can name, counted from 1.
    pub loops: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Globals {
    guard: Global,
    limit: Global,
    spent: Global,
    /// Rounds of loops with barriers alone, which every thread of a workgroup counts alike.
    spent_together: Global,
    culprit: Global,
    to_beat: Global,
}

pub fn instrument(module: &mut Module, facts: &[FunctionFacts], budget: u32, has_barrier: bool) -> Guard {
    let [number, atomic] =
        [TypeInner::Scalar(Scalar::U32), TypeInner::Atomic(Scalar::U32)].map(|inner| add_type(module, inner));
    let access = StorageAccess::LOAD | StorageAccess::STORE;
    let guard = add_global(module, "loop_guard", AddressSpace::Storage { access }, atomic);
    let [limit, spent, spent_together, culprit, to_beat] =
        ["limit", "spent", "spent_together", "culprit", "to_beat"]
            .map(|name| add_global(module, name, AddressSpace::Private, number));
    let agreed = has_barrier.then(|| (add_global(module, "agreed", AddressSpace::WorkGroup, atomic), number));
    let globals = Globals { guard, limit, spent, spent_together, culprit, to_beat };

    let mut checked = Vec::new();
    let helpers = module.functions.len();
    for (index, (function, facts)) in ir::functions_mut(module).zip(facts).enumerate() {
        let is_entry = index == helpers;
        let mut body = std::mem::take(&mut function.body);
        let mut writer = Writer { expressions: function.expressions.take(), block: Block::new() };
        // A loop that could only be left by `return` now has a way out, so the function needs an ending.
        if !matches!(body.last(), Some(Statement::Return { .. })) {
            let value = function.result.as_ref().map(|result| writer.value(Expression::ZeroValue(result.ty)));
            body.push(Statement::Return { value }, Span::UNDEFINED);
        }
        if is_entry {
            globals.begin(&mut writer, budget, agreed);
        }
        Copier { globals, is_entry, loops: facts.loops.iter(), checked: &mut checked }
            .copy(&mut writer, body);
        (function.expressions, function.body) = (writer.expressions, writer.block);
    }
    Guard { buffer: guard, loops: checked }
}

/// Builds one function's new body. It only adds, so the function keeps its spans and names.
struct Copier<'a> {
    globals: Globals,
    is_entry: bool,
    loops: std::slice::Iter<'a, LoopFacts>,
    checked: &'a mut Vec<Span>,
}

impl Copier<'_> {
    fn copy(&mut self, writer: &mut Writer, block: Block) {
        for (mut statement, span) in block.span_into_iter() {
            match &mut statement {
                Statement::Loop { .. } => {
                    self.copy_loop(writer, statement, span);
                    continue;
                }
                Statement::Kill => self.globals.report(writer),
                Statement::Return { .. } if self.is_entry => self.globals.report(writer),
                other => {
                    for inner in ir::blocks_mut(other) {
                        *inner = writer.nested(|writer| self.copy(writer, std::mem::take(inner)));
                    }
                }
            }
            writer.block.push(statement, span);
        }
    }

    fn copy_loop(&mut self, writer: &mut Writer, mut statement: Statement, span: Span) {
        let facts = *self.loops.next().expect("every loop was surveyed");
        let blame = (facts.treatment == Treatment::Checked).then(|| {
            self.checked.push(span);
            (self.checked.len() as u32, writer.load(self.globals.spent))
        });
        if let Statement::Loop { body, continuing, .. } = &mut statement {
            *body = writer.nested(|writer| {
                self.globals.begin_round(writer, facts);
                self.copy(writer, std::mem::take(body));
            });
            *continuing = writer.nested(|writer| self.copy(writer, std::mem::take(continuing)));
        }
        writer.block.push(statement, span);
        if let Some((index, start)) = blame {
            self.globals.weigh_blame(writer, index, start);
        }
    }
}

impl Globals {
    /// Sets the limit. Where there are barriers, a workgroup first agrees on what the guard holds.
    fn begin(self, writer: &mut Writer, budget: u32, agreed: Option<(Global, Handle<Type>)>) {
        let mut found = writer.load(self.guard);
        if let Some((agreed, ty)) = agreed {
            writer.store(agreed, found);
            let pointer = writer.value(Expression::GlobalVariable(agreed));
            found = writer.value(Expression::WorkGroupUniformLoadResult { ty });
            writer.push(Statement::WorkGroupUniformLoad { pointer, result: found });
        }
        let (zero, budget) = (writer.number(0), writer.number(budget));
        let is_clear = writer.binary(found, Operator::Equal, zero);
        let limit = writer.select(is_clear, budget, zero);
        writer.store(self.limit, limit);
    }

    fn begin_round(self, writer: &mut Writer, LoopFacts { cost, treatment }: LoopFacts) {
        if treatment == Treatment::Untouched {
            return;
        }
        // Mesa 22.3's llvmpipe passes once through each inner loop even where no lane enters it, and counts that
        // against a silent limit of its own. The budget must run out first, so a round is charged for them too.
        let mut spent = writer.count(self.spent, cost.loops);
        if treatment == Treatment::Checked {
            if cost.has_barrier {
                spent = writer.count(self.spent_together, cost.loops);
            }
            let limit = writer.load(self.limit);
            let condition = writer.binary(spent, Operator::Greater, limit);
            writer.when(condition, |writer| writer.push(Statement::Break));
        }
    }

    fn weigh_blame(self, writer: &mut Writer, index: u32, start: Value) {
        let (spent, to_beat) = (writer.load(self.spent), writer.load(self.to_beat));
        let run = writer.binary(spent, Operator::Subtract, start);
        let condition = writer.binary(run, Operator::Greater, to_beat);
        writer.when(condition, |writer| {
            let (index, twice) = (writer.number(index), writer.binary(run, Operator::Add, run));
            writer.store(self.culprit, index);
            writer.store(self.to_beat, twice);
        });
    }

    fn report(self, writer: &mut Writer) {
        let [spent, limit, culprit] =
            [self.spent, self.limit, self.culprit].map(|global| writer.load(global));
        let mut condition = writer.binary(spent, Operator::Greater, limit);
        for needed in [limit, culprit] {
            let is_set = writer.with_number(needed, Operator::NotEqual, 0);
            condition = writer.binary(condition, Operator::LogicalAnd, is_set);
        }
        writer.when(condition, |writer| writer.store(self.guard, culprit));
    }
}
