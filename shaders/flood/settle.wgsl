// The end of a step: each mover goes back to its place in `particles`, unless it has reached a drain.

#include "grid.wgsl"
#include "openings.wgsl"

struct Params {
    drains_count: u32,
    /// How long foam lasts, in seconds. @range(0.05, 10) @default(0.8)
    foam_life: f32,
}
@group(0) @binding(1) var<uniform> u: Params;
@group(0) @binding(2) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(3) var<storage> movers: Movers;
@group(0) @binding(4) var<storage> cells: array<Cell>;

const STEP = 1.0 / 60.0;

// Foam forms where liquid is jolted, or is fast and mixed with air.
fn foam(before: Particle, now: Mover) -> f32 {
    let cell = cell_index(vec2i(point_from_position(now.position)));
    let jolted = smoothstep(30.0, 150.0, distance(now.velocity, before.velocity) / STEP);
    let airy = smoothstep(0.25, 0.7, cells[cell].room - cells[cell].density);
    let fast = smoothstep(1.0, 4.0, length(now.velocity));
    return max(before.foam * exp(-STEP / u.foam_life), max(jolted, airy * fast));
}

fn is_drained(position: vec2f) -> bool {
    for (var i = 0u; i < u.drains_count; i++) {
        if distance(position, drains[i].position) < drains[i].radius {
            return true;
        }
    }
    return false;
}

@compute @workgroup_size(PARTICLE_THREADS)
fn settle(thread: Thread) {
    let index = flat_index(thread);
    if index < movers.count {
        let mover = movers.list[index];
        let alive = u32(!is_drained(mover.position));
        particles[mover.home] = Particle(mover.position, mover.velocity, foam(particles[mover.home], mover), alive);
    }
}
