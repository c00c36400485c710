//! Proves how often a counting loop can go round. Whatever is not plainly safe is left unproved.

use naga::{
    BinaryOperator as Operator, Block, Expression, Function, Handle, Literal, LocalVariable, MathFunction,
    Module, ScalarKind, Statement, UnaryOperator,
};

use crate::shader::ir;
use crate::shader::rewrite::Value;

/// Below this nothing overflows, and an `f32` still counts exactly.
const LARGEST: f64 = (1 << 20) as f64;
/// How far a value's definition is followed.
const MAX_DEPTH: usize = 8;
/// How many of a loop's ways out are tried.
const MAX_CONDITIONS: usize = 8;

/// The lowest and highest that a number can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval(f64, f64);

impl Interval {
    const ANY: Self = Self(f64::NEG_INFINITY, f64::INFINITY);

    fn exactly(number: f64) -> Self {
        Self(number, number)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }

    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    fn negated(self) -> Self {
        Self(-self.1, -self.0)
    }

    fn is_small(self) -> bool {
        self.0 >= -LARGEST && self.1 <= LARGEST
    }

    /// Safe in arithmetic of any type, unsigned included.
    fn is_small_natural(self) -> bool {
        self.0 >= 0.0 && self.1 <= LARGEST
    }
}

/// What is known inside one function.
pub struct Scope<'a> {
    module: &'a Module,
    function: &'a Function,
    /// Over all of its calls; empty for an entry point.
    arguments: Vec<Interval>,
    /// By local variable: each value stored to it, or `None` where a call may store anything.
    stores: Vec<Vec<Option<Value>>>,
}

/// A loop's parts, and the statements that come before it in its block.
#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub before: &'a [Statement],
    pub body: &'a Block,
    pub continuing: &'a Block,
    pub break_if: Option<Value>,
}

impl<'a> Scope<'a> {
    pub fn new(module: &'a Module, function: &'a Function, arguments: Vec<Interval>) -> Self {
        let mut scope = Self { module, function, arguments, stores: Vec::new() };
        let mut stores = vec![Vec::new(); function.local_variables.len()];
        for (statement, _) in ir::statements(&function.body) {
            scope.writes(statement).into_iter().for_each(|(local, value)| stores[local.index()].push(value));
        }
        scope.stores = stores;
        scope
    }

    /// The most rounds that the loop can begin; infinite if that is unproved.
    pub fn rounds(&self, looped: Loop) -> f64 {
        let head = always_run(looped.body);
        let mut conditions = Vec::new();
        for (index, statement) in head.iter().enumerate() {
            let Statement::If { condition, accept, reject } = statement else { continue };
            for (branch, stays_if) in [(accept, false), (reject, true)] {
                if matches!(always_run(branch).last(), Some(Statement::Break | Statement::Return { .. })) {
                    self.comparisons(*condition, stays_if, &head[..index], &mut conditions);
                }
            }
        }
        let tested_in_body = conditions.len();
        looped.break_if.inspect(|&condition| self.comparisons(condition, false, &[], &mut conditions));
        let counts = conditions.into_iter().take(MAX_CONDITIONS).enumerate().flat_map(
            |(index, (operator, left, right))| {
                let ways = [(operator, left, right), (mirrored(operator), right, left)];
                ways.map(|(operator, counter, limit)| {
                    self.count(looped, operator, counter, limit, index < tested_in_body)
                })
            },
        );
        counts.flatten().fold(f64::INFINITY, f64::min)
    }

    /// Gathers comparisons that must all hold for `condition` to equal `truth`.
    fn comparisons(
        &self,
        condition: Value,
        truth: bool,
        before: &[&Statement],
        all: &mut Vec<(Operator, Value, Value)>,
    ) {
        match self.function.expressions[condition] {
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => {
                self.comparisons(expr, !truth, before, all)
            }
            Expression::Binary { op, left, right }
                if op == [Operator::LogicalOr, Operator::LogicalAnd][truth as usize] =>
            {
                self.comparisons(left, truth, before, all);
                self.comparisons(right, truth, before, all);
            }
            Expression::Binary { op, left, right } => {
                all.extend(ordering(op, truth).map(|op| (op, left, right)))
            }
            // WGSL's `a && b` becomes `if a { t = b } else { t = false }`, and then a load of `t`.
            Expression::Load { pointer } if truth => {
                let Some(load) = before.iter().rposition(|statement| emits(statement, condition)) else {
                    return;
                };
                let last =
                    before[..load].iter().rposition(|statement| !matches!(statement, Statement::Emit(_)));
                let [earlier @ .., Statement::If { condition, accept, reject }] =
                    &before[..last.map_or(0, |last| last + 1)]
                else {
                    return;
                };
                let Some(temporary) = ir::local(self.function, pointer) else { return };
                let stored = |block: &Block| match block.last() {
                    Some(store @ &Statement::Store { value, .. }) if self.writes_to(store, temporary) => {
                        Some(value)
                    }
                    _ => None,
                };
                if let (Some(second), Some(otherwise)) = (stored(accept), stored(reject))
                    && self.function.expressions[otherwise] == Expression::Literal(Literal::Bool(false))
                {
                    self.comparisons(*condition, true, earlier, all);
                    self.comparisons(second, true, &[], all);
                }
            }
            _ => {}
        }
    }

