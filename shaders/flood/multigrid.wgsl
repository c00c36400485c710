// One V-cycle, which turns a residual into a rough correction. Relaxing a cell toward its neighbours removes only
// the error that is a few cells wide; what remains is handed to a grid of half the size, where it is narrower.
//
// A workgroup loads its tile with a border of four cells and relaxes it four times in workgroup memory. Each time
// the outermost cell that was still right goes wrong, so the tile itself comes out exact. A thread has 2 x 2 cells,
// which are one cell of the next level.

#include "grid.wgsl"
#include "equation.wgsl"

struct Level {
    level: u32,
}
@group(0) @binding(1) var<uniform> u: Level;
@group(0) @binding(2) var<storage> awake: array<u32>;
@group(0) @binding(3) var<storage> equations: array<Equation>;
@group(0) @binding(4) var<storage> residual: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> smoothed: array<vec2f>;
@group(0) @binding(6) var<storage, read_write> correction: array<vec2f>;
@group(0) @binding(7) var<storage, read_write> coarse_equations: array<Equation>;
@group(0) @binding(8) var<storage, read_write> coarse_residual: array<vec2f>;
@group(0) @binding(9) var<storage> coarse_correction: array<vec2f>;

const BORDER = 4;
const THREADS = TILE / 2 + BORDER;
// One more cell all round stays zero.
const STRIDE = 2 * THREADS + 2;
var<workgroup> values: array<vec2f, STRIDE * STRIDE>;

struct Unknown {
    // In this level's buffers, and in `values`.
    index: i32,
    slot: i32,
    // West, south, east, north.
    conductance: vec4f,
    leak: f32,
    // One over the sum of those five, or zero in the air.
    resistance: f32,
    wanted: vec2f,
}

// Like the squares of a chessboard, cells of one colour never touch, so they can all be relaxed at once.
struct Block {
    red_low: Unknown,
    black_low: Unknown,
    black_high: Unknown,
    red_high: Unknown,
}

fn level_size(level: u32) -> vec2i {
    return ((grid.tiles + (1 << level) - 1) >> vec2u(level)) * TILE;
}

// Coarse levels are so small that it is quicker not to ask.
fn is_awake(tile: vec3u) -> bool {
    if u.level > 2u {
        return true;
    }
    let side = 1 << u.level;
    var any_awake = 0u;
    for (var i = 0; i < min(side * side, 16); i++) {
        any_awake |= awake[tile_index(vec2i(tile.xy) * side + vec2i(i & (side - 1), i >> u.level))];
    }
    return any_awake != 0u;
}

// The cells on a level's edge are wall or have no pipe outward, so it does no harm that indices clamp there.
fn load_unknown(tile: vec3u, local: vec2i) -> Unknown {
    let size = level_size(u.level);
    let cell = vec2i(tile.xy) * TILE + local - BORDER;
    let index = clamped_index(cell, size);
    let own = equations[index];
    let onward = vec2f(equations[clamped_index(cell + EAST, size)].west, equations[clamped_index(cell + NORTH, size)].south);
    let conductance = vec4f(own.west, own.south, select(vec2f(0.0), onward, cell + 1 < size));
    let is_liquid = own.leak > 0.0 && all(cell >= vec2i(0)) && all(cell < size);
    let resistance = select(0.0, 1.0 / (own.leak + dot(conductance, vec4f(1.0))), is_liquid);
    return Unknown(index, local.x + 1 + (local.y + 1) * STRIDE, conductance, own.leak, resistance, residual[index]);
}

fn load_block(tile: vec3u, thread: vec3u) -> Block {
    let corner = 2 * vec2i(thread.xy);
    return Block(
        load_unknown(tile, corner),
        load_unknown(tile, corner + EAST),
        load_unknown(tile, corner + NORTH),
        load_unknown(tile, corner + NORTH + EAST),
    );
}

fn is_in_tile(thread: vec3u) -> bool {
    let corner = 2 * vec2i(thread.xy) - BORDER;
    return all(corner >= vec2i(0)) && all(corner < vec2i(TILE));
}

