//! How long Mesa's software driver takes to compile an entry point, as of 22.3.
//!
//! It turns a variable index into a ladder of branches, and its time grows faster than the square of the length.

use naga::valid::ModuleInfo;
use naga::{AddressSpace, ArraySize, Expression, MathFunction, Module, Statement, TypeInner};

use super::rewrite::Typed;
use super::source_map::SourceMap;
use super::{Entry, ir};
use crate::diagnostic::Diagnostic;

/// In expressions, with every call written out. From about here it takes a second or two.
const SLOW: usize = 8000;
/// The expressions that it writes for a polynomial, and for each item of an array with a variable index.
const PER_SERIES: usize = 40;
const PER_ITEM: usize = 10;
/// This many take about ten seconds, with the picture frozen.
const MAX_ITEMS: usize = 1024;

impl Entry {
    pub fn is_slow_in_software(&self) -> bool {
        let mut inlined: Vec<usize> = Vec::new();
        for typed in Typed::all(&self.module) {
            let own = typed.function.expressions.iter().map(|(_, expression)| effort(&typed, expression));
            let called =
                ir::statements(&typed.function.body).into_iter().map(|(statement, _)| match statement {
                    Statement::Call { function, .. } => inlined[function.index()],
                    _ => 0,
                });
            inlined.push(own.chain(called).sum());
        }
        inlined.last().is_some_and(|total| *total >= SLOW)
    }
}

fn effort(typed: &Typed, expression: &Expression) -> usize {
    use MathFunction::*;
    match *expression {
        Expression::Math {
            fun: Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Tanh | Exp | Log | Pow,
            ..
        }
        | Expression::ImageSample { .. } => PER_SERIES,
        Expression::Access { base, .. } => PER_ITEM * items(typed.module, typed.type_of(base)),
        _ => 1,
    }
}

pub fn refusal(module: &Module, info: &ModuleInfo, source: &dyn SourceMap) -> Option<Diagnostic> {
    ir::with_info(module, info).find_map(|(function, info)| {
        let (access, _) = function.expressions.iter().find(|(_, expression)| match **expression {
            Expression::Access { base, .. } => {
                items(module, info[base].ty.inner_with(&module.types)) > MAX_ITEMS
            }
            _ => false,
        })?;
        let message = format!(
            "the software driver would take minutes to compile a variable index into more than {MAX_ITEMS} \
             items; use a storage buffer, or a GPU"
        );
        Some(source.locate(function.expressions.get_span(access)).error(message))
    })
}

/// How many items an array holds at any depth, unless it lies in a buffer.
fn items(module: &Module, ty: &TypeInner) -> usize {
    let within = |base| items(module, &module.types[base].inner);
    match *ty {
        TypeInner::Pointer { base, space: AddressSpace::Function | AddressSpace::Private } => within(base),
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            count.get() as usize * within(base).max(1)
        }
        _ => 0,
    }
}
