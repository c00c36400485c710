//! Gathers an entry point's uniforms into one buffer.
//!
//! Each include brings uniforms of its own, and adapters bind only about a dozen. llvmpipe in Mesa 22.3 crashes
//! on a branch that depends on the fourth. It also compiles a shader anew for each draw, and leaks the copy, if
//! a buffer's first word lets it drop much of the code; so the buffer starts with padding.

use naga::compact::{KeepUnused, compact};
use naga::{
    Arena, Block, Expression, Function, Module, Range, Scalar, Span, Statement, StructMember, Type, TypeInner,
};

use super::rewrite::{Global, Value, add_type, operands, values};
use super::{Binding, Field, Resource, ir};

/// The alignment of anything within a uniform.
const ALIGNMENT: usize = 16;

/// The unused bytes at the start of the buffer.
pub const PADDING: usize = ALIGNMENT;

/// The first uniform becomes a struct of them all, in the module and in its bindings alike.
pub fn merge(module: &mut Module, bound: Vec<(Global, Binding)>) -> Vec<Binding> {
    let (mut globals, mut members, mut all_fields, mut total) = (Vec::new(), Vec::new(), Vec::new(), PADDING);
    let mut bindings = Vec::new();
    for (global, binding) in bound {
        if let Resource::Uniform { fields, size } = &binding.resource {
            all_fields
                .extend(fields.iter().map(|field| Field { offset: total + field.offset, ..field.clone() }));
            let ty = module.global_variables[global].ty;
            members.push(StructMember {
                name: Some(binding.name.clone()),
                ty,
                binding: None,
                offset: total as u32,
            });
            total += size.next_multiple_of(ALIGNMENT);
            globals.push(global);
            if globals.len() > 1 {
                continue;
            }
        }
        bindings.push(binding);
    }
    if let [first, ..] = globals[..]
        && let Some(binding) =
            bindings.iter_mut().find(|binding| matches!(binding.resource, Resource::Uniform { .. }))
    {
        binding.resource = Resource::Uniform { fields: all_fields, size: total };
        let ty = add_type(module, TypeInner::Scalar(Scalar::U32));
        members.insert(0, StructMember { name: Some("padding".into()), ty, binding: None, offset: 0 });
        let merged =
            Type { name: Some("Uniforms".into()), inner: TypeInner::Struct { members, span: total as u32 } };
        module.global_variables[first].ty = module.types.insert(merged, Span::UNDEFINED);
        ir::functions_mut(module).for_each(|function| redirect(function, &globals));
        compact(module, KeepUnused::No);
    }
    bindings
}

/// Turns each mention of a uniform into a member of the first. An expression may refer only to earlier ones, so the
/// merged variable goes in at the start and all others move up.
fn redirect(function: &mut Function, uniforms: &[Global]) {
    let mut expressions = Arena::new();
    let base = expressions.append(Expression::GlobalVariable(uniforms[0]), Span::UNDEFINED);
    let (mut moved, mut body) = (Vec::<Value>::new(), Block::new());
    for (_, mut expression, span) in function.expressions.drain() {
        operands(&mut expression).into_iter().for_each(|operand| *operand = moved[operand.index()]);
        let member = match expression {
            Expression::GlobalVariable(global) => uniforms.iter().position(|uniform| *uniform == global),
            _ => None,
        };
        let access = member.map(|index| Expression::AccessIndex { base, index: 1 + index as u32 });
        let value = expressions.append(access.unwrap_or(expression), span);
        body.extend(member.map(|_| (ir::emit(value), span)));
        moved.push(value);
    }
    function.expressions = expressions;
    for (_, local) in function.local_variables.iter_mut() {
        local.init = local.init.map(|init| moved[init.index()]);
    }
    function.named_expressions =
        function.named_expressions.drain(..).map(|(value, name)| (moved[value.index()], name)).collect();
    ir::replace(&mut function.body, &mut |mut statement, span, block| {
        if let Statement::Emit(range) = &mut statement
            && let Some((first, last)) = range.first_and_last()
        {
            *range = Range::new_from_bounds(moved[first.index()], moved[last.index()]);
        }
        values(&mut statement).into_iter().for_each(|value| *value = moved[value.index()]);
        block.push(statement, span);
    });
    body.append(&mut function.body);
    function.body = body;
}
