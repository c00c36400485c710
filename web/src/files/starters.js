// What a new effect begins as.

const WGSL = `struct Params {
    time: f32,
    resolution: vec2f,
    /// Where the rings start. @handle(position) @range(0, 1) @default(0.5, 0.5)
    centre: vec2f,
    /// Rings across the picture's height. @range(1, 40) @default(8)
    rings: f32,
    /// @color @default(0.36, 0.81, 0.88)
    tint: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let reach = length(pixel.xy - u.centre * u.resolution) / u.resolution.y;
    let wave = 0.5 + 0.5 * cos(6.283 * reach * u.rings - 2.0 * u.time);
    return vec4f(u.tint * wave * exp(-2.5 * reach), 1.0);
}
`;

const GLSL = `/// Rings across the picture's height. @range(1, 40) @default(8)
uniform float rings;
/// @color @default(0.36, 0.81, 0.88)
uniform vec3 tint;

void mainImage(out vec4 color, in vec2 pixel) {
    float reach = length(pixel - 0.5 * iResolution.xy) / iResolution.y;
    float wave = 0.5 + 0.5 * cos(6.283 * reach * rings - 2.0 * iTime);
    color = vec4(tint * wave * exp(-2.5 * reach), 1.0);
}
`;

const MANIFEST = `description = "A dot that leaves a trail."

# A step runs 60 times a second, and what it writes lasts.
[[step]]
shader = "fade.wgsl"
target = "trail"
bind = { previous = "trail" }

# A draw makes the picture. Its variable "trail" gets the target of that name.
[[draw]]
shader = "show.wgsl"

[targets.trail]
format = "rgba16float"
`;

const FADE = `struct Params {
    time: f32,
    resolution: vec2f,
    /// The share of the trail that a step keeps. @range(0.8, 1) @default(0.98)
    keep: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var previous: texture_2d<f32>;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = (pixel.xy - u.resolution / 2.0) / u.resolution.y;
    let reach = distance(at, vec2f(0.6 * cos(u.time), 0.3 * sin(2.0 * u.time)));
    let spot = 1.0 - smoothstep(0.02, 0.05, reach);
    return max(textureLoad(previous, vec2i(pixel.xy), 0) * u.keep, vec4f(spot));
}
`;

const SHOW = `/// @color @default(0.36, 0.81, 0.88)
@group(0) @binding(0) var<uniform> tint: vec3f;
@group(0) @binding(1) var trail: texture_2d<f32>;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(tint * textureLoad(trail, vec2i(pixel.xy), 0).r, 1.0);
}
`;

/**
 * Each kind's files, by what follows the effect's name in their paths. A manifest comes after all that it names.
 * @type {Record<string, Record<string, string>>}
 */
export const STARTERS = {
  WGSL: { ".wgsl": WGSL },
  GLSL: { ".glsl": GLSL },
  "WGSL, two passes": { "/fade.wgsl": FADE, "/show.wgsl": SHOW, "/effect.toml": MANIFEST },
};
