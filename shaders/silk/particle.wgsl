// What the passes share.

#include "lib/solver/particles.wgsl"

struct Particle {
    position: vec3f,
    /// From 0 at birth to 1, when it is born again.
    age: f32,
}

/// Where on the ring a particle is born, in turns. The golden ratio fills it more evenly than random numbers do.
fn birthplace(index: u32) -> f32 {
    return golden(index);
}
