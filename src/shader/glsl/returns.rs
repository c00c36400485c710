//! Desktop GLSL converts what a function returns, as it does what is assigned. naga does so only for the latter.

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Block, Expression, Function, Handle, Module, Range, Scalar, ScalarKind, Statement};

use crate::shader::ir;

pub fn convert(module: &mut Module) {
    for handle in module.functions.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        let Some((wanted, values)) = misfits(module, &module.functions[handle]) else { continue };
        let function = &mut module.functions[handle];
        let mut body = std::mem::take(&mut function.body);
        convert_in(&mut body, function, wanted, &values);
        function.body = body;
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

fn convert_in(block: &mut Block, function: &mut Function, wanted: Scalar, values: &[Handle<Expression>]) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        if let Statement::Return { value: Some(value) } = &mut statement
            && values.contains(value)
        {
            let converted = Expression::As { expr: *value, target: wanted };
            *value = function.expressions.append(converted, span);
            block.push(Statement::Emit(Range::new_from_bounds(*value, *value)), span);
        }
        for inner in ir::blocks_mut(&mut statement) {
            convert_in(inner, function, wanted, values);
        }
        block.push(statement, span);
    }
}
