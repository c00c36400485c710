//! Rewrites valid code that naga mishandles. Drivers optimise each change away.

use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Span,
    Statement, Type, TypeInner,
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
    let pointees = module
        .functions
        .iter()
        .map(|(_, function)| function.arguments.iter().map(pointee).collect())
        .collect();
    let mut copier = Copier { pointees, is_chosen, globals: module.global_variables.take() };
    for function in ir::functions_mut(module) {
        let mut body = std::mem::take(&mut function.body);
        copier.block(&mut body, function);
        function.body = body;
    }
    module.global_variables = copier.globals;
}

type Pointee = (Handle<Type>, AddressSpace);

struct Copier {
    /// By function and argument.
    pointees: Vec<Vec<Option<Pointee>>>,
    is_chosen: fn(&Expression) -> bool,
    globals: Arena<GlobalVariable>,
}

impl Copier {
    fn block(&mut self, block: &mut Block, caller: &mut Function) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut afterward = Block::new();
            if let Statement::Call { function, arguments, .. } = &mut statement {
                for (argument, pointee) in arguments.iter_mut().zip(self.pointees[function.index()].clone()) {
                    if let Some(pointee) =
                        pointee.filter(|_| (self.is_chosen)(&caller.expressions[*argument]))
                    {
                        let passed = self.variable(pointee, caller, span);
                        copy(*argument, passed, block, caller, span);
                        copy(passed, *argument, &mut afterward, caller, span);
                        *argument = passed;
                    }
                }
            }
            ir::blocks_mut(&mut statement).into_iter().for_each(|inner| self.block(inner, caller));
            block.push(statement, span);
            block.append(&mut afterward);
        }
    }

    fn variable(&mut self, (ty, space): Pointee, caller: &mut Function, span: Span) -> Handle<Expression> {
        let pointer = if space == AddressSpace::Function {
            Expression::LocalVariable(
                caller.local_variables.append(LocalVariable { name: None, ty, init: None }, span),
            )
        } else {
            Expression::GlobalVariable(self.globals.append(ir::global("passed", space, ty), span))
        };
        caller.expressions.append(pointer, span)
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
