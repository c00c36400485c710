// What every part of the solver shares: the particles, the grid and the way to index them.
//
// The grid is staggered. A cell owns its west face, which holds the x of the velocity, and its south face, which
// holds the y; so most `vec2f`s in a cell are a pair (west, south). Pressure lives at the centre.
//
//        +-----------+
//        |           |        A `position` is in metres from the tank's corner.
//       -> x   p     |        A `point` is in cells from the grid's corner, MARGIN cells into the walls.
//        |     ^ y   |
//        +-----|-----+

#include "lib/solver/particles.wgsl"

struct Grid {
    tank: vec2f,
    gravity: vec2f,
    // The length of a substep, in seconds.
    dt: f32,
    cell_size: f32,
    particle_area: f32,
    tiles: vec2i,
    obstacles_count: u32,
    bodies_count: u32,
}
@group(0) @binding(0) var<uniform> grid: Grid;

struct Particle {
    position: vec2f,
    velocity: vec2f,
    foam: f32,
    alive: u32,
}

// A live particle during one step, stored near its neighbours.
struct Mover {
    position: vec2f,
    velocity: vec2f,
    // Its index in `particles`.
    home: u32,
}

struct Movers {
    count: u32,
    list: array<Mover>,
}

// The same, to a pass that adds to them.
struct GrowingMovers {
    count: atomic<u32>,
    list: array<Mover>,
}

struct Cell {
    // Per face: how much liquid the particles brought, where 1 is full.
    mass: vec2f,
    // Per face: the share that no solid covers.
    open: vec2f,
    // Per face: the mean velocity through all of it, of liquid and bodies together.
    flux: vec2f,
    // Per face: the share that bodies cover, over their density.
    give: vec2f,
    // Per face: the liquid's change of velocity for a unit drop in pressure. Zero where no pressure is known.
    gain: vec2f,
    // How much liquid is near the centre, and how much the solids leave room for. Both are 1 in open water.
    density: f32,
    room: f32,
    // Whether a wall or an obstacle hangs over it.
    roofed: u32,
    // One more than the index of the nearest body, or zero if none is near.
    body: u32,
}

// What a cell's faces hand to the particles.
struct Flow {
    velocity: vec2f,
    // A displacement, in cells, that evens out the density without adding any speed.
    shift: vec2f,
}

const MARGIN = 2.0;
const EAST = vec2i(1, 0);
const NORTH = vec2i(0, 1);
// From a cell's corner.
const WEST_FACE = vec2f(0.0, 0.5);
const SOUTH_FACE = vec2f(0.5, 0.0);

// A workgroup of 24 x 8 threads takes a tile, three cells to a thread, and skips it unless it is `awake`.
const TILE = 24;
const TILE_THREADS_Y = 8;
// What `awake` is set to where there is liquid or a body. It counts down, so that a tile gets one more substep to
// mark its cells as dry before it sleeps.
const WIDE_AWAKE = 2u;

fn point_from_position(position: vec2f) -> vec2f {
    return position / grid.cell_size + MARGIN;
}

fn position_from_point(point: vec2f) -> vec2f {
    return (point - MARGIN) * grid.cell_size;
}

fn clamped_index(place: vec2i, size: vec2i) -> i32 {
    let inside = clamp(place, vec2i(0), size - 1);
    return inside.x + inside.y * size.x;
}

fn tile_index(tile: vec2i) -> i32 {
    return clamped_index(tile, grid.tiles);
}

fn cell_index(cell: vec2i) -> i32 {
    return clamped_index(cell, grid.tiles * TILE);
}

// `row` runs from 0 to TILE in strides of TILE_THREADS_Y.
fn cell_of_thread(tile: vec3u, thread: vec3u, row: i32) -> vec2i {
    return vec2i(tile.xy) * TILE + vec2i(thread.xy) + row * NORTH;
}
