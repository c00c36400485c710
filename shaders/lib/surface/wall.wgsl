// The tiled wall behind a flat scene.

#include "light.wgsl"
#include "lib/hash.wgsl"
#include "lib/sdf.wgsl"

// In picture heights.
const TILE_SIZE = vec2f(0.15, 0.075);

/// How bright the wall is: about 1 on the whole. `place` is in picture heights from the middle, as is `pixel`.
fn wall_light(place: vec2f, pixel: f32) -> f32 {
    let row = floor(place.y / TILE_SIZE.y);
    let in_tiles = place / TILE_SIZE + vec2f(0.5 * row, 0.0);
    let within = (fract(in_tiles) - 0.5) * TILE_SIZE;
    let to_joint = 0.003 - sdf_rectangle(within, 0.5 * TILE_SIZE - 0.0042);

    // Each tile is glazed a little differently, and has a rounded edge.
    let glaze = 0.9 + 0.2 * random(u32(i32(floor(in_tiles.x) + 64.0 * row)));
    let edge = (1.0 - smoothstep(0.0, 0.007, to_joint)) * dot(within / TILE_SIZE, TO_LIGHT);
    let tile = mix(0.6, glaze + 0.5 * edge, saturate(0.5 + to_joint / pixel));

    let from_lamp = place - vec2f(-0.22, -0.28);
    return tile * (0.3 + 1.3 / (1.0 + 2.4 * dot(from_lamp, from_lamp)));
}
