//! Finds all that feeds a hash such as `fract(sin(x) * 43758.5)`.
//!
//! A driver folds and regroups the constants that it can see. That changes only last bits, but a hash turns those into
//! other noise.

use std::collections::{HashMap, HashSet};

use naga::{
    BinaryOperator as Operator, Block, Expression, Function, Handle, Literal, LocalVariable, MathFunction,
    Module, Statement, TypeInner,
};

use crate::shader::ir;
use crate::shader::rewrite::{Global, Value, operands_of};

/// A `fract` is a hash if the constants before it magnify an error this much.
const LEAST_GAIN: f32 = 1000.0;

/// What holds a number. A function is known by its place in [`ir::functions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Value(usize, Value),
    Local(usize, Handle<LocalVariable>),
    Global(Global),
    Argument(usize, u32),
    Result(usize),
}

/// All that a variable, an argument or a result is ever given; and for a load, the one value that it is known to find.
type Sources = HashMap<Holder, Vec<Holder>>;

/// All that feeds a hash. It may hold too much, since it does not heed which call an argument came from, and
/// only in part the order of stores.
pub fn inputs(module: &Module) -> HashSet<Holder> {
    let functions: Vec<&Function> = ir::functions(module).collect();
    let all = functions.iter().enumerate().flat_map(|(index, function)| hashes(module, index, function));
    let mut pending: Vec<Holder> = all.collect();
    let sources = if pending.is_empty() { Sources::new() } else { sources(module) };
    let mut found = HashSet::new();
    while let Some(holder) = pending.pop() {
        match holder {
            _ if !found.insert(holder) => {}
            _ if let Some(given) = sources.get(&holder) => pending.extend(given),
            Holder::Value(index, value) => pending.extend(made_from(index, functions[index], value)),
            _ => {}
        }
    }
    found
}

fn hashes(module: &Module, index: usize, function: &Function) -> Vec<Holder> {
    let is_fract =
        |expression: &Expression| matches!(expression, Expression::Math { fun: MathFunction::Fract, .. });
    if !function.expressions.iter().any(|(_, expression)| is_fract(expression)) {
        return Vec::new();
    }
    let destinations: HashMap<Value, Holder> = stores(index, function).collect();
    // By value, and by variable as of its latest store.
    let (mut gains, mut held, mut hashes) = (Vec::new(), HashMap::new(), Vec::new());
    for (value, expression) in function.expressions.iter() {
        let own = match *expression {
            Expression::Load { pointer } => {
                variable(index, function, pointer).and_then(|from| held.get(&from).copied()).unwrap_or(1.0)
            }
            _ => gain(module, expression, &|operand| gains[operand.index()]),
        };
        gains.push(own);
        held.extend(destinations.get(&value).map(|to| (*to, own)));
        hashes.extend((is_fract(expression) && own >= LEAST_GAIN).then_some(Holder::Value(index, value)));
    }
    hashes
}

/// How much the constants in an expression magnify an error, given `of` for its operands.
fn gain(module: &Module, expression: &Expression, of: &dyn Fn(Value) -> f32) -> f32 {
    use MathFunction::{Abs, Cos, Dot, Fract, Sin, Tan};
    fn of_global(module: &Module, value: Value) -> f32 {
        gain(module, &module.global_expressions[value], &|part| of_global(module, part))
    }
    match *expression {
        Expression::Literal(Literal::F32(number)) => number.abs(),
        Expression::Constant(constant) => of_global(module, module.constants[constant].init),
        Expression::Binary { op: Operator::Multiply, left, right }
        | Expression::Math { fun: Dot, arg: left, arg1: Some(right), .. } => of(left) * of(right),
        Expression::Binary { op: Operator::Add | Operator::Subtract, left, right } => of(left).max(of(right)),
        Expression::Compose { ref components, .. } => components.iter().copied().map(of).fold(0.0, f32::max),
        Expression::Math { fun: Sin | Cos | Tan | Fract | Abs, arg: one, .. }
        | Expression::Splat { value: one, .. }
        | Expression::Swizzle { vector: one, .. }
        | Expression::AccessIndex { base: one, .. }
        | Expression::Unary { expr: one, .. } => of(one),
        _ => 1.0,
    }
}

/// Each value that the function stores, with the variable that it goes to.
fn stores(index: usize, function: &Function) -> impl Iterator<Item = (Value, Holder)> {
    let locals = function.local_variables.iter();
    let initial = locals.filter_map(move |(handle, local)| Some((local.init?, Holder::Local(index, handle))));
    let later =
        ir::statements(&function.body).into_iter().filter_map(move |(statement, _)| match *statement {
            Statement::Store { pointer, value } => Some((value, variable(index, function, pointer)?)),
            _ => None,
        });
    initial.chain(later)
}

