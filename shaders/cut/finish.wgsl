// Smooths the stairs that one ray to a pixel leaves along edges, and writes the picture.

#include "lib/color.wgsl"

// Linear light, with its brightness in alpha.
@group(0) @binding(1) var lit: texture_2d<f32>;
@group(0) @binding(2) var picture: texture_storage_2d<rgba8unorm, write>;

const FAINTEST_EDGE = 0.025;
const LONGEST_STAIR = 16;

fn lit_at(pixel: vec2i) -> vec4f {
    return textureLoad(lit, clamp(pixel, vec2i(0), vec2i(textureDimensions(lit)) - 1), 0);
}

/// Follows the edge between `pixel` and the one `across` it to the end of its stair. Gives the distance,
/// which is positive if the edge steps into this pixel's row there, and negative if it steps away.
fn stair_end(pixel: vec2i, across: vec2i, along: vec2i, own: f32, other: f32) -> f32 {
    var steps = 1;
    var sides = vec2f(0.0, 1.0);
    for (; steps < LONGEST_STAIR; steps++) {
        let there = pixel + steps * along;
        sides = (vec2f(lit_at(there).a, lit_at(there + across).a) - own) / (other - own);
        if sides.y - sides.x < 0.5 {
            break;
        }
    }
    return (f32(steps) - 0.5) * select(-1.0, 1.0, sides.x + sides.y > 1.0);
}

fn smoothed(pixel: vec2i) -> vec3f {
    let own = lit_at(pixel);
    let left = lit_at(pixel - vec2i(1, 0));
    let right = lit_at(pixel + vec2i(1, 0));
    let above = lit_at(pixel - vec2i(0, 1));
    let below = lit_at(pixel + vec2i(0, 1));
    let contrast = abs(vec4f(left.a, right.a, above.a, below.a) - own.a);
    let strongest = max(contrast.xz, contrast.yw);
    if max(strongest.x, strongest.y) < FAINTEST_EDGE {
        return own.rgb;
    }

    // A true edge runs straight from the middle of one step to the middle of the next, and so takes
    // a wedge out of the pixels near each. A pixel at a corner has such an edge on two sides.
    var light = own.rgb;
    for (var axis = 0; axis < 2; axis++) {
        let is_upright = axis == 0;
        let is_after = select(contrast.w > contrast.z, contrast.y > contrast.x, is_upright);
        let other = select(select(above, below, is_after), select(left, right, is_after), is_upright);
        if abs(other.a - own.a) >= FAINTEST_EDGE {
            let along = vec2i(axis, 1 - axis);
            let across = along.yx * select(-1, 1, is_after);
            let ends = vec2f(stair_end(pixel, across, along, own.a, other.a), stair_end(pixel, across, -along, own.a, other.a));
            let stair = abs(ends.x) + abs(ends.y);
            let wedges = select(vec2f(0.0), max(0.5 - ends / stair, vec2f(0.0)), ends > vec2f(0.0));
            let diagonal = select(0.0, 0.14, stair == 1.0 && max(ends.x, ends.y) > 0.0);
            light += (other.rgb - own.rgb) * (wedges.x + wedges.y + diagonal);
        }
    }
    return light;
}

fn show(pixel: vec2u, light: vec3f) {
    textureStore(picture, pixel, vec4f(dither(srgb_from_linear(light), vec2f(pixel)), 1.0));
}

@compute @workgroup_size(8, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    show(id.xy, smoothed(vec2i(id.xy)));
}

/// The mean of several samples has true edges already.
@compute @workgroup_size(8, 8)
fn finish_mean(@builtin(global_invocation_id) id: vec3u) {
    show(id.xy, lit_at(vec2i(id.xy)).rgb);
}
