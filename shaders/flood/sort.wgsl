// The start of a step. Copies the live particles to `movers`, with those of each 4 x 4 cells together, so that
// neighbouring threads touch the same memory. The order is left to chance, and no result depends on it.

#include "grid.wgsl"

@group(0) @binding(1) var<storage> particles: array<Particle>;
// First how many particles a bin has, and then where its next one goes.
@group(0) @binding(2) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> movers: GrowingMovers;

const BIN = 4;

fn is_alive(index: u32) -> bool {
    return index < arrayLength(&particles) && particles[index].alive != 0u;
}

fn bin_index(position: vec2f) -> i32 {
    return clamped_index(vec2i(point_from_position(position)) / BIN, grid.tiles * (TILE / BIN));
}

@compute @workgroup_size(PARTICLE_THREADS)
fn count_bins(thread: Thread) {
    let index = flat_index(thread);
    if index == 0u {
        atomicStore(&movers.count, 0u);
    }
    if is_alive(index) {
        atomicAdd(&bins[bin_index(particles[index].position)], 1u);
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn place_bins(thread: Thread) {
    let bin = flat_index(thread);
    if bin < arrayLength(&bins) && atomicLoad(&bins[bin]) > 0u {
        atomicStore(&bins[bin], atomicAdd(&movers.count, atomicLoad(&bins[bin])));
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn fill_bins(thread: Thread) {
    let index = flat_index(thread);
    if is_alive(index) {
        let particle = particles[index];
        let place = atomicAdd(&bins[bin_index(particle.position)], 1u);
        movers.list[place] = Mover(particle.position, particle.velocity, index);
    }
}
