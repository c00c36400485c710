// For each pixel of a view, a short list of the triangles that its ray may cross. Drawing a small triangle
// into the lists is much less work than finding it from each ray. The lists only save time: where one is
// too long, or a triangle too large, the ray walks the mesh's tree and finds just the same crossings.

#include "views.wgsl"

const FROM_EYE = 0u;
const FROM_LAMP = 1u;

struct View {
    view: u32,
    view_size: vec2u,
    sample: u32,
    // How many triangles a pixel's list holds.
    list_room: u32,
}
@group(0) @binding(0) var<uniform> u: View;

// The view is split into this many regions each way, to mark where large triangles are.
const REGIONS = 32u;

fn map_axes() -> mat3x3f {
    return axes_around(select(UP, -toward_lamp(), u.view == FROM_LAMP));
}

fn region_of(pixel: vec2u) -> vec2u {
    return vec2u(vec2f(pixel) * (f32(REGIONS) / vec2f(u.view_size)));
}

fn pixel_index(pixel: vec2u) -> u32 {
    return pixel.x + pixel.y * u.view_size.x;
}

/// The first entries of all lists come first, then all the second ones, so neighbours read neighbours.
fn entry_index(pixel: vec2u, entry: u32) -> u32 {
    return pixel_index(pixel) + entry * u.view_size.x * u.view_size.y;
}