    /// The rounds of a loop that goes on only while `counter operator limit`.
    fn count(
        &self,
        looped: Loop,
        operator: Operator,
        counter: Value,
        limit: Value,
        tested_in_body: bool,
    ) -> Option<f64> {
        let inside = [looped.body, looped.continuing].map(ir::statements).concat();
        let inside = || inside.iter().map(|(statement, _)| *statement);
        let fresh_load =
            |value| self.loaded(value).filter(|_| inside().any(|statement| emits(statement, value)));
        let local = fresh_load(counter)?;
        let mut writers = inside().filter(|statement| self.writes_to(statement, local));
        let (Some(store @ &Statement::Store { value, .. }), None) = (writers.next(), writers.next()) else {
            return None;
        };
        let always_stores =
            |block| always_run(block).into_iter().any(|statement| std::ptr::eq(statement, store));
        let steps_last = always_stores(looped.continuing);
        let Expression::Binary { op, left, right } = self.function.expressions[value] else { return None };
        if fresh_load(left) != Some(local) || !(steps_last || always_stores(looped.body)) {
            return None;
        }
        let step = match op {
            Operator::Add => self.interval(right),
            Operator::Subtract => self.interval(right).negated(),
            _ => return None,
        };
        let (start, limit) = (self.start(local, looped.before)?, self.interval(limit));
        let (start, limit, step) = match operator {
            Operator::Less | Operator::LessEqual => (start, limit, step),
            _ => {
                let kind = self.module.types[self.function.local_variables[local].ty].inner.scalar_kind();
                let lowest = limit.0 + f64::from(operator == Operator::Greater) + step.0;
                if kind == Some(ScalarKind::Uint) && !(steps_last && tested_in_body && lowest >= 0.0) {
                    return None;
                }
                (start.negated(), limit.negated(), step.negated())
            }
        };
        let reach = Interval(start.0, start.1.max(limit.1));
        // A float stops growing once the step is lost in its rounding.
        let advances = step.0 > reach.1.max(-reach.0) / LARGEST / 2.0 && step.is_small();
        (reach.is_small() && advances).then(|| ((limit.1 - start.0) / step.0).max(0.0).floor() + 2.0)
    }

    /// A counter's value as its loop begins.
    fn start(&self, local: Handle<LocalVariable>, before: &[Statement]) -> Option<Interval> {
        let only_steps = self.stores[local.index()].len() == 1;
        if only_steps {
            return Some(self.initial(local, 0));
        }
        let writes_within =
            |statement: &&Statement| ir::with_inner(statement).any(|inner| self.writes_to(inner, local));
        match before.iter().rfind(writes_within) {
            Some(&Statement::Store { value, .. }) => Some(self.interval(value)),
            _ => None,
        }
    }

    fn initial(&self, local: Handle<LocalVariable>, depth: usize) -> Interval {
        self.function.local_variables[local]
            .init
            .map_or(Interval::exactly(0.0), |init| self.follow(init, depth))
    }

    pub fn interval(&self, value: Value) -> Interval {
        self.follow(value, 0)
    }

