// Smooth random fields, with features about one unit across.

#include "hash.wgsl"

/// Gradient noise over the plane, from -1 to 1.
fn noise2(point: vec2f) -> f32 {
    let cell = vec2i(floor(point));
    let within = fract(point);
    let blend = noise_ease(vec3f(within, 0.0));
    let low = mix(noise_ramp2(cell, within, vec2i(0, 0)), noise_ramp2(cell, within, vec2i(1, 0)), blend.x);
    let high = mix(noise_ramp2(cell, within, vec2i(0, 1)), noise_ramp2(cell, within, vec2i(1, 1)), blend.x);
    return mix(low, high, blend.y);
}

/// Gradient noise through space, from about -1 to 1.
fn noise3(point: vec3f) -> f32 {
    let cell = vec3i(floor(point));
    let within = fract(point);
    let blend = noise_ease(within);
    let near = mix(noise_edge(cell, within, 0, 0), noise_edge(cell, within, 1, 0), blend.y);
    let far = mix(noise_edge(cell, within, 0, 1), noise_edge(cell, within, 1, 1), blend.y);
    let both = mix(near, far, blend.z);
    return mix(both.x, both.y, blend.x);
}

/// Clouds: `octaves` layers of `noise2`, each twice as fine and half as strong as the last. From -1 to 1.
fn fractal_noise2(point: vec2f, octaves: i32) -> f32 {
    // Turning each layer keeps the grids from lining up.
    const FINER = mat2x2f(1.2, 1.6, -1.6, 1.2);
    var place = point;
    var strength = 0.5;
    var sum = 0.0;
    for (var octave = 0; octave < octaves; octave++) {
        sum += strength * noise2(place);
        place = FINER * place + 0.37;
        strength *= 0.5;
    }
    return sum;
}

/// Cells: the distance to the nearest of a scatter of points, one to each unit square.
fn cell_noise2(point: vec2f) -> f32 {
    let cell = vec2i(floor(point));
    var nearest = 2.0;
    for (var i = 0; i < 9; i++) {
        let neighbour = vec2i(i % 3, i / 3) - 1;
        nearest = min(nearest, distance(fract(point), vec2f(neighbour) + random2(hash2(cell + neighbour))));
    }
    return nearest;
}

// Level, and without curvature, at both ends, so that the grid leaves no creases in lighting.
fn noise_ease(t: vec3f) -> vec3f {
    return t * t * t * (10.0 + t * (6.0 * t - 15.0));
}

// The height of a plane that passes through a cell's corner at a random slope.
fn noise_ramp2(cell: vec2i, within: vec2f, corner: vec2i) -> f32 {
    return dot(noise_slope(hash2(cell + corner)).xy, within - vec2f(corner));
}

fn noise_ramp3(cell: vec3i, within: vec3f, corner: vec3i) -> f32 {
    return dot(noise_slope(hash3(cell + corner)), within - vec3f(corner));
}

// Both ends of one of the four edges of a cell that run along x.
fn noise_edge(cell: vec3i, within: vec3f, y: i32, z: i32) -> vec2f {
    return vec2f(noise_ramp3(cell, within, vec3i(0, y, z)), noise_ramp3(cell, within, vec3i(1, y, z)));
}

fn noise_slope(seed: u32) -> vec3f {
    return vec3f((vec3u(seed) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) / 511.5 - 1.0;
}
