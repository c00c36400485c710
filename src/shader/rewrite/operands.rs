//! The values that an expression or a statement names.

use naga::{AtomicFunction, Expression, SampleLevel, Statement};

use super::writer::Value;

/// Why some variants cannot occur.
const REFUSED: &str = "validation grants no ray tracing, cooperative matrices or printing";

/// As [`operands`], to read only.
pub fn operands_of(expression: &Expression) -> Vec<Value> {
    operands(&mut expression.clone()).into_iter().map(|operand| *operand).collect()
}

pub fn operands(expression: &mut Expression) -> Vec<&mut Value> {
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
///
/// Every kind is listed, so that one which a newer naga adds stops the build. Then see too whether it holds a block,
/// is a barrier or writes a variable, which `ir::blocks` and the loop guard must know.
pub fn values(statement: &mut Statement) -> Vec<&mut Value> {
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
