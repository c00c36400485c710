// Small things that any effect with millions of particles needs.

const PARTICLE_THREADS = 256u;

// Particles are summed as integers, with this many units to a particle and to a unit of speed. The top speed keeps
// the sums in range.
const WEIGHT_UNITS = 1024.0;
const SPEED_UNITS = 256.0;
const TOP_SPEED = 30.0;

/// What a thread knows of its place in a pass.
struct Thread {
    @builtin(global_invocation_id) id: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
}

/// A thread's number. Millions of threads are dispatched as several rows.
fn flat_index(thread: Thread) -> u32 {
    return thread.id.x + thread.id.y * thread.workgroups.x * PARTICLE_THREADS;
}

/// The fraction of n times the golden ratio. Any run of these is spread evenly from 0 to 1.
fn golden(n: u32) -> f32 {
    return f32((n * 2654435769u) >> 8u) / 16777216.0;
}

/// Reads the bits, since compilers may assume that floats are never NaN. Whatever an edit to the solver computes,
/// the particles stay finite and the next edit finds them.
fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u;
}

fn finite_or(value: vec2f, otherwise: vec2f) -> vec2f {
    return select(otherwise, value, is_finite(value.x + value.y));
}

fn finite_or3(value: vec3f, otherwise: vec3f) -> vec3f {
    return select(otherwise, value, is_finite(value.x + value.y + value.z));
}