fn sources(module: &Module) -> Sources {
    let mut sources = Sources::new();
    let mut give = |to, from| sources.entry(to).or_default().push(from);
    for (index, function) in ir::functions(module).enumerate() {
        for (value, to) in stores(index, function) {
            give(to, Holder::Value(index, value));
        }
        for (load, stored) in known_loads(function, &function.body, HashMap::new()) {
            give(Holder::Value(index, load), Holder::Value(index, stored));
        }
        for (statement, _) in ir::statements(&function.body) {
            match *statement {
                Statement::Return { value: Some(value) } => {
                    give(Holder::Result(index), Holder::Value(index, value))
                }
                Statement::Call { function: callee, ref arguments, .. } => {
                    let parameters = (0..).zip(&module.functions[callee].arguments);
                    for ((position, parameter), &argument) in parameters.zip(arguments) {
                        let inside = Holder::Argument(callee.index(), position);
                        give(inside, Holder::Value(index, argument));
                        if let TypeInner::Pointer { .. } = module.types[parameter.ty].inner
                            && let Some(outside) = variable(index, function, argument)
                        {
                            give(outside, inside);
                        }
                    }
                }
                _ => {}
            }
        }
        // A driver that sees where a counter ends unrolls the loop, and then folds the counter too.
        for (_, expression) in function.expressions.iter() {
            if let Expression::Binary { op, left, right } = *expression
                && is_comparison(op)
                && let Expression::Load { pointer } = function.expressions[left]
                && let Expression::Literal(_) | Expression::Constant(_) = function.expressions[right]
                && let Some(counter) = variable(index, function, pointer)
            {
                give(counter, Holder::Value(index, right));
            }
        }
    }
    sources
}

/// Each load of a local variable that can only find one stored value, with that. `latest` has them as `block` begins.
fn known_loads(
    function: &Function,
    block: &Block,
    mut latest: HashMap<Handle<LocalVariable>, Value>,
) -> Vec<(Value, Value)> {
    let local = |pointer| ir::local(function, pointer);
    let mut loads = Vec::new();
    for statement in block {
        let written = ir::with_inner(statement).flat_map(|statement| match statement {
            Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
            Statement::Call { arguments, .. } => arguments,
            _ => &[],
        });
        for written in written.filter_map(|pointer| local(ir::root(function, *pointer))) {
            latest.remove(&written);
        }
        for inner in ir::blocks(statement) {
            loads.extend(known_loads(function, inner, latest.clone()));
        }
        match *statement {
            Statement::Store { pointer, value } => latest.extend(local(pointer).map(|whole| (whole, value))),
            Statement::Emit(ref range) => loads.extend(range.clone().filter_map(|load| {
                let Expression::Load { pointer } = function.expressions[load] else { return None };
                Some((load, *latest.get(&local(ir::root(function, pointer))?)?))
            })),
            _ => {}
        }
    }
    loads
}

/// What a value is computed from. Nothing for a whole number or a comparison, which last bits seldom change.
fn made_from(index: usize, function: &Function, value: Value) -> Vec<Holder> {
    use MathFunction::{Ceil, Floor, Round, Sign, Step, Trunc};
    match function.expressions[value] {
        Expression::Math { fun: Floor | Ceil | Round | Trunc | Sign | Step, .. } | Expression::As { .. } => {
            Vec::new()
        }
        Expression::Binary { op, .. } if is_comparison(op) => Vec::new(),
        Expression::CallResult(callee) => vec![Holder::Result(callee.index())],
        _ if let Some(variable) = variable(index, function, value) => vec![variable],
        ref expression => {
            operands_of(expression).into_iter().map(|part| Holder::Value(index, part)).collect()
        }
    }
}

/// The variable or argument that a value is, or is a part of.
fn variable(index: usize, function: &Function, value: Value) -> Option<Holder> {
    match function.expressions[ir::root(function, value)] {
        Expression::LocalVariable(local) => Some(Holder::Local(index, local)),
        Expression::GlobalVariable(global) => Some(Holder::Global(global)),
        Expression::FunctionArgument(position) => Some(Holder::Argument(index, position)),
        _ => None,
    }
}

fn is_comparison(operator: Operator) -> bool {
    use Operator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    matches!(operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
}
