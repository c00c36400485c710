// The other half of the multigrid. Error that is too wide to relax away is handed to a level of half the size, where
// it is narrower. A thread has one cell of that `level`, and reads the eight finer cells in it.

#include "stencil.wgsl"

struct Coarsening {
    level: u32,
}
@group(0) @binding(0) var<uniform> u: Coarsening;
@group(0) @binding(1) var<storage> residual: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> coarse_equations: array<Equation>;
@group(0) @binding(3) var<storage, read_write> coarse_residual: array<vec2f>;

/// Four pipes side by side, each twice as long. Where all eight cells are liquid, the way to the air is half a cell
/// longer too.
fn coarsened(coarse_cell: vec3i) -> Equation {
    var back = vec3f(0.0);
    var onward = vec3f(0.0);
    // As they are, and with that detour.
    var leaks = vec2f(0.0);
    var liquid_cells = 0;
    for (var corner = 0u; corner < 8; corner++) {
        let cell = 2 * coarse_cell + cube_corner(corner);
        let own = equations[index_on(u.level - 1, cell)];
        if own.diagonal > 0.0 {
            let own_onward = onward_conductances(neighbours_on(u.level - 1, cell));
            let leak = max(own.diagonal - total(own.back + own_onward), LEAST_LEAK);
            back += 0.5 * own.back * vec3f(1 - cube_corner(corner));
            onward += 0.5 * own_onward * vec3f(cube_corner(corner));
            leaks += leak / vec2f(1.0, 1.0 + 0.5 * leak);
            liquid_cells++;
        }
    }
    return Equation(back, total(back + onward) + select(leaks.x, leaks.y, liquid_cells == 8));
}

@compute @workgroup_size(CELL_THREADS)
fn coarsen_equations(thread: Thread) {
    let share = share_on(u.level, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        coarse_equations[index] = coarsened(cell_on(u.level, index));
    }
}

/// The black cells were relaxed last, so only the four red ones lack anything.
fn shortfall(coarse_cell: vec3i) -> vec2f {
    var sum = vec2f(0.0);
    for (var pair = 0; pair < 4; pair++) {
        let cell = 2 * coarse_cell + (vec3i(pair, pair >> 1, pair + (pair >> 1)) & vec3i(1));
        let index = index_on(u.level - 1, cell);
        sum += residual[index] - effect_on(u.level - 1, index, cell);
    }
    return sum;
}

@compute @workgroup_size(CELL_THREADS)
fn coarsen_residual(thread: Thread) {
    let share = share_on(u.level, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        var lacking = vec2f(0.0);
        if coarse_equations[index].diagonal > 0.0 {
            lacking = shortfall(cell_on(u.level, index));
        }
        coarse_residual[index] = lacking;
    }
}
