// Stands in for the site's include of this name: smooth noise from about -1 to 1, though not the same pattern.

#include "scramble.wgsl"

fn noise_simplex_2d(point: vec2f) -> f32 {
    // Sheared, the grid of triangles is one of squares, each cut along its diagonal.
    let sheared = point + (point.x + point.y) * (sqrt(3.0) - 1) / 2;
    let cell = floor(sheared);
    let middle = select(vec2f(0, 1), vec2f(1, 0), fract(sheared.x) > fract(sheared.y));
    return 70 * (simplex_bump2__(point, cell) + simplex_bump2__(point, cell + middle) + simplex_bump2__(point, cell + 1));
}

// A random slope through a corner, which fades out before the next.
fn simplex_bump2__(point: vec2f, corner: vec2f) -> f32 {
    let offset = point - corner + (corner.x + corner.y) * (3 - sqrt(3.0)) / 6;
    let fade = max(0.5 - dot(offset, offset), 0);
    return fade * fade * fade * fade * dot(offset, 2 * scramble__(vec4f(corner, 0, 0)).xy - 1);
}
