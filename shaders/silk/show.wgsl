// Each particle adds its light to a film, which is then developed. Where the sheet turns edge on, many land
// on one pixel, and that draws the folds.

#include "lib/alpha.wgsl"
#include "lib/color.wgsl"
#include "lib/sdf.wgsl"
#include "particle.wgsl"

struct Params {
    time: f32,
    resolution: vec2f,
    wants_alpha: u32,
    /// How bright the veil is. @range(0.1, 4) @default(1)
    exposure: f32,
    /// New particles. @color @default(1, 0.72, 0.35)
    young: vec3f,
    /// Those in the middle of their lives. @color @default(0.95, 0.25, 0.5)
    grown: vec3f,
    /// Those about to fade. @color @default(0.15, 0.55, 1)
    old: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var<storage> particles: array<Particle>;
@group(0) @binding(2) var<storage, read_write> film: array<Grains>;

// Threads that add to one pixel at once need atomics, and those hold only whole numbers.
struct Grains {
    red: atomic<u32>,
    green: atomic<u32>,
    blue: atomic<u32>,
}

const GRAINS_PER_PARTICLE = 1024.0;

fn add_light(pixel: vec2i, light: vec3f) {
    if all(pixel >= vec2i(0)) && all(pixel < vec2i(u.resolution)) {
        let at = pixel.x + pixel.y * i32(u.resolution.x);
        let grains = vec3u(GRAINS_PER_PARTICLE * light);
        atomicAdd(&film[at].red, grains.r);
        atomicAdd(&film[at].green, grains.g);
        atomicAdd(&film[at].blue, grains.b);
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn expose(thread: Thread) {
    let index = flat_index(thread);
    if index >= arrayLength(&particles) {
        return;
    }
    let particle = particles[index];
    let turned = rotate3(particle.position, vec3f(0.0, 1.0, 0.0), radians(360.0) * fract(u.time / 90.0));
    let seen = rotate3(turned, vec3f(1.0, 0.0, 0.0), 0.55);
    let projected = 1.65 * vec2f(seen.x, -seen.y - 0.1) / max(6.0 - seen.z, 0.1);
    let place = 0.5 * u.resolution + u.resolution.y * projected;

    let fade = smoothstep(0.0, 0.1, particle.age) * (1.0 - smoothstep(0.6, 1.0, particle.age));
    let weave = 0.65 + 0.35 * sin(radians(360.0) * 180.0 * birthplace(index));
    let light = fade * weave * linear_from_srgb(gradient3(u.young, u.grown, u.old, 1.3 * particle.age));
    // Sharing the light among four pixels lets it move smoothly between them.
    for (var i = 0; i < 4; i++) {
        let pixel = floor(place - 0.5) + vec2f(vec2i(i % 2, i / 2));
        let share = 1.0 - abs(pixel + 0.5 - place);
        add_light(vec2i(pixel), share.x * share.y * light);
    }
}

@fragment
fn develop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = i32(pixel.x) + i32(pixel.y) * i32(u.resolution.x);
    let grains = vec3u(atomicLoad(&film[at].red), atomicLoad(&film[at].green), atomicLoad(&film[at].blue));
    // The same brightness for any number of particles and any size of picture.
    let gain = 0.5 * u.exposure * u.resolution.y * u.resolution.y / f32(arrayLength(&particles));
    let background = f32(u.wants_alpha == 0);
    let glow = background * 0.025 * exp(-3.0 * distance(pixel.xy / u.resolution, vec2f(0.5)));
    let light = glow * linear_from_srgb(u.old) + gain * vec3f(grains) / GRAINS_PER_PARTICLE;
    let color = straight_alpha(vec4f(srgb_from_linear(tone_map(light)), background));
    return vec4f(dither(color.rgb, pixel.xy), color.a);
}
