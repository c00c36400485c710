// The shape of a hole whose `shape` is "custom". Edit it and save.

#include "lib/sdf.wgsl"

/// How far `point` is outside the hole; negative inside. Lengths are in the hole's radii, and the shape
/// must fit in the box from `-stretch` to `stretch`. Too small a distance is safe, and too large is not.
fn custom_distance(point: vec3f, stretch: vec3f) -> f32 {
    // A six-pointed star, punched along y: two triangles, of which one is turned round.
    let across = dot(vec2f(abs(point.x), point.z), vec2f(0.866, 0.5));
    let turned = dot(vec2f(abs(point.x), -point.z), vec2f(0.866, 0.5));
    let star = min(max(across, -point.z), max(turned, point.z)) - 0.5 * min(stretch.x, stretch.z);
    return max(star, abs(point.y) - stretch.y);
}
