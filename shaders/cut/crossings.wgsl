// Where a pixel's ray crosses the mesh: from its list of candidates if that is whole, or else from the tree.

#include "candidates.wgsl"

struct Counts {
    has_large: array<u32, REGIONS * REGIONS>,
    of_pixel: array<u32>,
}
@group(0) @binding(1) var<storage> candidate_counts: Counts;
@group(0) @binding(2) var<storage> candidates: array<u32>;

fn pixel_ray(pixel: vec2u) -> Ray {
    if u.view == FROM_EYE {
        return eye_ray(vec2i(pixel), u.view_size, u.sample);
    }
    return map_ray(map_axes(), vec2i(pixel), u.view_size.x);
}

fn pixel_crossings(pixel: vec2u, ray: Ray, start: f32) -> Crossings {
    let region = region_of(pixel);
    let count = select(0, candidate_counts.of_pixel[pixel_index(pixel)], u.list_room > 0);
    if count > u.list_room || candidate_counts.has_large[region.x + region.y * REGIONS] != 0 {
        return mesh_crossings(ray, start);
    }
    var found = NO_CROSSINGS;
    if count > 0 {
        let ray_axes = axes_around(ray.direction);
        var entry = 0u;
        loop {
            found = try_triangle(found, ray.origin, ray_axes, candidates[entry_index(pixel, entry)], start);
            entry++;
            if entry == count {
                break;
            }
        }
    }
    return found;
}
