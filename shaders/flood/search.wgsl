// Walks the grid for a round of conjugate gradients.

#include "grid.wgsl"
#include "system.wgsl"
#include "lib/solver/gradients.wgsl"

@group(0) @binding(1) var<storage> awake: array<u32>;
@group(0) @binding(2) var<storage> equations: array<Equation>;
@group(0) @binding(3) var<storage> correction: array<vec2f>;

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

// A tile's last products before it fell asleep were zero.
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
            own += products_at(u32(index), proposal(cell));
        }
    }
    let sum = workgroup_sum(thread_index, own);
    if thread_index == 0u {
        products[tile_index(vec2i(tile.xy))] = sum;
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
            stride_at(u32(index), turn_at(u32(index), proposal(cell)));
        }
    }
}
