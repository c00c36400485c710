// Turns the particles' sums into velocities, adds gravity, and finds how much of each cell the solids take.

#include "solids.wgsl"
#include "tiles.wgsl"
#include "lib/solver/surface.wgsl"

struct Sums {
    weights: vec4i,
    values: vec4i,
}

@group(0) @binding(0) var<storage> per_cell: f32;
@group(0) @binding(1) var<storage, read_write> sums: array<Sums>;
@group(0) @binding(2) var<storage, read_write> contents: array<Contents>;
@group(0) @binding(3) var<storage> pressures: array<f32>;
@group(0) @binding(4) var<storage, read_write> solution: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> foams: array<f32>;

// A face that is less open than this is shut.
const SLIVER = 0.04;

/// In a corner a second wall takes its share too. It shows from a step away from the first.
fn second_solid(position: vec3f, first: Solid) -> Solid {
    var second = Solid(first.normal, 9.0, first.velocity);
    if abs(first.distance) < 1.0 {
        let aside = first.normal * (1.0 - first.distance);
        let other = nearest_solid(position + aside * lattice.cell_size);
        if dot(first.normal, other.normal) < 0.7 {
            second = Solid(other.normal, other.distance - dot(aside, other.normal), other.velocity);
        }
    }
    return second;
}

/// The share of a face that a flat solid leaves open. Faces that are partly open keep slopes from being stairs.
fn open_share(axis: u32, solid: Solid) -> f32 {
    let rise_across_face = dot(abs(solid.normal), vec3f(1 - along(axis)));
    return saturate(0.5 + solid.distance / max(rise_across_face, 1e-3));
}

fn open_faces(cell: vec3i, from_centre: Solid) -> vec3f {
    var open = vec3f(f32(from_centre.distance > 0.0));
    let near_faces = select(0u, 3u, from_centre.distance < 1.5);
    for (var axis = 0u; axis < near_faces; axis++) {
        let middle = position_from_point(vec3f(cell) + face_middle(axis));
        let solid = nearest_solid(middle);
        open[axis] = open_share(axis, solid) * open_share(axis, second_solid(middle, solid));
    }
    return select(open, vec3f(0.0), open < vec3f(SLIVER));
}

/// A wall that curves round the tent of `room_beside` takes more of it than a flat one, as if it were this many cells
/// nearer. A curve closes in on both sides of a place. A corner does on one, and is left to `second_solid`.
fn bend_of(position: vec3f, solid: Solid) -> f32 {
    const ASIDE = 0.6;
    // The tent's variance along each axis.
    const SPREAD = 1.0 / 6.0;
    let foot = position - solid.normal * solid.distance * lattice.cell_size;
    let axes = axes_around(solid.normal);
    var gaps = vec4f(0.0);
    for (var side = 0u; side < select(0u, 4u, abs(solid.distance) < 1.0); side++) {
        let aside = axes[side / 2] * select(-ASIDE, ASIDE, side % 2 == 0);
        gaps[side] = nearest_solid(foot + aside * lattice.cell_size).distance;
    }
    let shared_gaps = clamp(vec2f(0.0), min(gaps.xz, gaps.yw), max(gaps.xz, gaps.yw));
    return -(shared_gaps.x + shared_gaps.y) * SPREAD / (ASIDE * ASIDE);
}

fn take_cell_sums(index: u32) {
    let weights = vec4f(sums[index].weights);
    let means = vec4f(sums[index].values) / (max(weights, vec4f(1.0)) * SPEED_UNITS);
    let masses = weights / (WEIGHT_UNITS * per_cell);
    sums[index] = Sums();
    contents[index].velocity = means.xyz;
    contents[index].mass = masses.xyz;
    contents[index].density = masses.w;
    foams[index] = means.w;

    // The last pressure is the first guess at the next.
    let last_index = TILE_CELLS * tiles.in_slot[index / TILE_CELLS].last_slot + index % TILE_CELLS;
    solution[index] = vec2f(pressures[last_index], 0.0);
}

@compute @workgroup_size(CELL_THREADS)
fn take_sums(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        take_cell_sums(index);
    }
}

fn survey_cell(index: u32) {
    let cell = cell_of(index);
    let centre = position_from_point(vec3f(cell) + 0.5);
    let brought = contents[index];
    let solid = nearest_solid(centre);
    let open = open_faces(cell, solid);
    let room = room_beside(solid.distance - bend_of(centre, solid)) * room_beside(second_solid(centre, solid).distance);
    let velocity = brought.velocity + sign(open) * gravity_at(centre) * lattice.dt;
    let flux = mix(solid.velocity, velocity, open);
    let is_roofed = solid.distance < 1.0 && is_roof(centre, solid.normal);
    contents[index] = Contents(velocity, brought.density, open, room, flux, 0.0, brought.mass, u32(is_roofed));
}

@compute @workgroup_size(CELL_THREADS)
fn survey(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        survey_cell(index);
    }
}

fn fill_of(index: u32) -> f32 {
    let own = vec2f(contents[index].density, contents[index].room);
    let cell = cell_of(index);
    var around = own;
    var pressure = 0.0;
    for (var side = 0u; side < 6; side++) {
        let neighbour = index_of(cell + side_step(side));
        let open = contents[select(index, neighbour, side % 2 == 1)].open[side / 2];
        let room = select(1.0, contents[neighbour].room, is_awake(neighbour));
        // What lies behind a wall has hardly any say.
        around += (0.02 + sign(open)) * vec2f(contents[neighbour].density, room);
        pressure = max(pressure, sign(open) * solution[neighbour].x);
    }
    // A sliver of a cell may hold no particle at all. Beside liquid that is two cells deep, it is wet all the same.
    let two_deep = 2.0 * max(length(forces.gravity), 1.0) * lattice.dt;
    if own.y < 0.3 && pressure > two_deep {
        return 1.0;
    }
    let wetness = around.x / (around.y + 1e-4);
    // A cell that chance has left short of particles is no bubble, if all round it is liquid.
    return max(own.x + (1.0 - own.y) * wetness, 2.0 * min(wetness, 1.0) - 1.0);
}

@compute @workgroup_size(CELL_THREADS)
fn measure_fill(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        contents[index].fill = fill_of(index);
    }
}
