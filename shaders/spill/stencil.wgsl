// Reads one level's equations and its correction.

#include "system.wgsl"

@group(1) @binding(9) var<storage> equations: array<Equation>;
@group(1) @binding(10) var<storage, read_write> correction: array<vec2f>;

fn is_liquid(index: u32) -> bool {
    return equations[index].diagonal > 0.0;
}

/// A cell's other three faces belong to its neighbours.
fn onward_conductances(beside: Neighbours) -> vec3f {
    let next = beside.onward;
    return vec3f(equations[next.x].back.x, equations[next.y].back.y, equations[next.z].back.z);
}

fn corrections(indices: vec3u) -> mat3x2f {
    return mat3x2f(correction[indices.x], correction[indices.y], correction[indices.z]);
}

/// What the neighbours' corrections push into a cell.
fn inflow(index: u32, beside: Neighbours) -> vec2f {
    return corrections(beside.back) * equations[index].back + corrections(beside.onward) * onward_conductances(beside);
}

/// The left-hand side of a cell's equation, for the correction.
fn effect_on(level: u32, index: u32, cell: vec3i) -> vec2f {
    return equations[index].diagonal * correction[index] - inflow(index, neighbours_on(level, cell));
}

/// Like the squares of a chessboard, cells of one colour never touch, so they can all be relaxed at once.
fn is_red(cell: vec3i) -> bool {
    return ((cell.x + cell.y + cell.z) & 1) == 0;
}
