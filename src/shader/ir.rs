//! Walks over, and small additions to, naga's representation.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Span,
    Statement, Type,
};

/// Each function after those that it calls, and the entry points last.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let helpers = module.functions.iter().map(|(_, function)| function);
    helpers.chain(module.entry_points.iter().map(|entry| &entry.function))
}

pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function))
}

/// [`functions`] of a module with one entry point, each with what the validator found.
pub fn with_info<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = (&'a Function, &'a FunctionInfo)> {
    functions(module)
        .zip(module.functions.iter().map(|(handle, _)| &info[handle]).chain([info.get_entry_point(0)]))
}

pub fn global(name: &str, space: AddressSpace, ty: Handle<Type>) -> GlobalVariable {
    let name = Some(name.to_owned());
    GlobalVariable { name, space, binding: None, ty, init: None, memory_decorations: Default::default() }
}

/// The variable or argument that a pointer leads into.
pub fn root(function: &Function, pointer: Handle<Expression>) -> Handle<Expression> {
    match function.expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => root(function, base),
        _ => pointer,
    }
}

/// The local variable that a pointer leads to the whole of.
pub fn local(function: &Function, pointer: Handle<Expression>) -> Option<Handle<LocalVariable>> {
    match function.expressions[pointer] {
        Expression::LocalVariable(local) => Some(local),
        _ => None,
    }
}

/// The expression that a statement gives its value.
pub fn result(statement: &Statement) -> Option<Handle<Expression>> {
    use Statement::*;
    match *statement {
        Call { result, .. } | Atomic { result, .. } => result,
        WorkGroupUniformLoad { result, .. }
        | SubgroupBallot { result, .. }
        | SubgroupBallotFindBit { result, .. }
        | SubgroupGather { result, .. }
        | SubgroupCollectiveOperation { result, .. } => Some(result),
        _ => None,
    }
}

/// A statement, and all that it holds at any depth.
pub fn with_inner(statement: &Statement) -> impl Iterator<Item = &Statement> {
    blocks(statement).into_iter().flat_map(statements).map(|(inner, _)| inner).chain([statement])
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Takes out every statement at any depth, for `write` to push what is to stand in its place.
pub fn replace(block: &mut Block, write: &mut impl FnMut(Statement, Span, &mut Block)) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        blocks_mut(&mut statement).into_iter().for_each(|inner| replace(inner, write));
        write(statement, span, block);
    }
}

pub fn emit(value: Handle<Expression>) -> Statement {
    Statement::Emit(naga::Range::new_from_bounds(value, value))
}

/// Every statement at any depth, in the order written.
pub fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    fn collect<'a>(block: &'a Block, all: &mut Vec<(&'a Statement, Span)>) {
        for (statement, span) in block.span_iter() {
            all.push((statement, *span));
            blocks(statement).into_iter().for_each(|inner| collect(inner, all));
        }
    }
    let mut all = Vec::new();
    collect(block, &mut all);
    all
}
