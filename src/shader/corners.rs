//! Finds a fragment stage that numbers its pixel from a corner, as `ivec2(fragCoord - 0.5)` does.

use std::collections::{HashMap, HashSet};

use naga::BinaryOperator::{Add, Subtract};
use naga::MathFunction::{Clamp, Floor, Trunc};
use naga::{Binding, BuiltIn, Expression, Function, Literal, ScalarKind, Statement, TypeInner};

use super::rewrite::{Global, Typed, Value, operands_of};
use super::{Entry, ir};

/// A function is known by its place in [`ir::functions`].
#[derive(PartialEq, Eq, Hash)]
enum Variable {
    Global(Global),
    Local(usize, usize),
    Argument(usize, usize),
    /// Of a call. It counts as made of that call's arguments.
    Result(usize, Value),
}

impl Entry {
    /// Whether it makes a whole number of its position plus or minus a half. The least offset would then give it the
    /// number of a neighbour.
    pub fn numbers_pixel_from_corner(&self) -> bool {
        let functions: Vec<_> = Typed::all(&self.module).collect();
        let given = given_values(&functions);
        // Each is a value on its way to a whole number, with its function, and whether a half is added on that way.
        let (mut pending, mut seen) = (Vec::new(), HashSet::new());
        for (index, Typed { function, .. }) in functions.iter().enumerate() {
            pending.extend(function.expressions.iter().filter_map(|(_, expression)| match *expression {
                Expression::As { expr, target } if target.kind != ScalarKind::Float => {
                    Some((index, expr, false))
                }
                _ => None,
            }));
        }
        while let Some((index, value, mut has_half)) = pending.pop() {
            if has_half && is_position(&functions[index], value) {
                return true;
            }
            let function = functions[index].function;
            let operands = match &function.expressions[value] {
                &Expression::Binary { op: Add | Subtract, left, right } => {
                    has_half |= is_half(function, left) || is_half(function, right);
                    vec![left, right]
                }
                expression @ (Expression::Load { .. }
                | Expression::AccessIndex { .. }
                | Expression::Swizzle { .. }
                | Expression::Compose { .. }
                | Expression::Math { fun: Floor | Trunc | Clamp, .. }) => operands_of(expression),
                _ => Vec::new(),
            };
            let stored = variable(index, function, value).and_then(|variable| given.get(&variable));
            let sources = operands.into_iter().map(|operand| (index, operand));
            let sources = sources.chain(stored.into_iter().flatten().copied());
            pending.extend(
                sources.map(|(index, value)| (index, value, has_half)).filter(|new| seen.insert(*new)),
            );
        }
        false
    }
}

/// All that is stored in or passed as each variable, with the function that does so.
fn given_values(functions: &[Typed]) -> HashMap<Variable, Vec<(usize, Value)>> {
    let mut given: HashMap<_, Vec<_>> = HashMap::new();
    for (index, Typed { function, .. }) in functions.iter().enumerate() {
        for (statement, _) in ir::statements(&function.body) {
            if let Statement::Call { function: callee, arguments, result } = statement {
                for (place, &value) in arguments.iter().enumerate() {
                    given.entry(Variable::Argument(callee.index(), place)).or_default().push((index, value));
                    if let Some(result) = *result {
                        given.entry(Variable::Result(index, result)).or_default().push((index, value));
                    }
                }
            } else if let Statement::Store { pointer, value } = *statement
                && let Some(variable) = variable(index, function, ir::root(function, pointer))
            {
                given.entry(variable).or_default().push((index, value));
            }
        }
    }
    given
}

fn variable(index: usize, function: &Function, value: Value) -> Option<Variable> {
    match function.expressions[value] {
        Expression::GlobalVariable(global) => Some(Variable::Global(global)),
        Expression::LocalVariable(local) => Some(Variable::Local(index, local.index())),
        Expression::FunctionArgument(place) => Some(Variable::Argument(index, place as usize)),
        Expression::CallResult(_) => Some(Variable::Result(index, value)),
        _ => None,
    }
}

fn is_position(typed: &Typed, value: Value) -> bool {
    let binding = match typed.function.expressions[value] {
        Expression::FunctionArgument(place) => &typed.function.arguments[place as usize].binding,
        Expression::AccessIndex { base, index }
            if let TypeInner::Struct { members, .. } = typed.type_of(base) =>
        {
            &members[index as usize].binding
        }
        _ => return false,
    };
    matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })))
}

fn is_half(function: &Function, value: Value) -> bool {
    match &function.expressions[value] {
        Expression::Literal(literal) => *literal == Literal::F32(0.5),
        Expression::Splat { value, .. } => is_half(function, *value),
        Expression::Compose { components, .. } => components.iter().any(|&part| is_half(function, part)),
        _ => false,
    }
}
