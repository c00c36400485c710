//! naga wants every function before its callers, and GLSL's prototypes allow any order.

use std::collections::HashMap;

use naga::{Arena, Block, Expression, Function, Handle, Module, Span, Statement};

/// A function that cannot be put in order, and why.
pub type Fault = (Span, &'static str);

pub fn put_callees_first(module: &mut Module) -> Result<(), Fault> {
    let mut sorter = Sorter { old: module.functions.take(), new: Arena::new(), moved: HashMap::new() };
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
        self.redirect_block(&mut function.body)?;
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::CallResult(callee) = expression {
                *callee = self.place(*callee)?;
            }
        }
        Ok(())
    }

    fn redirect_block(&mut self, block: &mut Block) -> Result<(), Fault> {
        for statement in block.iter_mut() {
            match statement {
                Statement::Call { function, .. } => *function = self.place(*function)?,
                Statement::Block(inner) => self.redirect_block(inner)?,
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.redirect_block(first)?;
                    self.redirect_block(second)?;
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().try_for_each(|case| self.redirect_block(&mut case.body))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
