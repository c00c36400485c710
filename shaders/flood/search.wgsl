// One round of conjugate gradients. The V-cycle's correction points the right way, but it may be too long or too
// short, and taken as it is, its errors throw up spray. So it is first turned to undo nothing of the round before,
// and then followed just as far as does the most good.

#include "grid.wgsl"
#include "system.wgsl"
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

@group(0) @binding(1) var<uniform> u: Round;
@group(0) @binding(2) var<storage> awake: array<u32>;
@group(0) @binding(3) var<storage> equations: array<Equation>;
@group(0) @binding(4) var<storage> correction: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> residual: array<vec2f>;
@group(0) @binding(6) var<storage, read_write> solution: array<vec2f>;
@group(0) @binding(7) var<storage, read_write> directions: array<Direction>;
// For each tile and each of the two systems, the dot products of the correction with the residual, with its own
// effect, and with the last direction's effect.
@group(0) @binding(8) var<storage, read_write> products: array<mat2x3f>;
@group(0) @binding(9) var<storage, read_write> search: Search;

fn is_liquid(index: i32) -> bool {
    return equations[index].leak > 0.0;
}

fn proposal(cell: vec2i) -> Direction {
    let own = equations[cell_index(cell)];
    let east = cell_index(cell + EAST);
    let north = cell_index(cell + NORTH);
    let change = correction[cell_index(cell)];
    let effect = own.leak * change
        + own.west * (change - correction[cell_index(cell - EAST)])
        + own.south * (change - correction[cell_index(cell - NORTH)])
        + equations[east].west * (change - correction[east])
        + equations[north].south * (change - correction[north]);
    return Direction(change, effect);
}

fn last_direction(index: i32) -> Direction {
    if u.iteration == 0u {
        return Direction();
    }
    return directions[index];
}

@compute @workgroup_size(TILE, TILE_THREADS_Y)
fn weigh_correction(
    @builtin(workgroup_id) tile: vec3u,
    @builtin(local_invocation_id) thread: vec3u,
    @builtin(local_invocation_index) thread_index: u32,
) {
    if awake[tile_index(vec2i(tile.xy))] == 0u {
        return;
    }
    var own = mat2x3f();
    for (var row = 0; row < TILE; row += TILE_THREADS_Y) {
        let cell = cell_of_thread(tile, thread, row);
        let index = cell_index(cell);
        if is_liquid(index) {
            let proposed = proposal(cell);
            let others = transpose(mat3x2f(residual[index], proposed.effect, last_direction(index).effect));
            own += mat2x3f(proposed.change.x * others[0], proposed.change.y * others[1]);
        }
    }
    let sum = workgroup_sum(thread_index, own);
    if thread_index == 0u {
        products[tile_index(vec2i(tile.xy))] = sum;
    }
}

fn ratio(above: vec2f, below: vec2f) -> vec2f {
    return select(vec2f(0.0), finite_or(above / below, vec2f(0.0)), below > vec2f(1e-20));
}

// A tile's last products before it fell asleep were zero.
@compute @workgroup_size(SUM_THREADS)
fn choose_stride(@builtin(local_invocation_index) thread: u32) {
    var own = mat2x3f();
    for (var tile = thread; tile < arrayLength(&products); tile += SUM_THREADS) {
        own += products[tile];
    }
    let sums = transpose(workgroup_sum(thread, own));
    if thread == 0u {
        let turn = ratio(-sums[2], search.stiffness);
        let stiffness = sums[1] + turn * sums[2];
        search = Search(turn, ratio(sums[0], stiffness), stiffness);
    }
}

@compute @workgroup_size(TILE, TILE_THREADS_Y)
fn take_stride(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if awake[tile_index(vec2i(tile.xy))] == 0u {
        return;
    }
    for (var row = 0; row < TILE; row += TILE_THREADS_Y) {
        let cell = cell_of_thread(tile, thread, row);
        let index = cell_index(cell);
        if is_liquid(index) {
            let proposed = proposal(cell);
            let last = last_direction(index);
            let change = proposed.change + search.turn * last.change;
            let effect = proposed.effect + search.turn * last.effect;
            directions[index] = Direction(change, effect);
            solution[index] = finite_or(solution[index] + search.stride * change, vec2f(0.0));
            residual[index] -= search.stride * effect;
        }
    }
}
