//! Moves an entry point's float literals into a buffer.
//!
//! naga has by now expanded macros and worked out constants, so this knows no dialect. Two texts that differ only in
//! numbers give the same lifted module, and so share its pipeline.

mod hashes;

use std::collections::{HashMap, HashSet};
use std::num::NonZeroU32;

use naga::{
    AddressSpace, ArraySize, BinaryOperator as Operator, Expression, Literal, MathFunction, Module, Scalar,
    TypeInner, VectorSize,
};
use serde::{Deserialize, Serialize};

use self::hashes::Holder;
use super::rewrite::{self, Copy, Global, Point, Rewrite, Value, add_global, add_type, operands};
use super::uniforms::PADDING;
use super::{Entry, Resource};

/// Those past this stay as they are.
const MAX_LITERALS: usize = 4096;
/// A constant is built anew in each function, so a longer table stays as it is.
const MAX_TABLE_BYTES: u32 = 1024;
/// Drivers turn `pow` with some of these constant exponents into products, which allow a negative base.
/// NVIDIA's does so for them all, and Mesa 22.3 for fewer.
const FOLDED_EXPONENTS: [f32; 6] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0];

const ROW: TypeInner = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 };
const ROW_BYTES: usize = size_of::<[f32; 4]>();

/// Which literals go in the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lift {
    /// Those that feed a hash stay in the code, so that the driver makes the same noise of them as in the plain form.
    ButHashes,
    /// For an edit of one of those, which changes the noise anyway.
    All,
}

impl Lift {
    /// The closer to the plain form first.
    pub const BOTH: [Self; 2] = [Self::ButHashes, Self::All];
}

impl Entry {
    /// This entry point with its literals in a buffer, unless it has none.
    pub fn lifted(&self, lift: Lift) -> Option<Self> {
        self.variant(|module| {
            let (row, float) = (add_type(module, ROW), add_type(module, TypeInner::Scalar(Scalar::F32)));
            let buffer = add_global(module, "literals", AddressSpace::Uniform, row);
            let hashed = if lift == Lift::All { HashSet::new() } else { hashes::inputs(module) };
            let bytes = vec![0; PADDING];
            let mut lifter =
                Lifter { buffer, bytes, slots: HashMap::new(), read: HashMap::new(), float, hashed };
            rewrite::apply(module, &mut lifter);
            let Lifter { mut bytes, slots, hashed, .. } = lifter;
            for (handle, global) in module.global_variables.iter_mut() {
                global.init.take_if(|_| !hashed.contains(&Holder::Global(handle)));
            }
            bytes.resize(bytes.len().next_multiple_of(ROW_BYTES), 0);
            let size = ArraySize::Constant(NonZeroU32::new((bytes.len() / ROW_BYTES) as u32)?);
            module.global_variables[buffer].ty =
                add_type(module, TypeInner::Array { base: row, size, stride: ROW_BYTES as u32 });
            (!slots.is_empty()).then_some((buffer, Resource::Literals(bytes)))
        })
    }
}

/// A literal in the function of that index, or outside any.
type Origin = (Option<usize>, Value);

struct Lifter {
    buffer: Global,
    bytes: Vec<u8>,
    slots: HashMap<Origin, u32>,
    /// What stands for each number or constant that has been read, by its function and its value there.
    read: HashMap<(usize, Value), Value>,
    float: naga::Handle<naga::Type>,
    hashed: HashSet<Holder>,
}

impl Rewrite for Lifter {
    fn expression(&mut self, copy: &mut Copy, old: Value, expression: Expression) -> Value {
        match expression {
            _ if let Some(lifted) = self.lift(copy, old) => {
                // The bits stay behind unused, and would still count in the key.
                if let Expression::Bitcast { expr, .. } = expression {
                    copy.writer.expressions[expr] = Expression::Literal(Literal::U32(0));
                }
                lifted
            }
            Expression::Math { fun: MathFunction::Pow, arg, arg1: Some(exponent), .. }
                if !self.hashed.contains(&Holder::Value(copy.index, old))
                    && let Some((size, Scalar::F32)) =
                        copy.original.type_of(old).vector_size_and_scalar() =>
            {
                let power = copy.writer.value(expression);
                fold_power(copy, power, [arg, exponent], size)
            }
            _ => copy.writer.value(expression),
        }
    }

