//! Desktop GLSL converts what a function returns, as it does what is assigned. naga 31 does so only for the latter.

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Expression, Function, Handle, Module, Scalar, ScalarKind, Statement};

use crate::shader::ir;

pub fn convert(module: &mut Module) {
    for handle in module.functions.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        let Some((wanted, values)) = misfits(module, &module.functions[handle]) else { continue };
        let Function { body, expressions, .. } = &mut module.functions[handle];
        ir::replace(body, &mut |mut statement, span, block| {
            if let Statement::Return { value: Some(value) } = &mut statement
                && values.contains(value)
            {
                *value = expressions.append(Expression::As { expr: *value, target: wanted }, span);
                block.push(ir::emit(*value), span);
            }
            block.push(statement, span);
        });
    }
}

/// The function's kind of number, and the returned integers that are to become that.
fn misfits(module: &Module, function: &Function) -> Option<(Scalar, Vec<Handle<Expression>>)> {
    let wanted = module.types[function.result.as_ref()?.ty].inner.scalar()?;
    let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
    let mut typifier = Typifier::new();
    let misfit = |(statement, _): (&Statement, _)| {
        let Statement::Return { value: Some(value) } = *statement else { return None };
        typifier.grow(value, &function.expressions, &context).ok()?;
        match (typifier.get(value, &module.types).scalar_kind()?, wanted.kind) {
            (ScalarKind::Sint, ScalarKind::Uint | ScalarKind::Float)
            | (ScalarKind::Uint, ScalarKind::Float) => Some(value),
            _ => None,
        }
    };
    let values: Vec<_> = ir::statements(&function.body).into_iter().filter_map(misfit).collect();
    (!values.is_empty()).then_some((wanted, values))
}
