// The smoothing half of the multigrid. Relaxing a cell gives it the value that satisfies its equation while its
// neighbours keep theirs. That removes only the error that is a few cells wide; the rest is left to coarsen.wgsl.
//
// The way down relaxes red and then black, and the way up black and then red. That makes the cycle symmetric, as
// conjugate gradients need.

#include "stencil.wgsl"

struct Relaxing {
    level: u32,
    turn: u32,
}
@group(0) @binding(0) var<uniform> u: Relaxing;
@group(0) @binding(1) var<storage> residual: array<vec2f>;
@group(0) @binding(2) var<storage> coarse_correction: array<vec2f>;

fn balanced(index: u32, pushed_in: vec2f) -> vec2f {
    return select(vec2f(0.0), (residual[index] + pushed_in) / equations[index].diagonal, is_liquid(index));
}

fn balanced_alone(indices: vec3u) -> mat3x2f {
    return mat3x2f(balanced(indices.x, vec2f()), balanced(indices.y, vec2f()), balanced(indices.z, vec2f()));
}

/// Both colours in one pass: starting from zero, a black cell can work out its red neighbours for itself.
@compute @workgroup_size(CELL_THREADS)
fn first_guess(thread: Thread) {
    let share = share_on(u.level, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        let cell = cell_on(u.level, index);
        var pushed_in = vec2f(0.0);
        if is_liquid(index) && !is_red(cell) {
            let beside = neighbours_on(u.level, cell);
            pushed_in = balanced_alone(beside.back) * equations[index].back
                + balanced_alone(beside.onward) * onward_conductances(beside);
        }
        correction[index] = balanced(index, pushed_in);
    }
}

fn coarse_at(cell: vec3i) -> vec2f {
    return coarse_correction[index_on(u.level + 1, cell >> vec3u(1))];
}

/// What the coarser level's answer pushes into a cell. Three neighbours lie in the same coarse cell, and three do not.
fn coarse_inflow(index: u32, cell: vec3i, beside: Neighbours) -> vec2f {
    let away = 2 * (cell & vec3i(1)) - 1;
    let back = equations[index].back;
    let onward = onward_conductances(beside);
    let others = mat3x2f(
        coarse_at(cell + away * along(0)), coarse_at(cell + away * along(1)), coarse_at(cell + away * along(2)),
    );
    let is_last = away > vec3i(0);
    return others * select(back, onward, is_last) + coarse_at(cell) * total(select(onward, back, is_last));
}

/// The red cells need not take the coarse answer themselves, since they are worked out afresh next.
@compute @workgroup_size(CELL_THREADS)
fn relax_black_with_coarse(thread: Thread) {
    let share = share_on(u.level, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        let cell = cell_on(u.level, index);
        if is_liquid(index) && !is_red(cell) {
            let beside = neighbours_on(u.level, cell);
            correction[index] = balanced(index, inflow(index, beside) + coarse_inflow(index, cell, beside));
        }
    }
}

/// Red on even turns, and black on odd ones.
@compute @workgroup_size(CELL_THREADS)
fn relax(thread: Thread) {
    let share = share_on(u.level, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        let cell = cell_on(u.level, index);
        if is_liquid(index) && is_red(cell) == (u.turn % 2 == 0) {
            correction[index] = balanced(index, inflow(index, neighbours_on(u.level, cell)));
        }
    }
}
