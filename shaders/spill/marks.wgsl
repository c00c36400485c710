// Particles ask for the tiles that they will need in the next substep.

#include "blocks.wgsl"

@group(1) @binding(3) var<storage, read_write> marks: array<atomic<u32>>;

// In cells. The solver needs 1.5, and the rest leaves the picture's blur some room.
const MARK_REACH = 1.9;

fn mark_tile(tile: vec3i) {
    // Hundreds of particles share a tile, and looking is much quicker than writing.
    if is_in_lattice(tile) && (atomicLoad(&marks[block_index(tile)]) & tile_bit(tile)) == 0 {
        atomicOr(&marks[block_index(tile)], tile_bit(tile));
    }
}

fn mark_tiles_near(position: vec3f) {
    let point = point_from_position(position);
    let low = tile_of(vec3i(point - MARK_REACH));
    let high = tile_of(vec3i(point + MARK_REACH));
    for (var corner = 0u; corner < 8; corner++) {
        let tile = low + cube_corner(corner);
        if all(tile <= high) {
            mark_tile(tile);
        }
    }
}
