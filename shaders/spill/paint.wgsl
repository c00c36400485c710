// Gives the vessel the mesh's own colours, and lays the spray over the light that shade.wgsl found.

#include "drops.wgsl"
#include "room.wgsl"
#include "lib/mesh/looks.wgsl"

@group(0) @binding(0) var<storage> spray: array<u32>;
// The fourth channel is the distance to the first thing seen.
@group(0) @binding(1) var plain_light: texture_2d<f32>;
@group(0) @binding(2) var painted_light: texture_2d<f32>;
@group(0) @binding(3) var paint_spots: texture_2d<f32>;
@group(0) @binding(4) var lit: texture_storage_2d<rgba8unorm, write>;

/// Glass has taken its `shell_color` already, by its thickness.
fn paint_at(spot: vec4f) -> vec3f {
    let plain = select(vec3f(1.0), media.shell_color, media.shell == OPAQUE);
    return linear_from_srgb(color_near(spot.xyz, field.field_step, spot.w, plain));
}

/// A drop is a lens, which shows the bright floor at its top and the dark room at its bottom.
fn with_spray(light: vec3f, drop: Drop, nearest: f32) -> vec3f {
    let color = clearness(0.3) * mix(0.25, 2.6, drop.height * drop.height);
    return mix(light, color, 0.8 * drop.coverage * f32(drop.distance < nearest));
}

@compute @workgroup_size(8, 8)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(lit);
    let pixel = min(id.xy, size - 1);
    let plain = textureLoad(plain_light, pixel, 0);
    var painted = textureLoad(painted_light, pixel, 0).rgb;
    if any(painted != vec3f(0.0)) {
        painted *= paint_at(textureLoad(paint_spots, pixel, 0));
    }
    let light = with_spray(plain.rgb + painted, unpacked_drop(spray[pixel.x + pixel.y * size.x]), plain.w);
    let color = dither(srgb_from_linear(tone_map(light)), vec2f(pixel));
    textureStore(lit, pixel, vec4f(color, 1.0));
}
