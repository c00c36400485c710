// The Gray-Scott reaction. Each cell holds food (x) and coral (y). Both spread to their neighbours,
// coral turns food into more coral, fresh food flows in, and coral dies away.

#include "lib/noise.wgsl"

struct Params {
    time: f32,
    resolution: vec2f,
    mouse: vec3f,
    /// How fast food flows in. @range(0.02, 0.07) @default(0.043) @step(0.0005)
    feed: f32,
    /// How fast coral dies: less gives a mesh, more gives spots.
    /// @range(0.055, 0.067) @default(0.0622) @step(0.0001)
    decay: f32,
    /// How much the decay differs from place to place, in slow tides. @range(0, 1) @default(0.6)
    tides: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var chemicals: texture_2d<f32>;

const SPREAD = vec2f(0.21, 0.105);
const WATER = vec4f(1.0, 0.0, 0.0, 0.0);
const SPORE = vec4f(0.4, 0.4, 0.0, 0.0);

@fragment
fn seed(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return select(WATER, SPORE, cell_noise2(pixel.xy / 70.0 + 3.0) < 0.07);
}

fn at(cell: vec2i) -> vec2f {
    return textureLoad(chemicals, clamp(cell, vec2i(0), vec2i(u.resolution) - 1), 0).xy;
}

@fragment
fn react(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let cell = vec2i(pixel.xy);
    let here = at(cell);
    let beside = at(cell + vec2i(1, 0)) + at(cell - vec2i(1, 0));
    let around = beside + at(cell + vec2i(0, 1)) + at(cell - vec2i(0, 1));

    // A spore lands somewhere each second, so that the coral comes back if it has died out.
    if here.x > 0.98 && distance(pixel.xy, random2(u32(u.time)) * u.resolution) < 5.0 {
        return SPORE;
    }

    // The tide goes round in two minutes, and so meets itself when the clock wraps.
    let angle = radians(360.0) * fract(u.time / 120.0);
    let place = pixel.xy / u.resolution.y;
    let tide = dot(sin(5.0 * place + angle), cos(3.0 * place.yx - angle));
    let is_cut = u.mouse.z > 0.0 && distance(pixel.xy, u.mouse.xy) < 0.06 * u.resolution.y;
    let decay = u.decay + 0.0022 * u.tides * tide + select(0.0, 0.1, is_cut);

    let eaten = here.x * here.y * here.y;
    let reaction = vec2f(u.feed * (1.0 - here.x) - eaten, eaten - (u.feed + decay) * here.y);
    return vec4f(saturate(here + SPREAD * (around - 4.0 * here) + reaction), 0.0, 0.0);
}
