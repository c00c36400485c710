// The liquid fills a hundredth of the lattice, so only the cells near it get memory. They get it a tile of 4 x 4 x 4
// at a time. A block of 4 x 2 x 4 tiles has one bit for each, set if it is awake, and the awake ones have the slots
// from the block's `first` on. To find a tile's slot, count the bits below its own.

#include "lattice.wgsl"

const TILE = 4;
const TILE_CELLS = u32(TILE * TILE * TILE);
const BLOCK = vec3i(4, 2, 4);

// The slot of every sleeping tile. Nothing is written to it, so it reads as empty air.
const NOWHERE = 0u;

struct Block {
    awake: u32,
    first: u32,
}

// Each block in this substep, and in the one before.
alias Directory = array<array<Block, 2>>;

struct Tile {
    place: vec3i,
    // Its slot in the substep before.
    last_slot: u32,
}

struct Tiles {
    // One more than the last slot in use.
    count: u32,
    in_slot: array<Tile>,
}

fn tile_of(cell: vec3i) -> vec3i {
    return cell >> vec3u(2);
}

fn is_in_lattice(tile: vec3i) -> bool {
    return all(vec3u(tile) < vec3u(lattice.blocks * BLOCK));
}

/// Blocks are numbered from the top, so if the slots run out, it is the puddle that goes without.
fn block_index(tile: vec3i) -> i32 {
    let block = tile >> vec3u(2, 1, 2);
    return block.x + lattice.blocks.x * (block.z + lattice.blocks.z * (lattice.blocks.y - 1 - block.y));
}

fn tile_bit(tile: vec3i) -> u32 {
    let within = vec3u(tile & (BLOCK - 1));
    return 1u << (within.x + 4 * within.z + 16 * within.y);
}

fn slot_in(block: Block, bit: u32) -> u32 {
    let slot = block.first + countOneBits(block.awake & (bit - 1));
    return select(NOWHERE, slot, (block.awake & bit) != 0 && slot < lattice.tile_room);
}
