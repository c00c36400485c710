// Smooths the stairs that one ray to a pixel leaves along edges, and writes the picture.
//
// A true edge runs straight from the middle of one step to the middle of the next, and so takes a wedge
// out of the pixels near each. A pixel finds the ends of its stair, and mixes in that much of its neighbour.

#include "lib/alpha.wgsl"
#include "lib/color.wgsl"

// sRGB. Its alpha is straight, and counts only where alpha is wanted.
@group(0) @binding(0) var lit: texture_2d<f32>;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var<uniform> wants_alpha: u32;

const FAINTEST_EDGE = 0.04;
const LONGEST_STAIR = 12;

/// Times its alpha, so that it can be mixed.
fn lit_at(pixel: vec2i) -> vec4f {
    let color = textureLoad(lit, clamp(pixel, vec2i(0), vec2i(textureDimensions(lit)) - 1), 0);
    return vec4f(color.rgb, 1.0) * select(1.0, color.a, wants_alpha != 0);
}

/// Alpha counts too, since even a black solid has an edge against nothing.
fn brightness(color: vec4f) -> f32 {
    return luminance(color.rgb) + color.a;
}

/// The brightness some steps to the left and right of `in_row`, and above and below `in_column`.
fn around(in_row: vec2i, in_column: vec2i, steps: i32) -> vec4f {
    let x = vec2i(steps, 0);
    return vec4f(
        brightness(lit_at(in_row - x)),
        brightness(lit_at(in_row + x)),
        brightness(lit_at(in_column - x.yx)),
        brightness(lit_at(in_column + x.yx)),
    );
}

/// How much to take from the neighbour across a level edge, and from the one across an upright edge.
/// `across` leads to each of them, and `contrast` is how much brighter they are.
fn wedges(pixel: vec2i, own: f32, across: vec2i, contrast: vec2f) -> vec2f {
    // Both edges are followed both ways at once: left, right, up and down.
    let is_edge = abs(contrast) >= vec2f(FAINTEST_EDGE);
    let per_contrast = (1.0 / select(vec2f(1.0), contrast, is_edge)).xxyy;
    var goes_on = is_edge.xxyy;
    var ends = vec4f(0.5);
    var steps_in = vec4(false);
    for (var steps = 1; ; steps++) {
        // 0 is as bright as this pixel, and 1 as its neighbour.
        let this_side = (around(pixel, pixel, steps) - own) * per_contrast;
        let that_side = (around(pixel + vec2i(0, across.y), pixel + vec2i(across.x, 0), steps) - own) * per_contrast;
        let ends_here = goes_on & (that_side - this_side < vec4f(0.5));
        steps_in |= ends_here & (this_side + that_side > vec4f(1.0));
        goes_on &= !ends_here;
        ends += vec4f(goes_on);
        if !any(goes_on) || steps == LONGEST_STAIR {
            break;
        }
    }
    let stairs = (ends.xz + ends.yw).xxyy;
    // A stair of one pixel is a diagonal, which takes just a corner off.
    let areas = select(max(0.5 - ends / stairs, vec4f(0.0)), vec4f(0.125), stairs == vec4f(1.0));
    let shares = areas * vec4f(steps_in);
    return shares.xz + shares.yw;
}

fn smoothed(pixel: vec2i) -> vec4f {
    let own = lit_at(pixel);
    let contrasts = abs(around(pixel, pixel, 1) - brightness(own));
    if all(contrasts < vec4f(FAINTEST_EDGE)) {
        return own;
    }
    let across = select(vec2i(-1), vec2i(1), contrasts.yw > contrasts.xz);
    let over = lit_at(pixel + vec2i(0, across.y));
    let beside = lit_at(pixel + vec2i(across.x, 0));
    let contrast = vec2f(brightness(over), brightness(beside)) - brightness(own);
    let shares = wedges(pixel, brightness(own), across, contrast);
    return mat3x4f(own, over, beside) * vec3f(1.0 - shares.x - shares.y, shares);
}

@compute @workgroup_size(8, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    textureStore(picture, id.xy, straight_alpha(smoothed(vec2i(id.xy))));
}
