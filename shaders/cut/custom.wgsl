// The shape of a hole whose `shape` is "custom". Edit it and save.

#include "lib/sdf.wgsl"

/// How far `point` is outside the hole; negative inside. Lengths are in the hole's radii, and the shape
/// must fit in the box from `-stretch` to `stretch`. Too small a distance is safe, and too large is not.
fn custom_distance(point: vec3f, stretch: vec3f) -> f32 {
    // A heart, punched along y: two round lobes and the square between them, seen from one corner.
    let size = min(stretch.x, stretch.z);
    let turned = rotate2(vec2f(abs(point.x), -point.z) / size + vec2f(0.0, 0.15), radians(-45.0));
    let heart = min(sdf_rectangle(turned, vec2f(0.57)), sdf_circle(turned - vec2f(0.57, 0.0), 0.57));
    return max(heart * size, abs(point.y) - stretch.y);
}
