// The start of a step. Lists the live particles in `order`, with those of each tile together, so that neighbouring
// threads touch the same memory. The order is left to chance, and no result depends on it.

#include "tiles.wgsl"

@group(0) @binding(0) var<storage> particles: array<Particle>;
// First how many particles a tile has, and then where its next one goes.
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> live_count: atomic<u32>;
@group(0) @binding(3) var<storage, read_write> order: array<u32>;

fn is_alive(index: u32) -> bool {
    return index < arrayLength(&particles) && particles[index].alive != 0;
}

fn bin_of(index: u32) -> u32 {
    return slot_of(tile_of(vec3i(point_from_position(particles[index].position))));
}

@compute @workgroup_size(PARTICLE_THREADS)
fn count_bins(thread: Thread) {
    let index = flat_index(thread);
    if is_alive(index) {
        atomicAdd(&bins[bin_of(index)], 1);
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn place_bins(thread: Thread) {
    let bin = flat_index(thread);
    if bin < arrayLength(&bins) && atomicLoad(&bins[bin]) > 0 {
        atomicStore(&bins[bin], atomicAdd(&live_count, atomicLoad(&bins[bin])));
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn fill_bins(thread: Thread) {
    let index = flat_index(thread);
    if is_alive(index) {
        order[atomicAdd(&bins[bin_of(index)], 1)] = index;
    }
}
