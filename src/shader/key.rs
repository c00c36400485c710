//! A hash of what a module's entry points do.
//!
//! Names and spans are left out. So are the positions of types, constants and functions in their arenas, which
//! depend on the rest of the file: each is replaced by a hash of its own content.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use naga::{Arena, Expression, Function, Literal, Module, Statement, TypeInner};
use serde::Serialize;

use super::ir;

pub fn key(module: &Module) -> u64 {
    let mut keys = Keys { module, types: Vec::new(), values: Vec::new(), functions: Vec::new() };
    for (_, ty) in module.types.iter() {
        keys.types.push(keys.ty(&ty.inner));
    }
    for (_, value) in module.global_expressions.iter() {
        keys.values.push(keys.value(value));
    }
    for function in ir::functions(module) {
        keys.functions.push(keys.function(function));
    }
    let points = module.entry_points.iter().map(|point| (&point.name, point.stage, point.workgroup_size));
    hash((points.collect::<Vec<_>>(), &keys.functions[module.functions.len()..]))
}

/// By handle. Each part refers only to those before it.
struct Keys<'a> {
    module: &'a Module,
    types: Vec<u64>,
    values: Vec<u64>,
    functions: Vec<u64>,
}

impl Keys<'_> {
    fn ty(&self, inner: &TypeInner) -> u64 {
        match inner {
            TypeInner::Pointer { base, space } => hash((self.types[base.index()], space)),
            TypeInner::Array { base, size, stride } => hash((self.types[base.index()], size, stride)),
            TypeInner::Struct { members, span } => {
                let members = members
                    .iter()
                    .map(|member| (self.types[member.ty.index()], member.offset, &member.binding));
                hash((members.collect::<Vec<_>>(), span))
            }
            _ => hash(inner),
        }
    }

    /// An expression outside any function.
    fn value(&self, value: &Expression) -> u64 {
        match value {
            Expression::Compose { ty, components } => {
                let components: Vec<_> =
                    components.iter().map(|component| self.values[component.index()]).collect();
                hash((self.types[ty.index()], components))
            }
            Expression::Splat { size, value } => hash((size, self.values[value.index()])),
            _ => self.expression(value),
        }
    }

    fn expression(&self, expression: &Expression) -> u64 {
        let content = match expression {
            Expression::Constant(constant) => self.values[self.module.constants[*constant].init.index()],
            Expression::Compose { ty, components } => hash((self.types[ty.index()], components)),
            Expression::Bitcast { ty, expr } => hash((self.types[ty.index()], expr)),
            Expression::ZeroValue(ty)
            | Expression::AtomicResult { ty, .. }
            | Expression::WorkGroupUniformLoadResult { ty } => self.types[ty.index()],
            Expression::GlobalVariable(global) => {
                let global = &self.module.global_variables[*global];
                let init = global.init.map(|init| self.values[init.index()]);
                hash((&global.name, global.space, &global.binding, self.types[global.ty.index()], init))
            }
            Expression::CallResult(_) => 0,
            // The commonest, which would take longer the general way.
            Expression::Literal(Literal::F32(number)) => number.to_bits().into(),
            Expression::LocalVariable(one) => hash(one),
            Expression::Load { pointer } => hash(pointer),
            Expression::AccessIndex { base, index } => hash((base, index)),
            Expression::Binary { op, left, right } => hash((op, left, right)),
            _ => serialized(expression),
        };
        hash((discriminant(expression), content))
    }

    fn function(&self, function: &Function) -> u64 {
        let Function { arguments, result, local_variables, expressions, body, .. } = function;
        let ty = |ty: naga::Handle<naga::Type>| self.types[ty.index()];
        hash((
            arguments.iter().map(|argument| (ty(argument.ty), &argument.binding)).collect::<Vec<_>>(),
            result.as_ref().map(|result| (ty(result.ty), &result.binding)),
            each(local_variables, |local| hash((ty(local.ty), local.init))),
            each(expressions, |expression| self.expression(expression)),
            ir::statements(body).iter().map(|(statement, _)| self.statement(statement)).collect::<Vec<_>>(),
        ))
    }

    /// Without the statements inside it, which follow it in the list.
    fn statement(&self, statement: &Statement) -> u64 {
        let content = match statement {
            Statement::Call { function, arguments, result } => {
                hash((self.functions[function.index()], arguments, result))
            }
            Statement::Block(_) => 0,
            Statement::Emit(range) => hash(range.first_and_last()),
            Statement::Store { pointer, value } => hash((pointer, value)),
            Statement::If { condition, .. } => hash(condition),
            Statement::Loop { break_if, .. } => hash(break_if),
            Statement::Switch { selector, cases } => {
                hash((selector, cases.iter().map(|case| (case.value, case.fall_through)).collect::<Vec<_>>()))
            }
            _ => serialized(statement),
        };
        let lengths: Vec<usize> = ir::blocks(statement).iter().map(|block| block.len()).collect();
        hash((discriminant(statement), content, lengths))
    }
}

fn each<T>(arena: &Arena<T>, key: impl Fn(&T) -> u64) -> Vec<u64> {
    arena.iter().map(|(_, item)| key(item)).collect()
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// For the parts of naga's representation that lack `Hash`.
fn serialized(value: &impl Serialize) -> u64 {
    hash(serde_json::to_vec(value).expect("expressions and statements hold no maps"))
}
