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
    AddressSpace, Arena, BinaryOperator as Operator, Block, Expression, GlobalVariable, Handle, Literal,
    Module, Range, Scalar, Span, Statement, StorageAccess, Type, TypeInner,
};

use super::{FunctionFacts, Guard, LoopFacts, Treatment};
use crate::shader::ir;

type Value = Handle<Expression>;
type Global = Handle<GlobalVariable>;

const NOWHERE: Span = Span::UNDEFINED;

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
    let [number, atomic] = [TypeInner::Scalar(Scalar::U32), TypeInner::Atomic(Scalar::U32)]
        .map(|inner| module.types.insert(Type { name: None, inner }, NOWHERE));
    let mut declare = |name, space, ty| module.global_variables.append(ir::global(name, space, ty), NOWHERE);
    let access = StorageAccess::LOAD | StorageAccess::STORE;
    let guard = declare("loop_guard", AddressSpace::Storage { access }, atomic);
    let [limit, spent, spent_together, culprit, to_beat] =
        ["limit", "spent", "spent_together", "culprit", "to_beat"]
            .map(|name| declare(name, AddressSpace::Private, number));
    let agreed = has_barrier.then(|| (declare("agreed", AddressSpace::WorkGroup, atomic), number));
    let globals = Globals { guard, limit, spent, spent_together, culprit, to_beat };

    let mut checked = Vec::new();
    let helpers = module.functions.len();
    for (index, (function, facts)) in ir::functions_mut(module).zip(facts).enumerate() {
        let is_entry = index == helpers;
        let mut body = std::mem::take(&mut function.body);
        // A loop that could only be left by `return` now has a way out, so the function needs an ending.
        if !matches!(body.last(), Some(Statement::Return { .. })) {
            let zero = function.result.as_ref().map(|result| Expression::ZeroValue(result.ty));
            body.push(
                Statement::Return { value: zero.map(|zero| function.expressions.append(zero, NOWHERE)) },
                NOWHERE,
            );
        }
        let (expressions, loops) = (&mut function.expressions, facts.loops.iter());
        let mut writer =
            Writer { globals, expressions, block: Block::new(), is_entry, loops, checked: &mut checked };
        if is_entry {
            writer.begin(budget, agreed);
        }
        writer.copy(body);
        function.body = writer.block;
    }
    Guard { buffer: guard, loops: checked }
}

/// Builds one function's new body.
struct Writer<'a> {
    globals: Globals,
    expressions: &'a mut Arena<Expression>,
    /// The innermost block being written.
    block: Block,
    is_entry: bool,
    loops: std::slice::Iter<'a, LoopFacts>,
    checked: &'a mut Vec<Span>,
}

