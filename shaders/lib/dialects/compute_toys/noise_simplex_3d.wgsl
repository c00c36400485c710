// Stands in for the site's include of this name: smooth noise from about -1 to 1, though not the same pattern.

#include "scramble.wgsl"

fn noise_simplex_3d(point: vec3f) -> f32 {
    // Sheared, the grid is one of cubes. A tetrahedron's corners step along the axes, the farthest first.
    let sheared = point + (point.x + point.y + point.z) / 3;
    let cell = floor(sheared);
    let within = sheared - cell;
    let leads = vec3f(vec3(within.x >= within.y, within.y >= within.z, within.z > within.x));
    let first = cell + min(leads, 1 - leads.zxy);
    let second = cell + max(leads, 1 - leads.zxy);
    let ends = simplex_bump3__(point, cell) + simplex_bump3__(point, cell + 1);
    return 26 * (ends + simplex_bump3__(point, first) + simplex_bump3__(point, second));
}

// A random slope through a corner, which fades out near the next.
fn simplex_bump3__(point: vec3f, corner: vec3f) -> f32 {
    let offset = point - corner + (corner.x + corner.y + corner.z) / 6;
    let fade = max(0.6 - dot(offset, offset), 0);
    return fade * fade * fade * fade * dot(offset, 2 * scramble__(vec4f(corner, 0)).xyz - 1);
}