fn coarse_index(tile: vec3u, thread: vec3u) -> i32 {
    return clamped_index(vec2i(tile.xy) * (TILE / 2) + vec2i(thread.xy) - BORDER / 2, level_size(u.level + 1u));
}

fn neighbours(cell: Unknown) -> mat4x2f {
    return mat4x2f(values[cell.slot - 1], values[cell.slot - STRIDE], values[cell.slot + 1], values[cell.slot + STRIDE]);
}

// The value that would satisfy a cell's equation if its neighbours kept theirs.
fn balanced(cell: Unknown) -> vec2f {
    return (cell.wanted + neighbours(cell) * cell.conductance) * cell.resistance;
}

fn relax(first: Unknown, second: Unknown) {
    values[first.slot] = balanced(first);
    values[second.slot] = balanced(second);
    workgroupBarrier();
}

fn overshoot(first: Unknown, second: Unknown, factor: f32) {
    values[first.slot] = mix(values[first.slot], balanced(first), factor);
    values[second.slot] = mix(values[second.slot], balanced(second), factor);
    workgroupBarrier();
}

fn shortfall(cell: Unknown) -> vec2f {
    return select(vec2f(0.0), (balanced(cell) - values[cell.slot]) / cell.resistance, cell.resistance > 0.0);
}

// Two pipes side by side, each twice as long. Where all four cells are liquid, the way to the air is half a cell
// longer too.
fn coarsen(block: Block) -> Equation {
    let leaks = vec4f(block.red_low.leak, block.black_low.leak, block.black_high.leak, block.red_high.leak);
    let detour = select(0.0, 0.5, all(leaks > vec4f(0.0)));
    return Equation(
        (block.red_low.conductance.x + block.black_high.conductance.x) / 2.0,
        (block.red_low.conductance.y + block.black_low.conductance.y) / 2.0,
        dot(leaks / (1.0 + detour * leaks), vec4f(1.0)),
    );
}

@compute @workgroup_size(THREADS, THREADS)
fn descend(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if !is_awake(tile) {
        return;
    }
    let block = load_block(tile, thread);
    for (var sweep = 0; sweep < 2; sweep++) {
        relax(block.red_low, block.red_high);
        relax(block.black_low, block.black_high);
    }
    if is_in_tile(thread) {
        // The black cells went last, so they lack nothing; and the way up starts by working them out afresh.
        smoothed[block.red_low.index] = values[block.red_low.slot];
        smoothed[block.red_high.index] = values[block.red_high.slot];
        coarse_residual[coarse_index(tile, thread)] = shortfall(block.red_low) + shortfall(block.red_high);
        coarse_equations[coarse_index(tile, thread)] = coarsen(block);
    }
}

fn store_correction(block: Block) {
    correction[block.red_low.index] = values[block.red_low.slot];
    correction[block.black_low.index] = values[block.black_low.slot];
    correction[block.black_high.index] = values[block.black_high.slot];
    correction[block.red_high.index] = values[block.red_high.slot];
}

// The whole level is one tile. Overshooting (successive over-relaxation) carries news across it in few sweeps.
@compute @workgroup_size(THREADS, THREADS)
fn solve_coarsest(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let block = load_block(tile, thread);
    for (var sweep = 0; sweep < 32; sweep++) {
        let factor = select(1.8, 1.0, sweep >= 30);
        overshoot(block.red_low, block.red_high, factor);
        overshoot(block.black_low, block.black_high, factor);
    }
    if is_in_tile(thread) {
        store_correction(block);
    }
}

// The colours go in the opposite order to `descend`'s. That makes the cycle symmetric, as conjugate gradients need.
@compute @workgroup_size(THREADS, THREADS)
fn ascend(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if !is_awake(tile) {
        return;
    }
    let block = load_block(tile, thread);
    let coarse = coarse_correction[coarse_index(tile, thread)];
    values[block.red_low.slot] = smoothed[block.red_low.index] + coarse;
    values[block.red_high.slot] = smoothed[block.red_high.index] + coarse;
    workgroupBarrier();
    for (var sweep = 0; sweep < 2; sweep++) {
        relax(block.black_low, block.black_high);
        relax(block.red_low, block.red_high);
    }
    if is_in_tile(thread) {
        store_correction(block);
    }
}