impl Writer<'_> {
    /// Sets the limit. Where there are barriers, a workgroup first agrees on what the guard holds.
    fn begin(&mut self, budget: u32, agreed: Option<(Global, Handle<Type>)>) {
        let mut found = self.load(self.globals.guard);
        if let Some((agreed, ty)) = agreed {
            self.store(agreed, found);
            let pointer = self.value(Expression::GlobalVariable(agreed));
            found = self.expressions.append(Expression::WorkGroupUniformLoadResult { ty }, NOWHERE);
            self.block.push(Statement::WorkGroupUniformLoad { pointer, result: found }, NOWHERE);
        }
        let (zero, budget) = (self.number(0), self.number(budget));
        let condition = self.binary(found, Operator::Equal, zero);
        let limit = self.value(Expression::Select { condition, accept: budget, reject: zero });
        self.store(self.globals.limit, limit);
    }

    fn copy(&mut self, block: Block) {
        for (mut statement, span) in block.span_into_iter() {
            match &mut statement {
                Statement::Loop { .. } => {
                    self.copy_loop(statement, span);
                    continue;
                }
                Statement::Kill => self.report(),
                Statement::Return { .. } if self.is_entry => self.report(),
                other => ir::blocks_mut(other).into_iter().for_each(|inner| self.redo(inner, |_| {})),
            }
            self.block.push(statement, span);
        }
    }

    /// Rewrites a block in place, after whatever `first` writes.
    fn redo(&mut self, block: &mut Block, first: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.block);
        first(self);
        self.copy(std::mem::take(block));
        *block = std::mem::replace(&mut self.block, outer);
    }

    fn copy_loop(&mut self, mut statement: Statement, span: Span) {
        let facts = *self.loops.next().expect("every loop was surveyed");
        let blame = (facts.treatment == Treatment::Checked).then(|| {
            self.checked.push(span);
            (self.checked.len() as u32, self.load(self.globals.spent))
        });
        if let Statement::Loop { body, continuing, .. } = &mut statement {
            self.redo(body, |writer| writer.begin_round(facts));
            self.redo(continuing, |_| {});
        }
        self.block.push(statement, span);
        if let Some((index, start)) = blame {
            self.weigh_blame(index, start);
        }
    }

    fn begin_round(&mut self, LoopFacts { cost, treatment }: LoopFacts) {
        if treatment == Treatment::Untouched {
            return;
        }
        // The software driver passes once through each inner loop even where no lane enters it, and counts that
        // against a silent limit of its own. The budget must run out first, so a round is charged for them too.
        let mut spent = self.charge(self.globals.spent, cost.loops);
        if treatment == Treatment::Checked {
            if cost.has_barrier {
                spent = self.charge(self.globals.spent_together, cost.loops);
            }
            let limit = self.load(self.globals.limit);
            let condition = self.binary(spent, Operator::Greater, limit);
            self.when(condition, |writer| writer.block.push(Statement::Break, NOWHERE));
        }
    }

    fn weigh_blame(&mut self, index: u32, start: Value) {
        let (spent, to_beat) = (self.load(self.globals.spent), self.load(self.globals.to_beat));
        let run = self.binary(spent, Operator::Subtract, start);
        let condition = self.binary(run, Operator::Greater, to_beat);
        self.when(condition, |writer| {
            let (index, twice) = (writer.number(index), writer.binary(run, Operator::Add, run));
            writer.store(writer.globals.culprit, index);
            writer.store(writer.globals.to_beat, twice);
        });
    }

    fn report(&mut self) {
        let (spent, limit, zero) =
            (self.load(self.globals.spent), self.load(self.globals.limit), self.number(0));
        let culprit = self.load(self.globals.culprit);
        let mut condition = self.binary(spent, Operator::Greater, limit);
        for needed in [limit, culprit] {
            let is_set = self.binary(needed, Operator::NotEqual, zero);
            condition = self.binary(condition, Operator::LogicalAnd, is_set);
        }
        self.when(condition, |writer| writer.store(writer.globals.guard, culprit));
    }

    /// Adds to a counter, and gives its new value.
    fn charge(&mut self, counter: Global, rounds: u32) -> Value {
        let (before, rounds) = (self.load(counter), self.number(rounds));
        let after = self.binary(before, Operator::Add, rounds);
        self.store(counter, after);
        after
    }

    fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let mut accept = Block::new();
        self.redo(&mut accept, then);
        self.block.push(Statement::If { condition, accept, reject: Block::new() }, NOWHERE);
    }

    fn value(&mut self, expression: Expression) -> Value {
        let is_emitted = !expression.needs_pre_emit();
        let value = self.expressions.append(expression, NOWHERE);
        if is_emitted {
            self.block.push(Statement::Emit(Range::new_from_bounds(value, value)), NOWHERE);
        }
        value
    }

    fn number(&mut self, number: u32) -> Value {
        self.value(Expression::Literal(Literal::U32(number)))
    }

    fn binary(&mut self, left: Value, op: Operator, right: Value) -> Value {
        self.value(Expression::Binary { op, left, right })
    }

    fn load(&mut self, global: Global) -> Value {
        let pointer = self.value(Expression::GlobalVariable(global));
        self.value(Expression::Load { pointer })
    }

    fn store(&mut self, global: Global, value: Value) {
        let pointer = self.value(Expression::GlobalVariable(global));
        self.block.push(Statement::Store { pointer, value }, NOWHERE);
    }
}
