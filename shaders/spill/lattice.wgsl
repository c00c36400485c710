// What every part of the solver shares: the particles, and the lattice of cells that they move through.
//
// The lattice is staggered. A cell owns the three faces at its low corner, and each holds the part of the velocity
// that crosses it; so most `vec3f`s in a cell are one number for each of those faces. Pressure lives at the centre.
//
// A `position` is in the world's units. A `point` is in cells from the lattice's corner.

#include "lib/solver/particles.wgsl"

struct Lattice {
    lattice_corner: vec3f,
    cell_size: f32,
    blocks: vec3i,
    tile_room: u32,
    // The length of a substep, in seconds.
    dt: f32,
    floor_level: f32,
    basin_radius: f32,
}
@group(1) @binding(0) var<uniform> lattice: Lattice;

struct Particle {
    position: vec3f,
    alive: u32,
    velocity: vec3f,
    // From 0 to 1, and more while it is spray that has just been thrown up.
    foam: f32,
}

// What a cell holds at the start of a substep.
struct Contents {
    // Per face: the liquid's velocity, before pressure has its say.
    velocity: vec3f,
    // How much liquid is near the centre, and how much the solids leave room for. Both are 1 in open water.
    density: f32,
    // Per face: the share that no solid covers.
    open: vec3f,
    room: f32,
    // Per face: the mean velocity through all of it, of liquid and solid together.
    flux: vec3f,
    // How full it would be if its solid part were as wet as its neighbours are.
    fill: f32,
    // Per face: how much liquid the particles brought.
    mass: vec3f,
    // Whether a solid hangs over it.
    roofed: u32,
}

// What a cell's faces hand to the particles.
struct Flow {
    velocity: vec3f,
    // A displacement, in cells, that evens out the density without adding any speed.
    shift: vec3f,
}

fn point_from_position(position: vec3f) -> vec3f {
    return (position - lattice.lattice_corner) * (1.0 / lattice.cell_size);
}

fn position_from_point(point: vec3f) -> vec3f {
    return lattice.lattice_corner + point * lattice.cell_size;
}

/// One step along x, y or z.
fn along(axis: u32) -> vec3i {
    return vec3i(vec3u(axis) == vec3u(0, 1, 2));
}

/// The middle of one of a cell's faces, from its corner.
fn face_middle(axis: u32) -> vec3f {
    return 0.5 - 0.5 * vec3f(along(axis));
}

/// Each of the eight corners of a unit cube.
fn cube_corner(corner: u32) -> vec3i {
    return vec3i((vec3u(corner) >> vec3u(0, 1, 2)) & vec3u(1));
}

/// Each of the six steps to a neighbour.
fn side_step(side: u32) -> vec3i {
    return along(side >> 1) * (2 * i32(side & 1) - 1);
}

fn total(parts: vec3f) -> f32 {
    return parts.x + parts.y + parts.z;
}

fn product(parts: vec3f) -> f32 {
    return parts.x * parts.y * parts.z;
}

fn least(parts: vec3f) -> f32 {
    return min(parts.x, min(parts.y, parts.z));
}
