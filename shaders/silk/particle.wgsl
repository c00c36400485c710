// What the passes share.

struct Particle {
    position: vec3f,
    /// From 0 at birth to 1, when it is born again.
    age: f32,
}

const WORKGROUP_SIZE = 256u;

/// Where on the ring a particle is born, in turns.
fn birthplace(index: u32) -> f32 {
    // Steps of the golden ratio fill a circle more evenly than random numbers do.
    return f32(index * 0x9e3779b9u) / 4294967296.0;
}

/// A long dispatch is folded into rows.
fn particle_index(thread: vec3u, workgroups: vec3u) -> u32 {
    return thread.x + thread.y * workgroups.x * WORKGROUP_SIZE;
}
