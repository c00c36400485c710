// Gives the vessel the mesh's own colours, and lays the spray over the light that shade.wgsl found.

#include "drops.wgsl"
#include "room.wgsl"
#include "lib/alpha.wgsl"
#include "lib/mesh/looks.wgsl"

@group(0) @binding(0) var<storage> spray: array<u32>;
// The fourth channel is the distance to the first thing seen.
@group(0) @binding(1) var plain_light: texture_2d<f32>;
// The fourth channel is the share of what is behind the picture that comes through.
@group(0) @binding(2) var painted_light: texture_2d<f32>;
@group(0) @binding(3) var paint_spots: texture_2d<f32>;
@group(0) @binding(4) var lit: texture_storage_2d<rgba8unorm, write>;

// The light that is taken to come from behind the picture, where alpha is wanted.
const GREY = 0.5;

/// Glass has taken its `shell_color` already, by its thickness.
fn paint_at(spot: vec4f) -> vec3f {
    let plain = select(vec3f(1.0), media.shell_color, media.shell == OPAQUE);
    return linear_from_srgb(color_near(spot.xyz, field.field_step, spot.w, plain));
}

/// Alpha cannot tint, so what a stain lets through of only some colours becomes light of its own.
fn painted_with(paint: vec3f, layer: vec4f) -> vec4f {
    return vec4f(layer.rgb * paint + GREY * layer.w * (paint - least(paint)), layer.w * least(paint));
}

/// A drop is a lens, which shows the bright floor at its top and the dark room at its bottom.
fn with_spray(layer: vec4f, drop: Drop, nearest: f32) -> vec4f {
    let color = clearness(0.3) * mix(0.25, 2.6, drop.height * drop.height);
    return mix(layer, vec4f(color, 0.0), 0.8 * drop.coverage * f32(drop.distance < nearest));
}

/// Pictures are laid over each other in sRGB, which is near the root of light. There, a faint light adds far less to
/// grey than it does to black.
fn color_of(layer: vec4f) -> vec4f {
    let behind = vec3f(GREY * layer.w);
    let added = srgb_from_linear(tone_map(layer.rgb + behind)) - srgb_from_linear(tone_map(behind));
    return straight_alpha(vec4f(added, 1.0 - sqrt(layer.w)));
}

@compute @workgroup_size(8, 8)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(lit);
    let pixel = min(id.xy, size - 1);
    let plain = textureLoad(plain_light, pixel, 0);
    let spot = textureLoad(paint_spots, pixel, 0);
    var painted = textureLoad(painted_light, pixel, 0);
    if spot.w > 0.0 {
        painted = painted_with(paint_at(spot), painted);
    }
    let layer = with_spray(vec4f(plain.rgb, 0.0) + painted, unpacked_drop(spray[pixel.x + pixel.y * size.x]), plain.w);
    let color = color_of(layer);
    textureStore(lit, pixel, vec4f(dither(color.rgb, vec2f(pixel)), color.a));
}
