// One thread moves each particle. All are born on a ring and ride the same wind, so together they make a
// sheet, which the wind stretches and folds.

#include "particle.wgsl"

struct Params {
    time: f32,
    delta_time: f32,
    /// How fast the wind blows. @range(0, 1) @default(0.17)
    wind: f32,
    /// How strong the small eddies are beside the large. @range(0, 1) @default(0.6)
    eddies: f32,
    /// Seconds that a particle lives. @range(1, 12) @default(6)
    lifetime: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;

/// No component depends on its own axis, so the wind neither gathers nor scatters what it carries.
fn swirl(point: vec3f) -> vec3f {
    return sin(point.yzx) + cos(point.zxy);
}

fn wind_at(point: vec3f, time: f32) -> vec3f {
    // Whole turns in a minute meet themselves when the clock wraps.
    let phase = radians(360.0) * fract(time / 60.0) * vec3f(3.0, -4.0, 5.0);
    let large = swirl(2.6 * point + phase);
    let small = swirl(6.1 * point - 2.0 * phase.yzx + 1.0);
    return u.wind * (large + u.eddies * small);
}

fn carried(point: vec3f, time: f32, seconds: f32) -> vec3f {
    let halfway = point + 0.5 * seconds * wind_at(point, time);
    return point + seconds * wind_at(halfway, time + 0.5 * seconds);
}

/// The particle as it would be had it been born `age` of a lifetime ago.
fn born(index: u32, age: f32, strides: i32) -> Particle {
    let angle = radians(360.0) * birthplace(index);
    var position = vec3f(1.5 * cos(angle), 0.0, 1.5 * sin(angle));
    let stride = age * u.lifetime / f32(strides);
    for (var left = strides; left > 0; left--) {
        position = carried(position, u.time - f32(left) * stride, stride);
    }
    return Particle(position, age);
}

@compute @workgroup_size(PARTICLE_THREADS)
fn scatter(thread: Thread) {
    let index = flat_index(thread);
    if index < arrayLength(&particles) {
        particles[index] = born(index, f32(index) / f32(arrayLength(&particles)), 24);
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn drift(thread: Thread) {
    let index = flat_index(thread);
    if index >= arrayLength(&particles) {
        return;
    }
    let age = particles[index].age + u.delta_time / u.lifetime;
    if age < 1.0 {
        let position = carried(particles[index].position, u.time - u.delta_time, u.delta_time);
        particles[index] = Particle(position, age);
    } else {
        particles[index] = born(index, fract(age), 1);
    }
}
