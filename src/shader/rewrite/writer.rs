//! Writes expressions and statements into a function.

use naga::{
    Arena, BinaryOperator as Operator, Block, Expression, GlobalVariable, Handle, Literal, Range, Span,
    Statement,
};

use crate::shader::ir;

pub type Value = Handle<Expression>;
pub type Global = Handle<GlobalVariable>;

#[derive(Default)]
pub struct Writer {
    pub expressions: Arena<Expression>,
    /// The innermost block being written.
    pub block: Block,
}

impl Writer {
    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement, Span::UNDEFINED);
    }

    /// Gives what `write` wrote as a block of its own.
    pub fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        write(self);
        std::mem::replace(&mut self.block, outer)
    }

    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let accept = self.nested(then);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }

    pub fn value(&mut self, expression: Expression) -> Value {
        let is_emitted = !expression.needs_pre_emit() && !is_result(&expression);
        let value = self.expressions.append(expression, Span::UNDEFINED);
        match self.block.last_mut() {
            _ if !is_emitted => {}
            Some(Statement::Emit(range))
                if let Some((first, last)) = range.first_and_last()
                    && last.index() + 1 == value.index() =>
            {
                *range = Range::new_from_bounds(first, value);
            }
            _ => self.push(ir::emit(value)),
        }
        value
    }

    pub fn number(&mut self, number: u32) -> Value {
        self.value(Expression::Literal(Literal::U32(number)))
    }

    pub fn binary(&mut self, left: Value, op: Operator, right: Value) -> Value {
        self.value(Expression::Binary { op, left, right })
    }

    /// `left op number`.
    pub fn with_number(&mut self, left: Value, op: Operator, number: u32) -> Value {
        let right = self.number(number);
        self.binary(left, op, right)
    }

    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.value(Expression::Select { condition, accept, reject })
    }

    pub fn part(&mut self, base: Value, index: u32) -> Value {
        self.value(Expression::AccessIndex { base, index })
    }

    pub fn load(&mut self, global: Global) -> Value {
        let pointer = self.value(Expression::GlobalVariable(global));
        self.value(Expression::Load { pointer })
    }

    pub fn store(&mut self, global: Global, value: Value) {
        let pointer = self.value(Expression::GlobalVariable(global));
        self.push(Statement::Store { pointer, value });
    }

    /// Adds to a counter, and gives its new value.
    pub fn count(&mut self, counter: Global, by: u32) -> Value {
        let before = self.load(counter);
        let after = self.with_number(before, Operator::Add, by);
        self.store(counter, after);
        after
    }
}

/// Whether a statement gives the expression its value.
pub fn is_result(expression: &Expression) -> bool {
    use Expression::*;
    matches!(
        expression,
        CallResult(_)
            | AtomicResult { .. }
            | WorkGroupUniformLoadResult { .. }
            | SubgroupBallotResult
            | SubgroupOperationResult { .. }
    )
}
