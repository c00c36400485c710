//! Where a Vulkan driver would compute something else than the OpenGL that a shader was written in.
//!
//! Most of it is a matter of the last bit. That shows, because shaders make their random numbers from last bits.

use naga::BinaryOperator::{Add, Equal, GreaterEqual, Multiply, NotEqual, Subtract};
use naga::{Expression, Literal, MathFunction, Module, Scalar, Type, TypeInner, UnaryOperator, VectorSize};

use super::Entry;
use super::endings::Language;
use super::rewrite::{self, Copy, Rewrite, Value, Writer};

/// Whose formulas the built-in functions follow.
#[derive(Clone, Copy, PartialEq)]
pub enum Formulas {
    /// The driver's own.
    Native,
    /// Those of Mesa's OpenGL. In 22.3 its software Vulkan driver has others.
    Mesa,
}

impl Entry {
    /// Its module, which for GLSL is changed to give OpenGL's results.
    pub fn module_for_driver(&self, mut formulas: Formulas) -> Module {
        let mut module = self.module.clone();
        if self.source.source().language() == Language::Glsl {
            rewrite::apply(&mut module, &mut formulas);
        }
        module
    }
}

impl Rewrite for Formulas {
    fn expression(&mut self, copy: &mut Copy, old: Value, expression: Expression) -> Value {
        let operands = rewrite::operands_of(&copy.original.function.expressions[old]).into_iter();
        let (types, literals): (Vec<_>, Vec<_>) = operands
            .map(|operand| (copy.original.type_of(operand).clone(), is_literal(copy, operand)))
            .unzip();
        let writer = &mut copy.writer;
        let replacement = match expression {
            _ if types.first().and_then(TypeInner::scalar) != Some(Scalar::F32) => None,
            // naga 31 writes the `!=` of SPIR-V that is false for NaN, and `x != x` is how shaders look for one.
            Expression::Binary { op: NotEqual, left, right } => {
                let expr = writer.binary(left, Equal, right);
                Some(writer.value(Expression::Unary { op: UnaryOperator::LogicalNot, expr }))
            }
            _ if *self == Self::Native => None,
            Expression::Binary { op: Multiply, left, right } => {
                product(writer, copy.original.module, left, right, &types)
            }
            // With a constant share, Mesa's OpenGL and Vulkan agree.
            Expression::Math { fun: MathFunction::Mix, .. } if literals[2] => None,
            Expression::Math { fun, arg, arg1, arg2, .. } => built_in(writer, fun, (arg, arg1, arg2), &types),
            _ => None,
        };
        replacement.unwrap_or_else(|| writer.value(expression))
    }
}

/// Of a matrix and a vector, or of two square matrices.
fn product(
    writer: &mut Writer,
    module: &Module,
    left: Value,
    right: Value,
    types: &[TypeInner],
) -> Option<Value> {
    use TypeInner::{Matrix, Vector};
    Some(match *types {
        [Matrix { columns, .. }, Vector { .. }] => transform(writer, left, right, 0..columns as u32),
        [Vector { size, .. }, Matrix { .. }] => {
            let transposed = math(writer, MathFunction::Transpose, right);
            transform(writer, transposed, left, (0..size as u32).rev())
        }
        // A sum of two is the same in either order.
        [Matrix { columns, rows, .. }, _]
            if types[0] == types[1] && columns == rows && rows != VectorSize::Bi =>
        {
            let ty = module.types.get(&Type { name: None, inner: types[0].clone() })?;
            let column = |index| {
                let column = writer.part(right, index);
                transform(writer, left, column, 0..columns as u32)
            };
            let components = (0..columns as u32).map(column).collect();
            writer.value(Expression::Compose { ty, components })
        }
        _ => return None,
    })
}

fn built_in(
    writer: &mut Writer,
    function: MathFunction,
    arguments: (Value, Option<Value>, Option<Value>),
    types: &[TypeInner],
) -> Option<Value> {
    use MathFunction::*;
    let size = if let TypeInner::Vector { size, .. } = types[0] { Some(size) } else { None };
    Some(match (function, arguments, size) {
        (Mix, (from, Some(to), Some(share)), _) => {
            let whole = writer.binary(to, Subtract, from);
            let part = writer.binary(whole, Multiply, share);
            writer.binary(from, Add, part)
        }
        // So that NaN gives 0.
        (Step, (edge, Some(value), _), _) => {
            let expr = writer.binary(value, GreaterEqual, edge);
            writer.value(Expression::As { expr, target: Scalar::F32 })
        }
        (Dot, (a, Some(b), _), Some(size)) => dot(writer, a, b, size),
        (Length, (vector, ..), Some(size)) => length(writer, vector, size),
        (Distance, (a, Some(b), _), Some(size)) => {
            let offset = writer.binary(a, Subtract, b);
            length(writer, offset, size)
        }
        (Normalize, (vector, ..), Some(size)) => {
            let squared = dot(writer, vector, vector, size);
            let scale = math(writer, InverseSqrt, squared);
            writer.binary(vector, Multiply, scale)
        }
        (Reflect, (incident, Some(normal), _), Some(size)) => {
            let along = dot(writer, normal, incident, size);
            let twice = writer.binary(along, Add, along);
            let bounce = writer.binary(normal, Multiply, twice);
            writer.binary(incident, Subtract, bounce)
        }
        _ => return None,
    })
}

/// Adds from the last component to the first.
fn dot(writer: &mut Writer, a: Value, b: Value, size: VectorSize) -> Value {
    let products = writer.binary(a, Multiply, b);
    let terms = (0..size as u32).rev().map(|index| writer.part(products, index)).collect();
    sum(writer, terms)
}

fn length(writer: &mut Writer, vector: Value, size: VectorSize) -> Value {
    let squared = dot(writer, vector, vector, size);
    math(writer, MathFunction::Sqrt, squared)
}

/// `matrix * vector`, with the columns added in the order given.
fn transform(writer: &mut Writer, matrix: Value, vector: Value, order: impl Iterator<Item = u32>) -> Value {
    let term = |index| {
        let (column, weight) = (writer.part(matrix, index), writer.part(vector, index));
        writer.binary(column, Multiply, weight)
    };
    let terms = order.map(term).collect();
    sum(writer, terms)
}

fn sum(writer: &mut Writer, terms: Vec<Value>) -> Value {
    terms.into_iter().reduce(|sum, term| writer.binary(sum, Add, term)).expect("a vector has components")
}

fn math(writer: &mut Writer, fun: MathFunction, arg: Value) -> Value {
    writer.value(Expression::Math { fun, arg, arg1: None, arg2: None, arg3: None })
}

fn is_literal(copy: &Copy, value: Value) -> bool {
    match copy.original.function.expressions[value] {
        Expression::Splat { value, .. } => is_literal(copy, value),
        Expression::Literal(Literal::F32(_)) | Expression::Constant(_) => true,
        _ => false,
    }
}