    fn follow(&self, value: Value, depth: usize) -> Interval {
        let of = |value| if depth < MAX_DEPTH { self.follow(value, depth + 1) } else { Interval::ANY };
        let known = match self.function.expressions[value] {
            Expression::Literal(literal) => number(literal),
            Expression::Constant(constant) => {
                match self.module.global_expressions[self.module.constants[constant].init] {
                    Expression::Literal(literal) => number(literal),
                    _ => None,
                }
            }
            Expression::FunctionArgument(index) => self.arguments.get(index as usize).copied(),
            Expression::Load { .. } => {
                self.loaded(value).and_then(|local| match self.stores[local.index()][..] {
                    [] => Some(self.initial(local, depth + 1)),
                    [Some(stored)] => Some(self.initial(local, depth + 1).or(of(stored))),
                    _ => None,
                })
            }
            Expression::As { expr, .. } => Some(of(expr))
                .filter(|from| from.is_small_natural())
                .map(|from| Interval(from.0.floor(), from.1.ceil())),
            Expression::Binary { op, left, right } => {
                let (left, right) = (of(left), of(right));
                let result = match op {
                    Operator::Add => Interval(left.0 + right.0, left.1 + right.1),
                    Operator::Subtract => Interval(left.0 - right.1, left.1 - right.0),
                    Operator::Multiply => Interval(left.0 * right.0, left.1 * right.1),
                    _ => Interval::ANY,
                };
                [left, right, result].iter().all(|part| part.is_small_natural()).then_some(result)
            }
            Expression::Math { fun, arg, arg1: Some(second), arg2, .. } => match (fun, arg2) {
                (MathFunction::Min, _) => Some(of(arg).min(of(second))),
                (MathFunction::Max, _) => Some(of(arg).max(of(second))),
                (MathFunction::Clamp, Some(third)) => Some(of(second).or(of(third))),
                _ => None,
            },
            _ => None,
        };
        known.unwrap_or(Interval::ANY)
    }

    /// The scalar variable that `value` is a load of.
    fn loaded(&self, value: Value) -> Option<Handle<LocalVariable>> {
        let Expression::Load { pointer } = self.function.expressions[value] else { return None };
        let is_scalar = |local: &Handle<LocalVariable>| {
            matches!(
                self.module.types[self.function.local_variables[*local].ty].inner,
                naga::TypeInner::Scalar(_)
            )
        };
        ir::local(self.function, pointer).filter(is_scalar)
    }

    fn writes_to(&self, statement: &Statement, local: Handle<LocalVariable>) -> bool {
        self.writes(statement).iter().any(|(written, _)| *written == local)
    }

    /// The whole variables that this very statement may write, each with the value if that is known.
    fn writes(&self, statement: &Statement) -> Vec<(Handle<LocalVariable>, Option<Value>)> {
        match statement {
            Statement::Store { pointer, value } => {
                ir::local(self.function, *pointer).map(|local| (local, Some(*value))).into_iter().collect()
            }
            Statement::Call { arguments, .. } => arguments
                .iter()
                .filter_map(|argument| Some((ir::local(self.function, *argument)?, None)))
                .collect(),
            _ => Vec::new(),
        }
    }
}

fn emits(statement: &Statement, value: Value) -> bool {
    matches!(statement, Statement::Emit(range) if range.clone().any(|emitted| emitted == value))
}

/// The statements that every pass through `block` meets, unless it leaves the loop first.
fn always_run(block: &Block) -> Vec<&Statement> {
    fn flatten<'a>(block: &'a Block, all: &mut Vec<&'a Statement>) {
        for statement in block {
            match statement {
                Statement::Block(inner) => flatten(inner, all),
                _ => all.push(statement),
            }
        }
    }
    fn may_continue(statement: &Statement) -> bool {
        match statement {
            Statement::Continue => true,
            Statement::Loop { .. } => false,
            _ => ir::blocks(statement).into_iter().flatten().any(may_continue),
        }
    }
    let mut all = Vec::new();
    flatten(block, &mut all);
    all.into_iter().take_while(|statement| !may_continue(statement)).collect()
}

fn number(literal: Literal) -> Option<Interval> {
    match literal {
        Literal::F32(number) => Some(Interval::exactly(number.into())),
        Literal::I32(number) => Some(Interval::exactly(number.into())),
        Literal::U32(number) => Some(Interval::exactly(number.into())),
        _ => None,
    }
}

/// The ordering that holds where a comparison by `operator` comes out as `truth`.
fn ordering(operator: Operator, truth: bool) -> Option<Operator> {
    let opposite = match operator {
        Operator::Less => Operator::GreaterEqual,
        Operator::LessEqual => Operator::Greater,
        Operator::Greater => Operator::LessEqual,
        Operator::GreaterEqual => Operator::Less,
        _ => return None,
    };
    Some(if truth { operator } else { opposite })
}

/// The same ordering with its sides swapped.
fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessEqual => Operator::GreaterEqual,
        Operator::Greater => Operator::Less,
        _ => Operator::LessEqual,
    }
}
