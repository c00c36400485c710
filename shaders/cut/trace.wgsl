// Casts a ray at the solid for each pixel of one view.

#include "solid.wgsl"

// The normal, and the distance along the ray.
@group(0) @binding(3) var hits: texture_storage_2d<rgba32float, write>;
// For the eye: whether it sees the surface, a wall or the cap.
@group(0) @binding(4) var parts: texture_storage_2d<rgba8unorm, write>;

fn trace_pixel(pixel: vec2u, is_detailed: bool) {
    if any(pixel >= u.view_size) {
        return;
    }
    let hit = first_hit(pixel, is_detailed);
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
