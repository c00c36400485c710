//! Repairs to the calls in naga's module.
//!
//! Its validator wants every function before its callers, where GLSL's prototypes allow any order. And it passes
//! `out` arguments by address, where GLSL copies them in and out: its SPIR-V writer panics at the address of a
//! member or an element.

use std::collections::HashMap;

use naga::{
    Arena, Block, Expression, Function, Handle, LocalVariable, Module, Span, Statement, Type, TypeInner,
    UniqueArena,
};

use crate::shader::ir;

/// A function that cannot be called, and why.
pub type Fault = (Span, &'static str);

pub fn repair(module: &mut Module) -> Result<(), Fault> {
    let old = module.functions.take();
    let results =
        old.iter().filter_map(|(handle, function)| Some((handle, function.result.as_ref()?.ty))).collect();
    let mut repairer =
        Repairer { old, new: Arena::new(), moved: HashMap::new(), results, types: &module.types };
    for entry in &mut module.entry_points {
        repairer.function(&mut entry.function)?;
    }
    // Functions that nothing calls are kept, so that their mistakes are still reported.
    let defined = repairer.old.iter().filter(|(_, function)| !function.body.is_empty());
    for handle in defined.map(|(handle, _)| handle).collect::<Vec<_>>() {
        repairer.place(handle)?;
    }
    module.functions = repairer.new;
    Ok(())
}

struct Repairer<'a> {
    old: Arena<Function>,
    new: Arena<Function>,
    /// `None` while a function waits for those that it calls.
    moved: HashMap<Handle<Function>, Option<Handle<Function>>>,
    results: HashMap<Handle<Function>, Handle<Type>>,
    types: &'a UniqueArena<Type>,
}

impl Repairer<'_> {
    /// Moves a function to the new arena, after all that it calls.
    fn place(&mut self, handle: Handle<Function>) -> Result<Handle<Function>, Fault> {
        let span = self.old.get_span(handle);
        if let Some(moved) = self.moved.get(&handle) {
            return moved.ok_or((span, "this function comes to call itself, which GLSL does not allow"));
        }
        let mut function = std::mem::take(&mut self.old[handle]);
        if function.body.is_empty() {
            return Err((span, "this function is called, but never defined"));
        }
        self.moved.insert(handle, None);
        self.function(&mut function)?;
        let placed = self.new.append(function, span);
        self.moved.insert(handle, Some(placed));
        Ok(placed)
    }

    fn function(&mut self, function: &mut Function) -> Result<(), Fault> {
        // naga drops a call that comes after a `return`, but keeps its result, and then objects to that.
        // So only the calls that remain get theirs back.
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::CallResult(callee) = *expression {
                *expression = Expression::ZeroValue(self.results[&callee]);
            }
        }
        let mut body = std::mem::take(&mut function.body);
        self.block(&mut body, function)?;
        function.body = body;
        Ok(())
    }

    fn block(&mut self, block: &mut Block, caller: &mut Function) -> Result<(), Fault> {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut afterward = Block::new();
            if let Statement::Call { function, arguments, result } = &mut statement {
                *function = self.place(*function)?;
                result
                    .iter()
                    .for_each(|&result| caller.expressions[result] = Expression::CallResult(*function));
                for (argument, parameter) in arguments.iter_mut().zip(&self.new[*function].arguments) {
                    let TypeInner::Pointer { base: ty, .. } = self.types[parameter.ty].inner else {
                        continue;
                    };
                    let local =
                        caller.local_variables.append(LocalVariable { name: None, ty, init: None }, span);
                    let passed = caller.expressions.append(Expression::LocalVariable(local), span);
                    copy(*argument, passed, block, caller, span);
                    copy(passed, *argument, &mut afterward, caller, span);
                    *argument = passed;
                }
            }
            for inner in ir::blocks_mut(&mut statement) {
                self.block(inner, caller)?;
            }
            block.push(statement, span);
            block.append(&mut afterward);
        }
        Ok(())
    }
}

fn copy(
    from: Handle<Expression>,
    to: Handle<Expression>,
    block: &mut Block,
    function: &mut Function,
    span: Span,
) {
    let value = function.expressions.append(Expression::Load { pointer: from }, span);
    block.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), span);
    block.push(Statement::Store { pointer: to, value }, span);
}
