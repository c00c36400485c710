// The start of a substep: turns the particles' sums into velocities, adds the forces, and finds the solids.

#include "gravity.wgsl"
#include "solids.wgsl"
#include "lib/solver/surface.wgsl"

struct Stir {
    radius: f32,
}

struct Params {
    hand_position: vec2f,
    hand_velocity: vec2f,
    hand_down: f32,
    /// Friction against walls and obstacles. @range(0, 0.5) @default(0.02)
    wall_drag: f32,
    /// How thick the layer is that this friction slows, in metres. @range(0, 0.1) @default(0.01)
    wall_layer: f32,
    @align(16) stir: Stir,
}
@group(0) @binding(1) var<uniform> u: Params;
@group(0) @binding(2) var<storage> awake: array<u32>;
// The weight and the momentum of the west face, then of the south face.
@group(0) @binding(3) var<storage> sums: array<vec4i>;
@group(0) @binding(4) var<storage> solution: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> cells: array<Cell>;
@group(0) @binding(6) var<storage, read_write> flow: array<Flow>;

// Particles within this many cells of a body look out for it.
const NEAR = 6.0;

// The velocity of the liquid at a position, one substep later, but for pressure.
fn accelerate(position: vec2f, velocity: vec2f) -> vec2f {
    let grip = u.hand_down * smoothstep(0.0, 0.5, 1.0 - distance(position, u.hand_position) / u.stir.radius);
    let stirred = mix(velocity, u.hand_velocity, 1.0 - exp(-60.0 * grip * grid.dt));
    return stirred + gravity_at(position) * grid.dt;
}

// Skin friction grows with the square of the speed. Its layer is a cell thick at the least.
fn dragged(velocity: vec2f, to_wall: f32) -> vec2f {
    let layer = max(u.wall_layer, grid.cell_size);
    let share_in_layer = saturate(0.5 + (layer - to_wall) / grid.cell_size);
    return velocity / (1.0 + share_in_layer * u.wall_drag * length(velocity) * grid.dt / layer);
}

// The room that a straight solid leaves to a cell. Its density is the mean of its faces', so this is a mean too.
fn room_within(cells_away: f32) -> f32 {
    return 0.25 * room_beside(cells_away - 0.5) + 0.5 * room_beside(cells_away) + 0.25 * room_beside(cells_away + 0.5);
}

fn add_fixed_solid(state: ptr<function, Cell>, centre: vec2f, contact: Contact) {
    state.room *= room_within(contact.distance / grid.cell_size);
    state.roofed |= u32(contact.distance < grid.cell_size && is_roof(centre, contact.normal));
}

// The pressure solver treats a body as liquid of another density, which is what keeps light bodies stable. It must
// do so only for the change in pressure, or the body would leak; so the last pressure's effect is taken out here.
// Against a wall it is left in, and the leak lets pressure seep under a box that lies flat.
fn add_bodies(state: ptr<function, Cell>, cell: vec2i) {
    let at_wall = state.room < 0.95;
    let centre = position_from_point(vec2f(cell) + 0.5);
    let behind = vec2f(solution[cell_index(cell - EAST)].x, solution[cell_index(cell - NORTH)].x);
    let last_rise = select(0.98, 0.0, at_wall) * (solution[cell_index(cell)].x - behind);
    var nearest = NEAR * grid.cell_size;
    var touching = u32(at_wall);
    for (var i = 0u; i < grid.bodies_count; i++) {
        let body = body_states[i];
        if distance(centre, body.position) > body_reach(body) + NEAR * grid.cell_size {
            continue;
        }
        let covered = covered_shares(body, cell);
        let velocity = body.expected.xy + body.expected.z * leverage(body, centre);
        state.open = max(state.open - covered, vec2f(0.0));
        state.flux += covered * (velocity + last_rise / body.density);
        state.give += covered / body.density;

        let away = body_distance(body, centre);
        state.room = max(state.room - room_within(-away / grid.cell_size), 0.0);
        touching += u32(away < grid.cell_size);
        if away < nearest {
            nearest = away;
            state.body = i + 1u;
        }
    }
    // A crack between two solids may be too narrow to hold a particle. Under pressure, it is wet all the same.
    if touching > 1u && solution[cell_index(cell)].x > length(gravity_at(centre)) * grid.dt {
        state.density = max(state.density, state.room);
    }
}

fn survey_cell(cell: vec2i) {
    let index = cell_index(cell);
    let centre = position_from_point(vec2f(cell) + 0.5);
    let own = vec4f(sums[index]);
    let opposite = vec4f(vec4i(sums[cell_index(cell + EAST)].xy, sums[cell_index(cell + NORTH)].zw));
    let full = WEIGHT_UNITS * grid.cell_size * grid.cell_size / grid.particle_area;

    var state: Cell;
    state.mass = own.xz / full;
    state.density = (own.x + own.z + opposite.x + opposite.z) / (4.0 * full);
    state.open = open_shares(cell);
    state.room = 1.0;
    let side = wall_contact(centre, EAST);
    let floor_or_roof = wall_contact(centre, NORTH);
    let obstacle = obstacle_contact(centre);
    add_fixed_solid(&state, centre, side);
    add_fixed_solid(&state, centre, floor_or_roof);
    add_fixed_solid(&state, centre, obstacle);
    if grid.bodies_count > 0u {
        add_bodies(&state, cell);
    }

    // A face that no particle reached borrows from the one across the cell.
    let known = select(own, opposite, own.xxzz == vec4f(0.0));
    var velocity = known.yw / (max(known.xz, vec2f(1.0)) * SPEED_UNITS);
    let to_solid = min(min(side.distance, floor_or_roof.distance), obstacle.distance);
    velocity = accelerate(centre, dragged(velocity, to_solid));
    state.flux += state.open * velocity;
    cells[index] = state;
    flow[index].velocity = velocity;
}

@compute @workgroup_size(TILE, TILE_THREADS_Y)
fn survey(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if awake[tile_index(vec2i(tile.xy))] == 0u {
        return;
    }
    for (var row = 0; row < TILE; row += TILE_THREADS_Y) {
        survey_cell(cell_of_thread(tile, thread, row));
    }
}

// Once a step, so that no later pass has to loop over the obstacles.
@compute @workgroup_size(TILE, TILE_THREADS_Y)
fn measure_clearance(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    for (var row = 0; row < TILE; row += TILE_THREADS_Y) {
        let corner = cell_of_thread(tile, thread, row);
        let position = position_from_point(vec2f(corner));
        var nearest = distance_to_obstacles(position);
        // An obstacle that stands on a wall is carried on into it, or particles would slide in between.
        let off_the_wall = clamp(position, vec2f(grid.cell_size), grid.tank - grid.cell_size);
        if any(off_the_wall != position) {
            nearest = min(nearest, distance_to_obstacles(off_the_wall));
        }
        clearance[cell_index(corner)] = nearest;
    }
}
