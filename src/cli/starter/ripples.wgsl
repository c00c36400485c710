// Two sets of ripples that cross. Change anything and save: the picture follows at once.

// The built-in library has noise, distance functions and colour helpers.
#include "lib/noise.wgsl"

struct Params {
    // Cutwater fills in its inputs, such as `time`, `delta_time`, `frame`, `resolution` and `mouse`.
    time: f32,
    resolution: vec2f,

    // A member that is not an input is a control on the panel, and a value in the API.

    /// Rings from the top of the picture to the bottom. @range(1, 40) @default(9)
    rings: f32,
    /// How far noise bends the rings. @range(0, 1) @default(0.25)
    wobble: f32,
    /// @color @default(0.02, 0.07, 0.16)
    trough: vec3f,
    /// @color @default(0.4, 0.88, 0.92)
    crest: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;

const TURN = 6.2831853;

// The height at `point`, from -1 to 1, of rings that spread from `source` and die away.
fn ripple(point: vec2f, source: vec2f) -> f32 {
    let reach = distance(point, source);
    return sin(TURN * (reach * u.rings - 0.4 * u.time)) * exp(-1.5 * reach);
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    // (0, 0) is the centre, and the picture is one unit high.
    let point = (pixel.xy - 0.5 * u.resolution) / u.resolution.y;
    let bent = point + 0.1 * u.wobble * noise2(3.0 * point + 0.1 * u.time);

    let height = ripple(bent, vec2f(-0.3, 0.08)) + ripple(bent, vec2f(0.3, -0.08));
    return vec4f(mix(u.trough, u.crest, smoothstep(-0.5, 1.3, height)), 1.0);
}
