//! Guesses how long the software driver will take to compile an entry point.

use naga::{AddressSpace, ArraySize, Expression, Function, MathFunction, Module, Statement, TypeInner};

use super::{Entry, ir};

/// In expressions, with every call written out. From about here it takes a second or two, and then grows with the square.
const SLOW: usize = 8000;

/// What the driver writes out as a polynomial, or as a ladder of branches for each item of an array.
const PER_SERIES: usize = 40;
const PER_ITEM: usize = 10;

impl Entry {
    pub fn is_slow_in_software(&self) -> bool {
        // naga puts each function after those that it calls.
        let mut inlined: Vec<usize> = Vec::new();
        for function in ir::functions(&self.module) {
            let own =
                function.expressions.iter().map(|(_, expression)| effort(&self.module, function, expression));
            let called = ir::statements(&function.body).into_iter().map(|(statement, _)| match statement {
                Statement::Call { function, .. } => inlined[function.index()],
                _ => 0,
            });
            inlined.push(own.chain(called).sum());
        }
        inlined.last().is_some_and(|total| *total >= SLOW)
    }
}

fn effort(module: &Module, function: &Function, expression: &Expression) -> usize {
    use MathFunction::*;
    match *expression {
        Expression::Math {
            fun: Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Tanh | Exp | Log | Pow,
            ..
        } => PER_SERIES,
        Expression::ImageSample { .. } => PER_SERIES,
        Expression::Access { base, .. } => {
            let array = match function.expressions[base] {
                Expression::LocalVariable(local) => Some(function.local_variables[local].ty),
                Expression::Constant(constant) => Some(module.constants[constant].ty),
                Expression::Compose { ty, .. } => Some(ty),
                Expression::GlobalVariable(global) => {
                    let global = &module.global_variables[global];
                    (global.space == AddressSpace::Private).then_some(global.ty)
                }
                _ => None,
            };
            match array.map(|ty| &module.types[ty].inner) {
                Some(TypeInner::Array { size: ArraySize::Constant(items), .. }) => {
                    PER_ITEM * items.get() as usize
                }
                _ => 1,
            }
        }
        _ => 1,
    }
}
