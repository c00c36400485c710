// A reset: fills the column with liquid, but for where something solid stands.

#include "scatter.wgsl"
#include "solids.wgsl"

struct Column {
    seeds: u32,
    seeded: vec2f,
}
@group(0) @binding(1) var<uniform> u: Column;
@group(0) @binding(2) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(3) var<storage> rigid_bodies: array<Body>;

fn is_free(position: vec2f) -> bool {
    var free = distance_to_obstacles(position) > 0.0;
    for (var i = 0u; i < grid.bodies_count; i++) {
        free = free && body_distance(rigid_bodies[i], position) > 0.0;
    }
    return free;
}

// Rows of particles would open into gaps as the liquid stretches. Placed by the golden ratio, they stay even.
@compute @workgroup_size(PARTICLE_THREADS)
fn seed(thread: Thread) {
    let index = flat_index(thread);
    let position = vec2f(golden(index + 1u), (f32(index) + 0.5) / f32(u.seeds)) * u.seeded;
    if index < u.seeds && is_free(position) {
        particles[index] = Particle(position, vec2f(0.0), 0.0, 1u);
        scatter(position, vec2f(0.0), mat2x2f());
    }
    finish_scattering(index % PARTICLE_THREADS);
}
