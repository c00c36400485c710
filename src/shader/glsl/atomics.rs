//! Atomic operations on one storage buffer. naga 31's GLSL has none, so helpers stand in for them until they get
//! their bodies here.

use naga::{AtomicFunction, Expression, Function, Module, Span, Statement};

use crate::shader::ir::emit;
use crate::shader::rewrite::{Global, add_atomic_words};

/// The name that the buffer is bound by.
pub const CELLS: &str = "atomic_cells";

/// Each helper takes an index and a value, and returns what the cell held. `None` only reads.
const HELPERS: [(&str, Option<AtomicFunction>); 8] = [
    ("atomic_load__", None),
    ("atomic_add__", Some(AtomicFunction::Add)),
    ("atomic_min__", Some(AtomicFunction::Min)),
    ("atomic_max__", Some(AtomicFunction::Max)),
    ("atomic_and__", Some(AtomicFunction::And)),
    ("atomic_or__", Some(AtomicFunction::InclusiveOr)),
    ("atomic_xor__", Some(AtomicFunction::ExclusiveOr)),
    ("atomic_swap__", Some(AtomicFunction::Exchange { compare: None })),
];

pub fn install(module: &mut Module) {
    let mut cells = None;
    for (name, operation) in HELPERS {
        let Some(helper) = module.functions.fetch_if(|function| function.name.as_deref() == Some(name))
        else {
            continue;
        };
        let cells = *cells.get_or_insert_with(|| add_atomic_words(module, CELLS));
        define(&mut module.functions[helper], cells, operation);
    }
}

fn define(helper: &mut Function, cells: Global, operation: Option<AtomicFunction>) {
    let Function { name, arguments, result, .. } = std::mem::take(helper);
    let ty = arguments[1].ty;
    *helper = Function { name, arguments, result, ..Function::default() };
    let mut append = |expression| helper.expressions.append(expression, Span::UNDEFINED);
    let base = append(Expression::GlobalVariable(cells));
    let index = append(Expression::FunctionArgument(0));
    let value = append(Expression::FunctionArgument(1));
    let pointer = append(Expression::Access { base, index });
    let (old, statement) = match operation {
        Some(fun) => {
            let old = append(Expression::AtomicResult { ty, comparison: false });
            (old, Statement::Atomic { pointer, fun, value, result: Some(old) })
        }
        None => {
            let old = append(Expression::Load { pointer });
            (old, emit(old))
        }
    };
    helper.body = vec![emit(pointer), statement, Statement::Return { value: Some(old) }].into();
}
