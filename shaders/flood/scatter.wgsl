// From particles to the grid. The sums are integers, which add up to the same bits in any order, so a run repeats
// exactly however the GPU schedules it.

#include "grid.wgsl"

// The weight and the momentum of the west face, then of the south face.
alias Sums = array<atomic<i32>, 4>;
@group(1) @binding(0) var<storage, read_write> sums: array<Sums>;
@group(1) @binding(1) var<storage, read_write> awake: array<atomic<u32>>;

// A workgroup's particles mostly share a few dozen cells, and adding in workgroup memory is several times quicker.
// Cells that are 16 apart share a slot: the first to ask has it, and the others add straight to the grid.
const CACHE_SIDE = 16;
var<workgroup> cached_sums: array<array<atomic<i32>, PARTICLE_THREADS>, 4>;
// One more than the index of the cell that has each slot.
var<workgroup> owners: array<atomic<i32>, PARTICLE_THREADS>;

fn add_to_face(cell: vec2i, axis: u32, weight: i32, momentum: i32) {
    let index = cell_index(cell);
    let slot = (cell.x & (CACHE_SIDE - 1)) + (cell.y & (CACHE_SIDE - 1)) * CACHE_SIDE;
    var owner = atomicLoad(&owners[slot]);
    if owner == 0 {
        let claim = atomicCompareExchangeWeak(&owners[slot], 0, index + 1);
        owner = select(claim.old_value, index + 1, claim.exchanged);
    }
    if owner == index + 1 {
        atomicAdd(&cached_sums[2u * axis][slot], weight);
        atomicAdd(&cached_sums[2u * axis + 1u][slot], momentum);
    } else {
        atomicAdd(&sums[index][2u * axis], weight);
        atomicAdd(&sums[index][2u * axis + 1u], momentum);
    }
}

// Every thread of a workgroup that scatters must call this last.
fn finish_scattering(thread: u32) {
    workgroupBarrier();
    let owner = atomicLoad(&owners[thread]);
    if owner != 0 {
        for (var part = 0u; part < 4u; part++) {
            atomicAdd(&sums[owner - 1][part], atomicLoad(&cached_sums[part][thread]));
        }
    }
}

// `slope` is the change of `speed` from one cell to the next.
fn scatter_to_faces(axis: u32, point: vec2f, speed: f32, slope: vec2f) {
    let base = floor(point);
    for (var corner = 0u; corner < 4u; corner++) {
        let face = base + vec2f(vec2u(corner & 1u, corner >> 1u));
        let nearness = 1.0 - abs(face - point);
        let weight = max(round(nearness.x * nearness.y * WEIGHT_UNITS), 1.0);
        let speed_there = clamp(speed + dot(slope, face - point), -TOP_SPEED, TOP_SPEED);
        add_to_face(vec2i(face), axis, i32(weight), i32(round(weight * speed_there * SPEED_UNITS)));
    }
}

fn wake_tiles_near(point: vec2f) {
    let low = vec2i(point - 2.0) / TILE;
    let high = vec2i(point + 2.0) / TILE;
    atomicStore(&awake[tile_index(low)], WIDE_AWAKE);
    if any(low != high) {
        atomicStore(&awake[tile_index(high)], WIDE_AWAKE);
        atomicStore(&awake[tile_index(vec2i(low.x, high.y))], WIDE_AWAKE);
        atomicStore(&awake[tile_index(vec2i(high.x, low.y))], WIDE_AWAKE);
    }
}

// A particle hands on how the velocity varies round it, too: the columns of `slopes` are the gradients of its x and
// of its y. This is the affine particle-in-cell method (APIC), and it is what keeps eddies spinning.
fn scatter(position: vec2f, velocity: vec2f, slopes: mat2x2f) {
    let point = point_from_position(position);
    scatter_to_faces(0u, point - WEST_FACE, velocity.x, slopes[0]);
    scatter_to_faces(1u, point - SOUTH_FACE, velocity.y, slopes[1]);
    wake_tiles_near(point);
}
