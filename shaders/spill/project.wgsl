// Lets the pressure act on the faces. Then the faces in the air and in the solids get a flow from their neighbours,
// since the outermost particles read those too.

#include "solids.wgsl"
#include "stencil.wgsl"
#include "lib/solver/surface.wgsl"

struct Kick {
    flow: Flow,
    // Per face: 1 if there is a pressure to act on it.
    is_known: vec3f,
}

@group(0) @binding(0) var<storage> contents: array<Contents>;
@group(0) @binding(1) var<storage> solution: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> kicks: array<Kick>;
@group(0) @binding(3) var<storage, read_write> flow: array<Flow>;
@group(0) @binding(4) var<storage, read_write> pressures: array<f32>;
@group(0) @binding(5) var<storage> residual: array<vec2f>;

// A face that is less open than this takes its velocity from its neighbours.
const NARROW = 0.3;
// In cells.
const LONGEST_SHIFT = 1.0;

fn is_wide(index: u32) -> vec3<bool> {
    return contents[index].open >= vec3f(NARROW);
}

/// A cell's solution, as it acts on the face toward `other`. Crowding that the solver has left unbalanced in a cell at
/// the surface goes out to the air. Otherwise each substep would stretch the top layer a little, until it boiled.
fn solution_toward(index: u32, other: u32) -> vec2f {
    if !is_liquid(index) || is_liquid(other) {
        return solution[index];
    }
    let to_liquid = equations[index].back + onward_conductances(neighbours_on(0, cell_of(index)));
    let to_air = equations[index].diagonal - total(to_liquid);
    return solution[index] + vec2f(0.0, residual[index].y / max(to_air, 1.0));
}

/// The change of velocity and the shift at the face between two cells, and then 1 if they are known.
fn kick_between(behind: u32, index: u32) -> vec3f {
    let gain = gain_between(contents[behind].fill, contents[index].fill);
    return vec3f(gain * (solution_toward(behind, index) - solution_toward(index, behind)), sign(gain));
}

@compute @workgroup_size(CELL_THREADS)
fn kick(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        let back = neighbours_on(0, cell_of(index)).back;
        let faces = mat3x3f(kick_between(back.x, index), kick_between(back.y, index), kick_between(back.z, index));
        let parts = transpose(faces);
        let wide = vec3f(is_wide(index));
        let shift = clamp(parts[1], vec3f(-LONGEST_SHIFT), vec3f(LONGEST_SHIFT));
        kicks[index] = Kick(Flow(wide * parts[0], wide * shift), wide * parts[2]);
    }
}

/// A face in the air moves with the liquid beside it. With a velocity of its own, the kicks would lift a lone particle
/// ever faster. A narrow face takes the mean of the wide, wet ones around. Where there are none, each keeps its own.
fn flow_around(index: u32, cell: vec3i) -> Flow {
    var kick = Kick();
    var in_liquid = vec3f(0.0);
    // No pressure holds a narrow face up, so it must not keep what gravity gave it, or a corner would stir the rest.
    let fallen = sign(contents[index].open) * gravity_at(position_from_point(vec3f(cell) + 0.5)) * lattice.dt;
    var mass = vec3f(1e-6);
    var momentum = mass * (contents[index].velocity - fallen);
    for (var side = 0u; side < 6; side++) {
        let neighbour = index_of(cell + side_step(side));
        kick.flow.velocity += kicks[neighbour].flow.velocity;
        kick.flow.shift += kicks[neighbour].flow.shift;
        kick.is_known += kicks[neighbour].is_known;
        in_liquid += kicks[neighbour].is_known * contents[neighbour].velocity;
        let weight = contents[neighbour].mass * vec3f(is_wide(neighbour));
        mass += weight;
        momentum += weight * contents[neighbour].velocity;
    }
    let known = max(kick.is_known, vec3f(1.0));
    let in_air = select(contents[index].velocity, in_liquid / known, kick.is_known > vec3f(0.0));
    let velocity = select(momentum / mass, in_air, is_wide(index));
    return Flow(velocity + kick.flow.velocity / known, kick.flow.shift / known);
}

fn flow_at(index: u32) -> Flow {
    let is_known = kicks[index].is_known > vec3f(0.0);
    let own = Flow(contents[index].velocity + kicks[index].flow.velocity, kicks[index].flow.shift);
    if all(is_known) {
        return own;
    }
    let around = flow_around(index, cell_of(index));
    return Flow(select(around.velocity, own.velocity, is_known), select(around.shift, own.shift, is_known));
}

@compute @workgroup_size(CELL_THREADS)
fn project(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        flow[index] = flow_at(index);
        pressures[index] = solution[index].x;
    }
}

/// Liquid slides along a solid and cannot enter it. It may leave one that hangs over it.
fn sliding_flow(free: Flow, position: vec3f) -> Flow {
    let solid = nearest_solid(position);
    var outward = dot(free.velocity - solid.velocity, solid.normal);
    if is_roof(position, solid.normal) {
        outward = min(outward, 0.0);
    }
    return Flow(free.velocity - outward * solid.normal, free.shift - dot(free.shift, solid.normal) * solid.normal);
}

fn slide_cell(index: u32) {
    let free = flow[index];
    let axes_to_try = select(3u, 0u, all(is_wide(index)));
    for (var axis = 0u; axis < axes_to_try; axis++) {
        if !is_wide(index)[axis] {
            let sliding = sliding_flow(free, position_from_point(vec3f(cell_of(index)) + face_middle(axis)));
            flow[index].velocity[axis] = sliding.velocity[axis];
            flow[index].shift[axis] = sliding.shift[axis];
        }
    }
}

@compute @workgroup_size(CELL_THREADS)
fn slide(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        slide_cell(index);
    }
}
