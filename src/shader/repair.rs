//! Rewrites valid code that naga mishandles. Drivers optimise each change away.

use naga::{
    AddressSpace, Arena, Block, Expression, Function, Handle, LocalVariable, Module, Span, Statement, Type,
    TypeInner,
};

use super::ir;

pub fn apply(module: &mut Module) {
    // naga 31's SPIR-V writer panics at the address of a member or an element. WGSL forbids aliasing, so a copy is
    // as good: <https://github.com/gfx-rs/wgpu/issues/4540>.
    pass_by_copy(module, |pointer| {
        matches!(pointer, Expression::Access { .. } | Expression::AccessIndex { .. })
    });
    for function in ir::functions_mut(module) {
        if let Some(ty) = function.result.as_ref().map(|result| result.ty) {
            return_after_loops(&mut function.body, ty, &mut function.expressions);
        }
    }
}

/// naga 31 ends a function with a bare `return` even after a loop that has no way out, and then objects to it.
fn return_after_loops(block: &mut Block, ty: Handle<Type>, expressions: &mut Arena<Expression>) {
    fn breaks(statement: &Statement) -> bool {
        match statement {
            Statement::Break => true,
            Statement::Loop { .. } | Statement::Switch { .. } => false,
            _ => ir::blocks(statement).into_iter().flatten().any(breaks),
        }
    }
    match &mut block[..] {
        [.., Statement::Loop { body, break_if: None, .. }, Statement::Return { value: value @ None }]
            if !body.iter().any(breaks) =>
        {
            *value = Some(expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED));
        }
        [.., last] => {
            ir::blocks_mut(last).into_iter().for_each(|inner| return_after_loops(inner, ty, expressions))
        }
        [] => {}
    }
}

/// Gives each call a variable of its own in place of the chosen pointers, copied in before and out after.
pub fn pass_by_copy(module: &mut Module, is_chosen: fn(&Expression) -> bool) {
    let pointee = |argument: &naga::FunctionArgument| match module.types[argument.ty].inner {
        TypeInner::Pointer { base, space: space @ (AddressSpace::Function | AddressSpace::Private) } => {
            Some((base, space))
        }
        _ => None,
    };
    let functions = module.functions.iter().map(|(_, function)| function);
    let pointees: Vec<Vec<_>> =
        functions.map(|callee| callee.arguments.iter().map(pointee).collect()).collect();
    let mut globals = module.global_variables.take();
    for Function { body, expressions, local_variables: locals, .. } in ir::functions_mut(module) {
        ir::replace(body, &mut |mut statement, span, block| {
            let mut afterward = Block::new();
            if let Statement::Call { function, arguments, .. } = &mut statement {
                for (argument, pointee) in arguments.iter_mut().zip(&pointees[function.index()]) {
                    let Some((ty, space)) = pointee.filter(|_| is_chosen(&expressions[*argument])) else {
                        continue;
                    };
                    let variable = if space == AddressSpace::Function {
                        Expression::LocalVariable(
                            locals.append(LocalVariable { name: None, ty, init: None }, span),
                        )
                    } else {
                        Expression::GlobalVariable(globals.append(ir::global("passed", space, ty), span))
                    };
                    let passed = expressions.append(variable, span);
                    for (from, to, block) in
                        [(*argument, passed, &mut *block), (passed, *argument, &mut afterward)]
                    {
                        let value = expressions.append(Expression::Load { pointer: from }, span);
                        block.push(ir::emit(value), span);
                        block.push(Statement::Store { pointer: to, value }, span);
                    }
                    *argument = passed;
                }
            }
            block.push(statement, span);
            block.append(&mut afterward);
        });
    }
    module.global_variables = globals;
}
