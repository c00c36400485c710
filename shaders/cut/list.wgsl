// Draws each triangle into the lists of the pixels that it covers.

#include "candidates.wgsl"

struct Counts {
    has_large: array<atomic<u32>, REGIONS * REGIONS>,
    of_pixel: array<atomic<u32>>,
}
@group(0) @binding(1) var<storage, read_write> candidate_counts: Counts;
@group(0) @binding(2) var<storage, read_write> candidates: array<u32>;

// A triangle whose box has more pixels would keep one thread busy for too long.
const LARGE = 1024u;
// Triangles are drawn this many pixels too wide, so that rounding loses none. The ray's own test is exact.
const SLACK = 0.03;

/// A triangle's corners in pixels, with each pixel's ray at whole numbers, and their depths.
fn project(corners: mat3x3f) -> mat3x3f {
    var origin = camera.camera_eye - views.slosh_offset;
    let zoom = 1.0 / camera.camera_half_view;
    var axes = mat3x3f(zoom.x * camera.camera_right, -zoom.y * camera.camera_up, camera.camera_forward);
    var within = place_in_pixel(u.sample);
    if u.view != FROM_EYE {
        origin = vec3f(0.0);
        axes = map_axes() * (1.0 / map_reach());
        within = vec2f(0.5);
    }
    let seen = transpose(corners - mat3x3f(origin, origin, origin)) * axes;
    let depths = select(vec3f(1.0), seen[2], u.view == FROM_EYE);
    let half = 0.5 * vec2f(u.view_size);
    return mat3x3f((seen[0] / depths + 1.0) * half.x - within.x, (seen[1] / depths + 1.0) * half.y - within.y, depths);
}

fn mark_regions(low: vec2u, high: vec2u) {
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            atomicStore(&candidate_counts.has_large[x + y * REGIONS], 1);
        }
    }
}

fn draw(triangle: u32, x: vec3f, y: vec3f, low: vec2u, high: vec2u) {
    let edges_x = x.yzx - x;
    let edges_y = y.yzx - y;
    let slack = SLACK * (abs(edges_x) + abs(edges_y));
    var pixel = low;
    loop {
        let sides = edges_x * (f32(pixel.y) - y) - edges_y * (f32(pixel.x) - x);
        if all(sides >= -slack) || all(sides <= slack) {
            let entry = atomicAdd(&candidate_counts.of_pixel[pixel_index(pixel)], 1);
            if entry < u.list_room {
                candidates[entry_index(pixel, entry)] = triangle;
            }
        }
        pixel = select(vec2u(pixel.x + 1, pixel.y), vec2u(low.x, pixel.y + 1), pixel.x == high.x);
        if pixel.y > high.y {
            break;
        }
    }
}

@compute @workgroup_size(64)
fn list_triangles(@builtin(global_invocation_id) id: vec3u) {
    let projected = project(mesh_triangle(id.x));
    let x = projected[0];
    let y = projected[1];
    let depths = projected[2];
    let last = vec2f(u.view_size - 1);
    // A triangle that reaches behind the eye can be anywhere in the picture.
    let is_ahead = all(depths > vec3f(0.01));
    let corners = transpose(mat2x3f(x, y));
    let least = ceil(min(corners[0], min(corners[1], corners[2])) - SLACK);
    let most = floor(max(corners[0], max(corners[1], corners[2])) + SLACK);
    let low = select(vec2f(0.0), max(least, vec2f(0.0)), is_ahead);
    let high = select(last, min(most, last), is_ahead);
    if id.x >= mesh.mesh_triangle_count || all(depths < vec3f(0.0)) || any(low > high) {
        return;
    }
    let size = vec2u(high - low) + 1;
    if is_ahead && size.x * size.y <= LARGE && u.list_room > 0 {
        draw(id.x, x, y, vec2u(low), vec2u(high));
    } else {
        mark_regions(region_of(vec2u(low)), region_of(vec2u(high)));
    }
}
