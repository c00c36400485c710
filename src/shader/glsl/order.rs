//! naga wants every function before its callers, and GLSL's prototypes allow any order.

use std::collections::HashMap;

use naga::{Arena, Block, Expression, Function, Handle, Module, Span, Statement, Type};

/// A function that cannot be put in order, and why.
pub type Fault = (Span, &'static str);

pub fn put_callees_first(module: &mut Module) -> Result<(), Fault> {
    let old = module.functions.take();
    let results =
        old.iter().filter_map(|(handle, function)| Some((handle, function.result.as_ref()?.ty))).collect();
    let mut sorter = Sorter { old, new: Arena::new(), results, moved: HashMap::new() };
    for entry in &mut module.entry_points {
        sorter.redirect(&mut entry.function)?;
    }
    // Functions that nothing calls are kept, so that their mistakes are still reported.
    let defined = sorter.old.iter().filter(|(_, function)| !function.body.is_empty());
    for handle in defined.map(|(handle, _)| handle).collect::<Vec<_>>() {
        sorter.place(handle)?;
    }
    module.functions = sorter.new;
    Ok(())
}

struct Sorter {
    old: Arena<Function>,
    new: Arena<Function>,
    results: HashMap<Handle<Function>, Handle<Type>>,
    /// `None` while a function waits for those that it calls.
    moved: HashMap<Handle<Function>, Option<Handle<Function>>>,
}

impl Sorter {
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
        self.redirect(&mut function)?;
        let placed = self.new.append(function, span);
        self.moved.insert(handle, Some(placed));
        Ok(placed)
    }

    fn redirect(&mut self, function: &mut Function) -> Result<(), Fault> {
        // naga drops a call that comes after a `return`, but keeps its result, and then objects to that.
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::CallResult(callee) = *expression {
                *expression = Expression::ZeroValue(self.results[&callee]);
            }
        }
        self.redirect_block(&mut function.body, &mut function.expressions)
    }

    fn redirect_block(
        &mut self,
        block: &mut Block,
        expressions: &mut Arena<Expression>,
    ) -> Result<(), Fault> {
        for statement in block.iter_mut() {
            match statement {
                Statement::Call { function, result, .. } => {
                    *function = self.place(*function)?;
                    result.iter().for_each(|&result| expressions[result] = Expression::CallResult(*function));
                }
                Statement::Block(inner) => self.redirect_block(inner, expressions)?,
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.redirect_block(first, expressions)?;
                    self.redirect_block(second, expressions)?;
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().try_for_each(|case| self.redirect_block(&mut case.body, expressions))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