    /// Each function reads all of its numbers as it begins. NVIDIA's driver optimises the whole shader in another way
    /// once the body of any loop reads the buffer, and a hash then gives other noise.
    fn visit(&mut self, copy: &mut Copy, point: Point) {
        if point != Point::Start {
            return;
        }
        for (old, _) in copy.original.function.expressions.iter() {
            self.lift(copy, old);
        }
        for (handle, global) in copy.original.module.global_variables.iter() {
            if let Some(init) =
                global.init.filter(|_| copy.is_entry && !self.hashed.contains(&Holder::Global(handle)))
            {
                let value = self.constant(copy, init);
                copy.writer.store(handle, value);
            }
        }
    }
}

impl Lifter {
    /// Reads a value from the buffer, once, if it is a number or a constant that belongs there.
    fn lift(&mut self, copy: &mut Copy, old: Value) -> Option<Value> {
        let (module, expressions) = (copy.original.module, &copy.original.function.expressions);
        let origin = (Some(copy.index), old);
        let lifted = match expressions[old] {
            _ if let Some(read) = self.read.get(&(copy.index, old)) => *read,
            _ if self.hashed.contains(&Holder::Value(copy.index, old)) => return None,
            Expression::Literal(Literal::F32(number)) => self.number(copy, origin, number),
            Expression::Constant(constant) if is_small(module, module.constants[constant].ty) => {
                self.constant(copy, module.constants[constant].init)
            }
            // GLSL whose constants come to an infinity has its floats written by their bits.
            Expression::Bitcast { ty, expr }
                if ty == self.float
                    && let Expression::Literal(Literal::U32(bits)) = expressions[expr] =>
            {
                self.number(copy, origin, f32::from_bits(bits))
            }
            _ => return None,
        };
        self.read.insert((copy.index, old), lifted);
        Some(lifted)
    }

    /// Writes out a value from outside any function.
    fn constant(&mut self, copy: &mut Copy, value: Value) -> Value {
        let module = copy.original.module;
        match module.global_expressions[value].clone() {
            Expression::Literal(Literal::F32(number)) => self.number(copy, (None, value), number),
            Expression::Constant(constant) => self.constant(copy, module.constants[constant].init),
            mut expression => {
                for operand in operands(&mut expression) {
                    *operand = self.constant(copy, *operand);
                }
                copy.writer.value(expression)
            }
        }
    }

    fn number(&mut self, Copy { writer, .. }: &mut Copy, origin: Origin, number: f32) -> Value {
        if self.slots.len() == MAX_LITERALS && !self.slots.contains_key(&origin) {
            // By its bits, since naga 31 takes no infinite literal.
            let bits = writer.number(number.to_bits());
            return writer.value(Expression::Bitcast { expr: bits, ty: self.float });
        }
        let slot = *self.slots.entry(origin).or_insert_with(|| {
            self.bytes.extend(number.to_le_bytes());
            (self.bytes.len() / size_of::<f32>() - 1) as u32
        });
        let buffer = writer.value(Expression::GlobalVariable(self.buffer));
        let row = writer.part(buffer, slot / 4);
        let pointer = writer.part(row, slot % 4);
        writer.value(Expression::Load { pointer })
    }
}

fn is_small(module: &Module, ty: naga::Handle<naga::Type>) -> bool {
    module.types[ty].inner.size(module.to_ctx()) <= MAX_TABLE_BYTES
}

/// Gives `power` what the driver would make of it if it could see the exponent, by letting it see each that it may fold.
fn fold_power(
    Copy { writer, .. }: &mut Copy,
    power: Value,
    [arg, exponent]: [Value; 2],
    size: Option<VectorSize>,
) -> Value {
    FOLDED_EXPONENTS.into_iter().fold(power, |otherwise, number| {
        let value = writer.value(Expression::Literal(Literal::F32(number)));
        let constant = size.map_or(value, |size| writer.value(Expression::Splat { size, value }));
        let folded = writer.value(Expression::Math {
            fun: MathFunction::Pow,
            arg,
            arg1: Some(constant),
            arg2: None,
            arg3: None,
        });
        let is_it = writer.binary(exponent, Operator::Equal, constant);
        writer.select(is_it, folded, otherwise)
    })
}
