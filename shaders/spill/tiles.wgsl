// From a cell to its index in the buffers, and back.
//
// The pressure solver has coarser levels too, each with cells twice as wide. Levels 1 and 2 divide the same tiles
// into 8 cells and 1. The rest are so small that they cover the whole lattice.

#include "blocks.wgsl"

@group(1) @binding(1) var<storage> directory: Directory;
@group(1) @binding(2) var<storage> tiles: Tiles;

const LAST_TILED_LEVEL = 2u;
const CELL_THREADS = 64u;

fn block_of(tile: vec3i) -> Block {
    let is_inside = is_in_lattice(tile);
    let block = directory[select(0, block_index(tile), is_inside)][0];
    return Block(select(0, block.awake, is_inside), block.first);
}

fn slot_of(tile: vec3i) -> u32 {
    return slot_in(block_of(tile), tile_bit(tile));
}

fn level_size(level: u32) -> vec3u {
    return (vec3u(lattice.blocks * BLOCK * TILE) + (1u << level) - 1) >> vec3u(level);
}

fn index_on(level: u32, cell: vec3i) -> u32 {
    if level > LAST_TILED_LEVEL {
        let size = level_size(level);
        let at = vec3u(cell);
        return select(NOWHERE, 1 + at.x + size.x * (at.y + size.y * at.z), all(at < size));
    }
    let bits = LAST_TILED_LEVEL - level;
    let within = (vec3u(cell) & vec3u((1u << bits) - 1)) << (bits * vec3u(0, 1, 2));
    return (slot_of(cell >> vec3u(bits)) << (3 * bits)) + within.x + within.y + within.z;
}

fn cell_on(level: u32, index: u32) -> vec3i {
    if level > LAST_TILED_LEVEL {
        let size = level_size(level);
        return vec3i(vec3u(index - 1) / vec3u(1, size.x, size.x * size.y) % size);
    }
    let bits = LAST_TILED_LEVEL - level;
    let within = (vec3u(index) >> (bits * vec3u(0, 1, 2))) & vec3u((1u << bits) - 1);
    return (tiles.in_slot[index >> (3 * bits)].place << vec3u(bits)) + vec3i(within);
}

fn index_of(cell: vec3i) -> u32 {
    return index_on(0, cell);
}

fn cell_of(index: u32) -> vec3i {
    return cell_on(0, index);
}

fn is_awake(index: u32) -> bool {
    return index >= TILE_CELLS;
}

struct Neighbours {
    // The indices of the cells before and after, along each axis.
    back: vec3u,
    onward: vec3u,
}

fn neighbours_on(level: u32, cell: vec3i) -> Neighbours {
    return Neighbours(
        vec3u(index_on(level, cell - along(0)), index_on(level, cell - along(1)), index_on(level, cell - along(2))),
        vec3u(index_on(level, cell + along(0)), index_on(level, cell + along(1)), index_on(level, cell + along(2))),
    );
}

/// The indices that one thread takes: `for (var index = share.first; index < share.end; index += share.stride)`.
struct Share {
    first: u32,
    end: u32,
    stride: u32,
}

fn share_on(level: u32, thread: Thread) -> Share {
    let stride = thread.workgroups.x * CELL_THREADS;
    if level > LAST_TILED_LEVEL {
        let size = level_size(level);
        return Share(1 + thread.id.x, 1 + size.x * size.y * size.z, stride);
    }
    let per_tile = 1u << (3 * (LAST_TILED_LEVEL - level));
    return Share(per_tile + thread.id.x, per_tile * tiles.count, stride);
}
