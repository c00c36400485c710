// The life of a particle: seeded at a reset or emitted later, and kept until it meets a drain. It has one place in
// `particles` all that time.

#include "openings.wgsl"
#include "scatter.wgsl"
#include "solids.wgsl"

struct Params {
    frame: u32,
    seeds: u32,
    seeded: vec2f,
    emitters_count: u32,
    drains_count: u32,
    /// How long foam lasts, in seconds. @range(0.05, 10) @default(0.7)
    foam_life: f32,
}
@group(0) @binding(1) var<uniform> u: Params;
@group(0) @binding(2) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(3) var<storage> mover_count: u32;
@group(0) @binding(4) var<storage> movers: array<Mover>;
@group(0) @binding(5) var<storage> cells: array<Cell>;
@group(0) @binding(6) var<storage> obstacles: array<Obstacle>;
@group(0) @binding(7) var<storage> rigid_bodies: array<Body>;

const STEP = 1.0 / 60.0;
// Each emitting thread has this many places to itself, so no two can race for one. It matches effect.toml.
const PLACES_PER_LANE = 32u;

fn is_free(position: vec2f) -> bool {
    var free = all(position >= vec2f(0.0)) && all(position <= grid.tank);
    for (var i = 0u; i < grid.obstacles_count; i++) {
        free = free && obstacle_distance(thickened(obstacles[i]), position) > 0.0;
    }
    for (var i = 0u; i < grid.bodies_count; i++) {
        free = free && body_distance(rigid_bodies[i], position) > 0.0;
    }
    return free;
}

fn create(index: u32, position: vec2f, velocity: vec2f) {
    particles[index] = Particle(position, velocity, 0.0, 1u);
    scatter(position, velocity, mat2x2f());
}

// Rows of particles would open into gaps as the liquid stretches. Placed by the golden ratio, they stay even.
@compute @workgroup_size(PARTICLE_THREADS)
fn seed(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = flat_index(id, workgroups);
    let share = vec2f(golden(index + 1u), (f32(index) + 0.5) / f32(u.seeds));
    let position = share * u.seeded;
    if index < u.seeds && is_free(position) {
        create(index, position, vec2f(0.0));
    }
    finish_scattering(index % PARTICLE_THREADS);
}

// How many particles fill the length of jet that leaves in this step. The fraction is made up over several steps.
fn births(emitter: Emitter) -> u32 {
    return u32(2.0 * emitter.radius * length(emitter.velocity) * STEP / grid.particle_area + golden(u.frame));
}

fn emit_one(emitter: Emitter, birth: u32, lane: u32, lanes: u32) {
    let along = emitter.velocity * STEP * (f32(birth) + 0.5) / f32(births(emitter));
    let across = normalize(vec2f(-emitter.velocity.y, emitter.velocity.x)) * emitter.radius;
    let position = emitter.position + along + across * (2.0 * golden(birth - u.frame * births(emitter)) - 1.0);
    if !is_free(position) || cells[cell_index(vec2i(point_from_position(position)))].density > 1.5 {
        return;
    }
    for (var place = 0u; place < PLACES_PER_LANE; place++) {
        let index = lane + place * lanes;
        if index < arrayLength(&particles) && particles[index].alive == 0u {
            create(index, position, emitter.velocity);
            return;
        }
    }
}

// The step's births are numbered through all the emitters, and dealt to other lanes in each step.
@compute @workgroup_size(PARTICLE_THREADS)
fn emit(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let lane = flat_index(id, workgroups);
    let lanes = (arrayLength(&particles) + PLACES_PER_LANE - 1u) / PLACES_PER_LANE;
    var birth = (lane + u32(golden(u.frame) * f32(lanes))) % lanes;
    for (var i = 0u; i < u.emitters_count && lane < lanes; i++) {
        if birth < births(emitters[i]) {
            emit_one(emitters[i], birth, lane, lanes);
            break;
        }
        birth -= births(emitters[i]);
    }
    finish_scattering(lane % PARTICLE_THREADS);
}

// Foam forms where fast liquid is jolted, or is mixed with air.
fn foam(before: Particle, now: Mover) -> f32 {
    let cell = cell_index(vec2i(point_from_position(now.position)));
    let jolt = smoothstep(30.0, 150.0, distance(now.velocity, before.velocity) / STEP);
    let air = smoothstep(0.25, 0.7, cells[cell].room - cells[cell].density) * smoothstep(1.0, 4.0, length(now.velocity));
    return max(before.foam * exp(-STEP / u.foam_life), max(jolt, air));
}

// The end of a step: each mover goes home.
@compute @workgroup_size(PARTICLE_THREADS)
fn keep_or_drain(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = flat_index(id, workgroups);
    if index >= mover_count {
        return;
    }
    let mover = movers[index];
    var kept = true;
    for (var i = 0u; i < u.drains_count; i++) {
        kept = kept && distance(mover.position, drains[i].position) > drains[i].radius;
    }
    particles[mover.home] = Particle(mover.position, mover.velocity, foam(particles[mover.home], mover), u32(kept));
}
