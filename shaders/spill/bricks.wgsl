// The picture reads the liquid from a volume, where the sampler does the blending. Each awake tile has a brick in it,
// which is one texel wider than the tile each way, and so holds the first cells of the next tiles too.

#include "tiles.wgsl"

const BRICK = 5u;
const ACROSS = 64u;

fn brick_corner(slot: u32) -> vec3u {
    return BRICK * vec3u(slot % ACROSS, slot / ACROSS % ACROSS, slot / (ACROSS * ACROSS));
}
