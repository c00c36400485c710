// One round of conjugate gradients, on a grid of any shape. A multigrid's correction points the right way, but it may
// be too long or too short, and taken as it is, its errors throw up spray. So it is first turned to undo nothing of
// the round before, and then followed just as far as does the most good.
//
// A round sums `products_at` into `products`, runs `choose_stride`, and then calls `turn_at` and `stride_at`, in one
// pass or two.
//
// Two systems with the same left-hand side are solved as the halves of a `vec2f`, at about the price of one:
//
//     x   pressure, scaled so that its drop across a face is the change of velocity there
//     y   crowding, whose drop across a face is how many cells the particles there should shift

#include "particles.wgsl"
#include "sum.wgsl"

struct Round {
    iteration: u32,
}

struct Direction {
    change: vec2f,
    // The left-hand side of the equations for that change.
    effect: vec2f,
}

struct Search {
    // How much of the last direction goes into the new one.
    turn: vec2f,
    stride: vec2f,
    // The dot product of the direction's change and its effect.
    stiffness: vec2f,
}

@group(2) @binding(0) var<uniform> this_round: Round;
@group(2) @binding(1) var<storage, read_write> residual: array<vec2f>;
@group(2) @binding(2) var<storage, read_write> solution: array<vec2f>;
@group(2) @binding(3) var<storage, read_write> directions: array<Direction>;
// One sum for each workgroup.
@group(2) @binding(4) var<storage, read_write> products: array<mat2x3f>;
@group(2) @binding(5) var<storage, read_write> search: Search;

fn last_direction(index: u32) -> Direction {
    if this_round.iteration == 0u {
        return Direction();
    }
    return directions[index];
}

/// For each system, a cell's proposed change times its residual, its own effect, and the last direction's effect.
fn products_at(index: u32, proposed: Direction) -> mat2x3f {
    let others = transpose(mat3x2f(residual[index], proposed.effect, last_direction(index).effect));
    return mat2x3f(proposed.change.x * others[0], proposed.change.y * others[1]);
}

fn ratio(above: vec2f, below: vec2f) -> vec2f {
    let is_known = below > vec2f(1e-20);
    return finite_or(select(vec2f(0.0), above / below, is_known), vec2f(0.0));
}

@compute @workgroup_size(SUM_THREADS)
fn choose_stride(@builtin(local_invocation_index) thread: u32) {
    var own = mat2x3f();
    for (var workgroup = thread; workgroup < arrayLength(&products); workgroup += SUM_THREADS) {
        own += products[workgroup];
    }
    let sums = transpose(workgroup_sum(thread, own));
    if thread == 0u {
        let turn = ratio(-sums[2], search.stiffness);
        let stiffness = sums[1] + turn * sums[2];
        search = Search(turn, ratio(sums[0], stiffness), stiffness);
    }
}

fn turn_at(index: u32, proposed: Direction) -> Direction {
    let last = last_direction(index);
    let change = proposed.change + search.turn * last.change;
    let effect = proposed.effect + search.turn * last.effect;
    directions[index] = Direction(change, effect);
    return Direction(change, effect);
}

fn stride_at(index: u32, direction: Direction) {
    solution[index] = finite_or(solution[index] + search.stride * direction.change, vec2f(0.0));
    residual[index] -= search.stride * direction.effect;
}
