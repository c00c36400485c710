// Gives a slot to each tile that a particle has marked. Slots go in a fixed order, so that a run repeats exactly.

#include "blocks.wgsl"

@group(0) @binding(0) var<storage, read_write> marks: array<u32>;
@group(0) @binding(1) var<storage, read_write> directory: Directory;
@group(0) @binding(2) var<storage, read_write> tiles: Tiles;

const THREADS = 256u;
var<workgroup> tiles_of_thread: array<u32, THREADS>;

/// Each thread takes a run of blocks, and starts counting where the threads before it will stop.
@compute @workgroup_size(THREADS)
fn number_tiles(@builtin(local_invocation_index) thread: u32) {
    let run = (arrayLength(&marks) + THREADS - 1) / THREADS;
    let end = min(run * (thread + 1), arrayLength(&marks));
    var marked = 0u;
    for (var block = run * thread; block < end; block++) {
        marked += countOneBits(marks[block]);
    }
    tiles_of_thread[thread] = marked;
    workgroupBarrier();

    var slot = NOWHERE + 1;
    for (var earlier = 0u; earlier < thread; earlier++) {
        slot += tiles_of_thread[earlier];
    }
    for (var block = run * thread; block < end; block++) {
        directory[block] = array(Block(marks[block], slot), directory[block][0]);
        slot += countOneBits(marks[block]);
    }
    if thread == THREADS - 1 {
        tiles.count = min(slot, lattice.tile_room);
    }
}

/// The reverse of `block_index` and `tile_bit`.
fn tile_place(block: i32, bit: u32) -> vec3i {
    let size = lattice.blocks;
    let corner = vec3i(block % size.x, size.y - 1 - block / (size.x * size.z), block / size.x % size.z) * BLOCK;
    return corner + (vec3i(vec3u(firstTrailingBit(bit)) >> vec3u(0, 4, 2)) & (BLOCK - 1));
}

@compute @workgroup_size(PARTICLE_THREADS)
fn list_tiles(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&marks) {
        return;
    }
    marks[id.x] = 0;
    let now = directory[id.x][0];
    let before = directory[id.x][1];
    for (var left = now.awake; left != 0; left &= left - 1) {
        let bit = 1u << firstTrailingBit(left);
        if slot_in(now, bit) != NOWHERE {
            tiles.in_slot[slot_in(now, bit)] = Tile(tile_place(i32(id.x), bit), slot_in(before, bit));
        }
    }
}
