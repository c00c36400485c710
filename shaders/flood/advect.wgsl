// The end of a substep. Each particle takes its velocity from the grid, moves, and gives it back where it lands.

#include "scatter.wgsl"
#include "solids.wgsl"

struct Params {
    /// How quickly eddies die, from water to syrup. @range(0, 1) @default(0)
    viscosity: f32,
}
@group(0) @binding(1) var<uniform> u: Params;
@group(0) @binding(2) var<storage, read_write> movers: Movers;
@group(0) @binding(3) var<storage> flow: array<Flow>;
@group(0) @binding(4) var<storage> cells: array<Cell>;

const MOST_HOPS = 16u;

// One component of the flow, between four faces.
struct Sample {
    speed: f32,
    shift: f32,
    slope: vec2f,
}

fn read_face(axis: u32, cell: vec2i) -> vec2f {
    let faces = flow[cell_index(cell)];
    return vec2f(faces.velocity[axis], faces.shift[axis]);
}

fn gather_from_faces(axis: u32, point: vec2f) -> Sample {
    let cell = vec2i(floor(point));
    let within = fract(point);
    let south_west = read_face(axis, cell);
    let south_east = read_face(axis, cell + EAST);
    let north_west = read_face(axis, cell + NORTH);
    let north_east = read_face(axis, cell + NORTH + EAST);

    let south = mix(south_west, south_east, within.x);
    let north = mix(north_west, north_east, within.x);
    let eastward = mix(south_east - south_west, north_east - north_west, within.y);
    let here = mix(south, north, within.y);
    return Sample(here.x, here.y, vec2f(eastward.x, north.x - south.x));
}

// Deeper particles come out farther. If they all stopped on the surface, nothing could part them again.
fn pushed_out(position: vec2f, contact: Contact) -> vec2f {
    let depth = max(-contact.distance, 0.0);
    return position + contact.normal * (depth + 0.7 * grid.cell_size * depth / (grid.cell_size + depth));
}

fn inside_walls(position: vec2f) -> vec2f {
    let between_sides = pushed_out(position, wall_contact(position, EAST));
    return pushed_out(between_sides, wall_contact(between_sides, NORTH));
}

// Where an obstacle stands on a wall, the shortest way out of it may lead nowhere. Then the hop is not made.
fn hop_among_obstacles(start: vec2f, hop: vec2f) -> vec2f {
    let end = inside_walls(pushed_out(start + hop, obstacle_contact(start + hop)));
    let deepest = min(obstacle_contact(start).distance, -0.05 * grid.cell_size);
    return select(end, start, obstacle_contact(end).distance < deepest);
}

// Near an obstacle the journey is made in short hops, so that it cannot jump a thin one.
fn travel(start: vec2f, journey: vec2f) -> vec2f {
    let cell = cell_index(vec2i(point_from_position(start)));
    var position = start;
    let has_obstacles = grid.obstacles_count > 0u || has_logo();
    if !has_obstacles || clearance[cell] > length(journey) + 2.0 * grid.cell_size {
        position += journey;
    } else {
        let hops = clamp(u32(ceil(length(journey) / (0.7 * grid.cell_size))), 1u, MOST_HOPS);
        // A loop with a constant cap needs no guard, which would take a storage buffer.
        for (var hop = 0u; hop < min(hops, MOST_HOPS); hop++) {
            position = hop_among_obstacles(position, journey / f32(hops));
        }
    }
    if grid.bodies_count > 0u && cells[cell].body != 0u {
        position = pushed_out(position, body_contact(body_states[cells[cell].body - 1u], position));
    }
    return clamp(finite_or(inside_walls(position), start), vec2f(0.0), grid.tank);
}

fn advect_mover(index: u32) {
    let start = movers.list[index].position;
    let x = gather_from_faces(0u, point_from_position(start) - WEST_FACE);
    let y = gather_from_faces(1u, point_from_position(start) - SOUTH_FACE);
    let velocity = clamp(finite_or(vec2f(x.speed, y.speed), vec2f(0.0)), vec2f(-TOP_SPEED), vec2f(TOP_SPEED));
    let position = travel(start, velocity * grid.dt + vec2f(x.shift, y.shift) * grid.cell_size);

    movers.list[index].position = position;
    movers.list[index].velocity = velocity;
    scatter(position, velocity, mat2x2f(x.slope, y.slope) * (1.0 - u.viscosity));
}

@compute @workgroup_size(PARTICLE_THREADS)
fn advect(thread: Thread) {
    let index = flat_index(thread);
    if index < movers.count {
        advect_mover(index);
    }
    finish_scattering(index % PARTICLE_THREADS);
}
