// Lets the pressure act on the faces, and then gives a velocity to the faces inside solids, since the particles
// beside a solid read those too.

#include "gravity.wgsl"
#include "solids.wgsl"

@group(0) @binding(1) var<storage, read_write> awake: array<u32>;
@group(0) @binding(2) var<storage> cells: array<Cell>;
@group(0) @binding(3) var<storage> solution: array<vec2f>;
@group(0) @binding(4) var<storage, read_write> flow: array<Flow>;

// A face that is less open than this takes its velocity from its neighbours.
const NARROW = 0.3;
// In cells.
const LONGEST_SHIFT = 2.0;

// The change of velocity and the shift at one face, and then 1 if they are known.
fn kick(cell: vec2i, axis: vec2i) -> vec3f {
    let index = cell_index(cell);
    let gain = dot(cells[index].gain, vec2f(axis));
    return vec3f(gain * (solution[cell_index(cell - axis)] - solution[index]), sign(gain));
}

// The outermost particles read faces that lie in the air. Pressure must hold those up too.
fn kick_or_neighbours(cell: vec2i, axis: vec2i) -> vec2f {
    var sum = kick(cell, axis);
    if sum.z == 0.0 {
        sum = kick(cell - EAST, axis) + kick(cell + EAST, axis) + kick(cell - NORTH, axis) + kick(cell + NORTH, axis);
    }
    return sum.xy / max(sum.z, 1.0);
}

@compute @workgroup_size(TILE, TILE_THREADS_Y)
fn project(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if awake[tile_index(vec2i(tile.xy))] == 0u {
        return;
    }
    for (var row = 0; row < TILE; row += TILE_THREADS_Y) {
        let cell = cell_of_thread(tile, thread, row);
        let index = cell_index(cell);
        if cells[index].density > 0.0 {
            let kicks = transpose(mat2x2f(kick_or_neighbours(cell, EAST), kick_or_neighbours(cell, NORTH)));
            let shift = clamp(kicks[1], vec2f(-LONGEST_SHIFT), vec2f(LONGEST_SHIFT));
            flow[index] = Flow(flow[index].velocity + kicks[0], shift);
        }
    }
}

// The mean flow through the open, wet faces nearby, the nearest above all.
fn flow_around(cell: vec2i) -> Flow {
    var sum = Flow();
    var weights = vec2f(1e-9);
    for (var i = 0; i < 9; i++) {
        let offset = vec2i(i % 3, i / 3) - 1;
        let index = cell_index(cell + offset);
        let nearness = select(1.0, 0.05, all(offset != vec2i(0)));
        let weight = nearness * cells[index].mass * step(vec2f(NARROW), cells[index].open);
        sum = Flow(sum.velocity + weight * flow[index].velocity, sum.shift + weight * flow[index].shift);
        weights += weight;
    }
    return Flow(sum.velocity / weights, sum.shift / weights);
}

// Liquid slides along a solid and cannot enter it. It may leave one that hangs over it.
fn slide(free: Flow, position: vec2f, contact: Contact) -> Flow {
    if contact.distance > 0.45 * grid.cell_size {
        return free;
    }
    var outward = dot(free.velocity - contact.velocity, contact.normal);
    if is_roof(position, contact.normal) {
        outward = min(outward, 0.0);
    }
    let shift_outward = dot(free.shift, contact.normal);
    return Flow(free.velocity - outward * contact.normal, free.shift - shift_outward * contact.normal);
}

fn slide_along_solids(free: Flow, point: vec2f, body: u32) -> Flow {
    let position = position_from_point(point);
    var sliding = free;
    if body != 0u {
        sliding = slide(sliding, position, body_contact(body_states[body - 1u], position));
    }
    sliding = slide(sliding, position, obstacle_contact(position));
    sliding = slide(sliding, position, wall_contact(position, EAST));
    return slide(sliding, position, wall_contact(position, NORTH));
}

fn slip_cell(cell: vec2i) {
    let index = cell_index(cell);
    let is_buried = (cells[index].open < vec2f(NARROW)) & (cells[index].mass > vec2f(0.0));
    if !any(is_buried) {
        return;
    }
    let free = flow_around(cell);
    if is_buried.x {
        let sliding = slide_along_solids(free, vec2f(cell) + WEST_FACE, cells[index].body);
        flow[index].velocity.x = sliding.velocity.x;
        flow[index].shift.x = sliding.shift.x;
    }
    if is_buried.y {
        let sliding = slide_along_solids(free, vec2f(cell) + SOUTH_FACE, cells[index].body);
        flow[index].velocity.y = sliding.velocity.y;
        flow[index].shift.y = sliding.shift.y;
    }
}

@compute @workgroup_size(TILE, TILE_THREADS_Y)
fn slip(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let wakefulness = awake[tile_index(vec2i(tile.xy))];
    storageBarrier();
    if wakefulness == 0u {
        return;
    }
    // This is the substep's last pass over the tiles.
    if all(thread == vec3u(0u)) {
        awake[tile_index(vec2i(tile.xy))] = wakefulness - 1u;
    }
    for (var row = 0; row < TILE; row += TILE_THREADS_Y) {
        slip_cell(cell_of_thread(tile, thread, row));
    }
}
