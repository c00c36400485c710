// One V-cycle, which turns a residual into a rough correction. Relaxing a cell toward its neighbours removes only
// the error that is a few cells wide; what remains is handed to a grid of half the size, where it is narrower.
//
// A workgroup loads its tile with a border of four cells and relaxes it four times in workgroup memory. Each time
// the outermost cell that was still right goes wrong, so the tile itself comes out exact. A thread has 2 x 2 cells,
// which are one cell of the next level.

#include "grid.wgsl"
#include "system.wgsl"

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

// A thread's four cells. Like the squares of a chessboard, cells of one colour never touch, so they can all be
// relaxed at once. `corner ^ 1` is the cell beside a corner, and `corner ^ 2` the one above or below it.
//
//     2 3
//     0 1
const RED = vec2u(0u, 3u);
const BLACK = vec2u(1u, 2u);

struct Unknown {
    index: i32,
    // The conductances along x and y to the thread's own cells, and to other threads'.
    inward: vec2f,
    outward: vec2f,
    leak: f32,
    // One over the sum of those five, or zero in the air.
    resistance: f32,
    residual: vec2f,
    value: vec2f,
}
var<private> block: array<Unknown, 4>;

// Every thread's values, corner by corner, with a frame of zeros round them.
const STRIDE = THREADS + 2;
var<workgroup> values: array<array<vec2f, STRIDE * STRIDE>, 4>;
var<private> slot: i32;

fn level_size(level: u32) -> vec2i {
    return ((grid.tiles + (1 << level) - 1) >> vec2u(level)) * TILE;
}

// A tile covers 1, 4 or 16 of the finest. Coarser levels are so small that it is quicker not to ask.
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

fn offset_of(corner: u32) -> vec2i {
    return vec2i(vec2u(corner & 1u, corner >> 1u));
}

// Every liquid cell has some leak, and no other cell has any.
fn load_unknown(first_cell: vec2i, corner: u32) -> Unknown {
    let size = level_size(u.level);
    let cell = first_cell + offset_of(corner);
    let index = clamped_index(cell, size);
    let own = equations[index];
    let east = equations[clamped_index(cell + EAST, size)].west;
    let north = equations[clamped_index(cell + NORTH, size)].south;

    let back = vec2f(own.west, own.south);
    let onward = select(vec2f(0.0), vec2f(east, north), cell + 1 < size);
    let is_last = offset_of(corner) == vec2i(1);
    let is_liquid = own.leak > 0.0 && all(cell >= vec2i(0)) && all(cell < size);
    let resistance = select(0.0, 1.0 / (own.leak + dot(back + onward, vec2f(1.0))), is_liquid);
    let inward = select(onward, back, is_last);
    let outward = select(back, onward, is_last);
    return Unknown(index, inward, outward, own.leak, resistance, residual[index], vec2f(0.0));
}

fn load_block(tile: vec3u, thread: vec3u) {
    let first_cell = vec2i(tile.xy) * TILE + 2 * vec2i(thread.xy) - BORDER;
    block[0] = load_unknown(first_cell, 0u);
    block[1] = load_unknown(first_cell, 1u);
    block[2] = load_unknown(first_cell, 2u);
    block[3] = load_unknown(first_cell, 3u);
    slot = i32(thread.x) + 1 + (i32(thread.y) + 1) * STRIDE;
}

fn is_in_tile(thread: vec3u) -> bool {
    let first_cell = 2 * vec2i(thread.xy) - BORDER;
    return all(first_cell >= vec2i(0)) && all(first_cell < vec2i(TILE));
}

fn coarse_index(tile: vec3u, thread: vec3u) -> i32 {
    return clamped_index(vec2i(tile.xy) * (TILE / 2) + vec2i(thread.xy) - BORDER / 2, level_size(u.level + 1u));
}

// The value that would satisfy a cell's equation if its neighbours kept theirs.
fn balanced(corner: u32) -> vec2f {
    let cell = block[corner];
    let away = (2 * offset_of(corner) - 1) * vec2i(1, STRIDE);
    let inner = mat2x2f(block[corner ^ 1u].value, block[corner ^ 2u].value);
    let outer = mat2x2f(values[corner ^ 1u][slot + away.x], values[corner ^ 2u][slot + away.y]);
    return (cell.residual + inner * cell.inward + outer * cell.outward) * cell.resistance;
}

// Sets a thread's two cells of one colour, and shows them to the other threads.
fn publish(color: vec2u, first: vec2f, second: vec2f) {
    block[color.x].value = first;
    block[color.y].value = second;
    values[color.x][slot] = first;
    values[color.y][slot] = second;
    workgroupBarrier();
}

fn relax(color: vec2u) {
    publish(color, balanced(color.x), balanced(color.y));
}

fn overshoot(color: vec2u) {
    let first = mix(block[color.x].value, balanced(color.x), 1.75);
    let second = mix(block[color.y].value, balanced(color.y), 1.75);
    publish(color, first, second);
}

fn shortfall(corner: u32) -> vec2f {
    let cell = block[corner];
    return select(vec2f(0.0), (balanced(corner) - cell.value) / cell.resistance, cell.resistance > 0.0);
}

// Two pipes side by side, each twice as long. Where all four cells are liquid, the way to the air is half a cell
// longer too.
fn coarsened() -> Equation {
    let leaks = vec4f(block[0].leak, block[1].leak, block[2].leak, block[3].leak);
    let detour = select(0.0, 0.5, all(leaks > vec4f(0.0)));
    return Equation(
        (block[0].outward.x + block[2].outward.x) / 2.0,
        (block[0].outward.y + block[1].outward.y) / 2.0,
        dot(leaks / (1.0 + detour * leaks), vec4f(1.0)),
    );
}

fn store_correction(thread: vec3u) {
    if is_in_tile(thread) {
        correction[block[0].index] = block[0].value;
        correction[block[1].index] = block[1].value;
        correction[block[2].index] = block[2].value;
        correction[block[3].index] = block[3].value;
    }
}

@compute @workgroup_size(THREADS, THREADS)
fn descend(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if !is_awake(tile) {
        return;
    }
    load_block(tile, thread);
    relax(RED);
    relax(BLACK);
    relax(RED);
    relax(BLACK);
    if is_in_tile(thread) {
        // The black cells went last, so they lack nothing; and the way up starts by working them out afresh.
        smoothed[block[RED.x].index / 2] = block[RED.x].value;
        smoothed[block[RED.y].index / 2] = block[RED.y].value;
        coarse_residual[coarse_index(tile, thread)] = shortfall(RED.x) + shortfall(RED.y);
        coarse_equations[coarse_index(tile, thread)] = coarsened();
    }
}

// The whole level is one tile. Overshooting (successive over-relaxation) carries news across it in few sweeps.
@compute @workgroup_size(THREADS, THREADS)
fn solve_coarsest(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    load_block(tile, thread);
    for (var sweep = 0; sweep < 24; sweep++) {
        overshoot(RED);
        overshoot(BLACK);
    }
    relax(RED);
    relax(BLACK);
    store_correction(thread);
}

// The colours go in the opposite order to `descend`'s. That makes the cycle symmetric, as conjugate gradients need.
@compute @workgroup_size(THREADS, THREADS)
fn ascend(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if !is_awake(tile) {
        return;
    }
    load_block(tile, thread);
    let coarse = coarse_correction[coarse_index(tile, thread)];
    publish(RED, smoothed[block[RED.x].index / 2] + coarse, smoothed[block[RED.y].index / 2] + coarse);
    relax(BLACK);
    relax(RED);
    relax(BLACK);
    relax(RED);
    store_correction(thread);
}
