// From particles to the grid. The sums are integers, which add up to the same bits in any order, so a run repeats
// exactly however the GPU schedules it.

#include "grid.wgsl"

struct FaceSums {
    weight: atomic<i32>,
    momentum: atomic<i32>,
}
// The west face and the south face of each cell.
@group(1) @binding(0) var<storage, read_write> sums: array<array<FaceSums, 2>>;
@group(1) @binding(1) var<storage, read_write> awake: array<atomic<u32>>;

// `slope` is the change of `speed` from one cell to the next.
fn scatter_to_faces(axis: u32, point: vec2f, speed: f32, slope: vec2f) {
    let base = floor(point);
    for (var corner = 0u; corner < 4u; corner++) {
        let face = base + vec2f(vec2u(corner & 1u, corner >> 1u));
        let nearness = 1.0 - abs(face - point);
        let weight = max(round(nearness.x * nearness.y * WEIGHT_UNITS), 1.0);
        let speed_there = clamp(speed + dot(slope, face - point), -TOP_SPEED, TOP_SPEED);
        let index = cell_index(vec2i(face));
        atomicAdd(&sums[index][axis].weight, i32(weight));
        atomicAdd(&sums[index][axis].momentum, i32(round(weight * speed_there * SPEED_UNITS)));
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
