//! Repairs to the calls in naga 31's module.
//!
//! Its validator wants every function before its callers, where GLSL's prototypes allow any order. And it passes
//! `out` arguments by address, where GLSL copies them in and out.

use std::collections::HashMap;

use naga::{Arena, Block, Expression, Function, Handle, Module, Span, Statement, Type};

use crate::shader::{ir, repair};

/// A function that cannot be called, and why.
pub type Fault = (Span, &'static str);

pub fn repair(module: &mut Module) -> Result<(), Fault> {
    let old = module.functions.take();
    let results =
        old.iter().filter_map(|(handle, function)| Some((handle, function.result.as_ref()?.ty))).collect();
    let mut repairer = Repairer { old, new: Arena::new(), moved: HashMap::new(), results };
    for entry in &mut module.entry_points {
        repairer.function(&mut entry.function)?;
    }
    // Functions that nothing calls are kept, so that their mistakes are still reported.
    let defined = repairer.old.iter().filter(|(_, function)| !function.body.is_empty());
    for handle in defined.map(|(handle, _)| handle).collect::<Vec<_>>() {
        repairer.place(handle)?;
    }
    module.functions = repairer.new;
    repair::pass_by_copy(module, |_| true);
    Ok(())
}

struct Repairer {
    old: Arena<Function>,
    new: Arena<Function>,
    /// `None` while a function waits for those that it calls.
    moved: HashMap<Handle<Function>, Option<Handle<Function>>>,
    results: HashMap<Handle<Function>, Handle<Type>>,
}

impl Repairer {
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
        // naga 31 drops a call that comes after a `return`, but keeps its result, and then objects to that.
        // So only the calls that remain get theirs back.
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::CallResult(callee) = *expression {
                *expression = Expression::ZeroValue(self.results[&callee]);
            }
        }
        self.block(&mut function.body, &mut function.expressions)
    }

    fn block(&mut self, block: &mut Block, expressions: &mut Arena<Expression>) -> Result<(), Fault> {
        for statement in block.iter_mut() {
            if let Statement::Call { function, result, .. } = statement {
                *function = self.place(*function)?;
                if let Some(result) = *result {
                    expressions[result] = Expression::CallResult(*function);
                }
            }
            ir::blocks_mut(statement).into_iter().try_for_each(|inner| self.block(inner, expressions))?;
        }
        Ok(())
    }
}
