// Lights the chemicals as a wet relief.

#include "lib/alpha.wgsl"
#include "lib/color.wgsl"
#include "lib/noise.wgsl"

struct Params {
    resolution: vec2f,
    wants_alpha: u32,
    /// The water between the ridges. @color @default(0.02, 0.12, 0.24)
    water: vec3f,
    /// The coral in some patches. @color @default(0.05, 0.68, 0.72)
    cool: vec3f,
    /// The coral in others. @color @default(1, 0.33, 0.36)
    warm: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var chemicals: texture_2d<f32>;

const IVORY = vec3f(1.0, 0.86, 0.6);
const SUN = normalize(vec3f(-0.5, -0.6, 0.7));

/// The coral at a place between cells (x) and its slope (yz), from a smooth curve through the nine nearest.
fn relief(place: vec2f) -> vec3f {
    let last = vec2i(textureDimensions(chemicals)) - 1;
    let t = fract(place);
    let weights = array(0.5 * (1.0 - t) * (1.0 - t), 0.5 + t - t * t, 0.5 * t * t);
    let slopes = array(t - 1.0, 1.0 - 2.0 * t, t);
    var sum = vec3f(0.0);
    for (var y = 0; y < 3; y++) {
        for (var x = 0; x < 3; x++) {
            let cell = clamp(vec2i(floor(place)) + vec2i(x, y) - 1, vec2i(0), last);
            let share = vec3f(weights[x].x, slopes[x].x, weights[x].x) * vec3f(weights[y].yy, slopes[y].y);
            sum += share * textureLoad(chemicals, cell, 0).y;
        }
    }
    return sum;
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let uv = pixel.xy / u.resolution;
    let place = uv * vec2f(textureDimensions(chemicals));
    let coral = relief(place);
    let normal = normalize(vec3f(-11.0 * coral.yz, 1.0));

    let solid = smoothstep(0.1, 0.16, coral.x);
    let warmth = 0.5 + 0.7 * (uv.x - uv.y) + noise2(place / 130.0 + 7.3);
    let skin = linear_from_srgb(gradient3(u.cool, IVORY, u.warm, warmth));
    let gleam = pow(max(dot(normal, normalize(SUN + vec3f(0.0, 0.0, 1.0))), 0.0), 60.0);
    let lit = skin * (0.2 + 2.4 * pow(max(dot(normal, SUN), 0.0), 2.0)) + 1.2 * gleam;
    let sunlit = 1.0 - smoothstep(0.0, 0.25, relief(place + 3.5 * SUN.xy).x);
    let depths = linear_from_srgb(u.water) * (0.3 + 1.7 * sunlit);

    let vignette = 1.15 - 1.5 * dot(uv - 0.5, uv - 0.5);
    if u.wants_alpha != 0 {
        let shadow = vec4f(0.0, 0.0, 0.0, 0.55 * (1.0 - sunlit));
        return straight_alpha(mix(shadow, vec4f(srgb_from_linear(tone_map(vignette * lit)), 1.0), solid));
    }
    return vec4f(dither(srgb_from_linear(tone_map(vignette * mix(depths, lit, solid))), pixel.xy), 1.0);
}
