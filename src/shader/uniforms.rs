//! Gathers an entry point's uniforms into one buffer.
//!
//! Each include brings uniforms of its own, and adapters bind only about a dozen. llvmpipe in Mesa 22.3 crashes
//! on a branch that depends on the fourth. It also compiles a shader anew for each draw, and leaks the copy, if
//! a buffer's first word lets it drop much of the code; so the buffer starts with padding.

use naga::compact::{KeepUnused, compact};
use naga::{
    Arena, AtomicFunction, Block, Expression, Function, GlobalVariable, Handle, Module, Range, SampleLevel,
    Scalar, Span, Statement, StructMember, Type, TypeInner,
};

use super::{Binding, Field, Resource, ir};

type Value = Handle<Expression>;
type Global = Handle<GlobalVariable>;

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
        let word = Type { name: None, inner: TypeInner::Scalar(Scalar::U32) };
        let ty = module.types.insert(word, Span::UNDEFINED);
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
        body.extend(member.map(|_| (Statement::Emit(Range::new_from_bounds(value, value)), span)));
        moved.push(value);
    }
    function.expressions = expressions;
    for (_, local) in function.local_variables.iter_mut() {
        local.init = local.init.map(|init| moved[init.index()]);
    }
    function.named_expressions =
        function.named_expressions.drain(..).map(|(value, name)| (moved[value.index()], name)).collect();
    move_within(&mut function.body, &moved);
    body.append(&mut function.body);
    function.body = body;
}

fn move_within(block: &mut Block, moved: &[Value]) {
    for statement in block.iter_mut() {
        if let Statement::Emit(range) = statement
            && let Some((first, last)) = range.first_and_last()
        {
            *range = Range::new_from_bounds(moved[first.index()], moved[last.index()]);
        }
        values(statement).into_iter().for_each(|value| *value = moved[value.index()]);
        ir::blocks_mut(statement).into_iter().for_each(|inner| move_within(inner, moved));
    }
}

/// Why some variants cannot occur.
const REFUSED: &str = "validation grants no ray tracing, cooperative matrices or printing";

fn operands(expression: &mut Expression) -> Vec<&mut Value> {
    use Expression::*;
    match expression {
        AccessIndex { base: one, .. }
        | Splat { value: one, .. }
        | Swizzle { vector: one, .. }
        | Load { pointer: one }
        | Unary { expr: one, .. }
        | Derivative { expr: one, .. }
        | Relational { argument: one, .. }
        | As { expr: one, .. }
        | Bitcast { expr: one, .. }
        | ArrayLength(one) => vec![one],
        Access { base: left, index: right } | Binary { left, right, .. } => vec![left, right],
        Select { condition, accept, reject } => vec![condition, accept, reject],
        Compose { components, .. } => components.iter_mut().collect(),
        Math { arg, arg1, arg2, arg3, .. } => with([arg], [arg1, arg2, arg3]),
        ImageLoad { image, coordinate, array_index, sample, level } => {
            with([image, coordinate], [array_index, sample, level])
        }
        ImageQuery { image, query: naga::ImageQuery::Size { level } } => with([image], [level]),
        ImageQuery { image, .. } => vec![image],
        ImageSample { image, sampler, coordinate, array_index, offset, level, depth_ref, .. } => {
            let mut all = with([image, sampler, coordinate], [array_index, offset, depth_ref]);
            match level {
                SampleLevel::Exact(one) | SampleLevel::Bias(one) => all.push(one),
                SampleLevel::Gradient { x, y } => all.extend([x, y]),
                SampleLevel::Auto | SampleLevel::Zero => {}
            }
            all
        }
        Literal(_)
        | Constant(_)
        | Override(_)
        | ZeroValue(_)
        | FunctionArgument(_)
        | GlobalVariable(_)
        | LocalVariable(_)
        | CallResult(_)
        | AtomicResult { .. }
        | WorkGroupUniformLoadResult { .. }
        | SubgroupBallotResult
        | SubgroupOperationResult { .. } => Vec::new(),
        RayQueryVertexPositions { .. }
        | RayQueryProceedResult
        | RayQueryGetIntersection { .. }
        | HitObjectQuery { .. }
        | CooperativeLoad { .. }
        | CooperativeMultiplyAdd { .. } => unreachable!("{REFUSED}"),
    }
}

/// The expressions that a statement names itself.
fn values(statement: &mut Statement) -> Vec<&mut Value> {
    use Statement::*;
    match statement {
        If { condition: one, .. } | Switch { selector: one, .. } => vec![one],
        Loop { break_if: maybe, .. } | Return { value: maybe } => with([], [maybe]),
        Store { pointer, value } | WorkGroupUniformLoad { pointer, result: value } => vec![pointer, value],
        ImageStore { image, coordinate, array_index, value }
        | ImageAtomic { image, coordinate, array_index, value, fun: _ } => {
            with([image, coordinate, value], [array_index])
        }
        Atomic { pointer, fun: AtomicFunction::Exchange { compare }, value, result } => {
            with([pointer, value], [compare, result])
        }
        Atomic { pointer, value, result, .. } => with([pointer, value], [result]),
        Call { arguments, result, .. } => arguments.iter_mut().chain(result).collect(),
        SubgroupBallot { result, predicate } => with([result], [predicate]),
        SubgroupCollectiveOperation { argument, result, .. }
        | SubgroupBallotFindBit { argument, result, .. } => vec![argument, result],
        SubgroupGather { mode, argument, result } => {
            use naga::GatherMode::*;
            match mode {
                Broadcast(lane) | Shuffle(lane) | ShuffleDown(lane) | ShuffleUp(lane) | ShuffleXor(lane)
                | QuadBroadcast(lane) => vec![lane, argument, result],
                BroadcastFirst | QuadSwap(_) => vec![argument, result],
            }
        }
        Emit(_) | Block(_) | Break | Continue | Kill | ControlBarrier(_) | MemoryBarrier(_) => Vec::new(),
        RayQuery { .. }
        | RayPipelineFunction(_)
        | HitObject { .. }
        | CooperativeStore { .. }
        | DebugPrintf { .. } => {
            unreachable!("{REFUSED}")
        }
    }
}

fn with<'a, const N: usize, const M: usize>(
    required: [&'a mut Value; N],
    optional: [&'a mut Option<Value>; M],
) -> Vec<&'a mut Value> {
    required.into_iter().chain(optional.into_iter().flatten()).collect()
}
