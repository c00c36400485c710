// Casts a ray at the solid for each pixel of one view.

#include "solid.wgsl"
#include "views.wgsl"

const FROM_EYE = 0u;
const FROM_LAMP = 1u;

struct Trace {
    view: u32,
    sample: u32,
}
@group(0) @binding(0) var<uniform> u: Trace;
// The normal, and the distance along the ray.
@group(0) @binding(1) var hits: texture_storage_2d<rgba32float, write>;
// For the eye: how much of a pixel is surface, wall and cap.
@group(0) @binding(2) var parts: texture_storage_2d<rgba8unorm, write>;

fn trace_pixel(pixel: vec2u, is_detailed: bool) {
    let size = textureDimensions(hits);
    if any(pixel >= size) {
        return;
    }
    var ray = eye_ray(vec2i(pixel), size, u.sample);
    if u.view != FROM_EYE {
        ray = map_ray(axes_around(select(UP, -toward_lamp(), u.view == FROM_LAMP)), vec2i(pixel), size.x);
    }
    let hit = first_hit(ray, is_detailed);
    textureStore(hits, pixel, vec4f(hit.normal, hit.t));
    if u.view == FROM_EYE {
        textureStore(parts, pixel, vec4f(hit.part, 1.0));
    }
}

@compute @workgroup_size(8, 8)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    trace_pixel(id.xy, false);
}

@compute @workgroup_size(8, 8)
fn trace_detailed(@builtin(global_invocation_id) id: vec3u) {
    trace_pixel(id.xy, true);
}
