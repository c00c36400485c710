// From particles to the grid. The sums are integers, which add up to the same bits in any order, so a run repeats
// exactly however the GPU schedules it.
//
// A particle hands on how the velocity varies round it, too. This is the affine particle-in-cell method (APIC), and
// it is what keeps eddies spinning.

#include "tiles.wgsl"

@group(0) @binding(0) var<storage> particles: array<Particle>;
// The columns are the gradients of the velocity's x, y and z, from one cell to the next.
@group(0) @binding(1) var<storage> slopes: array<mat3x3f>;
@group(0) @binding(2) var<storage> order: array<u32>;
@group(0) @binding(3) var<storage> live_count: u32;
// The weights, and the weighted values: for the three faces their speed, and for the centre its foam.
@group(0) @binding(4) var<storage, read_write> sums: array<array<array<atomic<i32>, 4>, 2>>;

const CENTRE = 3u;

// A workgroup's particles mostly share a few hundred cells, and adding in workgroup memory is several times quicker.
// Cells that are a CACHE apart share a slot: the first to ask has it, and the others add straight to the grid.
const CACHE = vec3u(12, 6, 6);
const SLOTS = CACHE.x * CACHE.y * CACHE.z;
var<workgroup> cached_sums: array<array<array<atomic<i32>, SLOTS>, 4>, 2>;
// The index of the cell that has each slot.
var<workgroup> owners: array<atomic<u32>, SLOTS>;

fn add_to_cell(cell: vec3i, part: u32, weight: i32, value: i32) {
    let index = index_of(cell);
    if !is_awake(index) {
        return;
    }
    let slot = dot(vec3u(cell) % CACHE, vec3u(1, CACHE.x, CACHE.x * CACHE.y));
    var owner = atomicLoad(&owners[slot]);
    if owner == NOWHERE {
        let claim = atomicCompareExchangeWeak(&owners[slot], NOWHERE, index);
        owner = select(claim.old_value, index, claim.exchanged);
    }
    if owner == index {
        atomicAdd(&cached_sums[0][part][slot], weight);
        atomicAdd(&cached_sums[1][part][slot], value);
    } else {
        atomicAdd(&sums[index][0][part], weight);
        atomicAdd(&sums[index][1][part], value);
    }
}

/// Eight threads in a row take the eight sums of one cell, which the GPU then adds as one.
fn empty_cache(thread: u32) {
    let kind = thread / 4 % 2;
    let part = thread % 4;
    for (var slot = thread / 8; slot < SLOTS; slot += PARTICLE_THREADS / 8) {
        let sum = atomicLoad(&cached_sums[kind][part][slot]);
        if sum != 0 {
            atomicAdd(&sums[atomicLoad(&owners[slot])][kind][part], sum);
        }
    }
}

/// Shares a value among the eight nearest faces of one kind, or centres. `point` is measured from the first of them.
fn spread(part: u32, point: vec3f, value: f32, slope: vec3f) {
    for (var corner = 0u; corner < 8; corner++) {
        let cell = vec3i(floor(point)) + cube_corner(corner);
        let offset = vec3f(cell) - point;
        let weight = round(product(1.0 - abs(offset)) * WEIGHT_UNITS);
        let value_there = clamp(value + dot(slope, offset), -TOP_SPEED, TOP_SPEED);
        add_to_cell(cell, part, i32(weight), i32(round(weight * value_there * SPEED_UNITS)));
    }
}

fn scatter_particle(particle: Particle, slope: mat3x3f) {
    let point = point_from_position(particle.position);
    spread(0, point - face_middle(0), particle.velocity.x, slope[0]);
    spread(1, point - face_middle(1), particle.velocity.y, slope[1]);
    spread(2, point - face_middle(2), particle.velocity.z, slope[2]);
    spread(CENTRE, point - 0.5, min(particle.foam, 1.0), vec3f(0.0));
}

@compute @workgroup_size(PARTICLE_THREADS)
fn scatter(thread: Thread) {
    let turn = flat_index(thread);
    if turn < live_count && particles[order[turn]].alive != 0 {
        scatter_particle(particles[order[turn]], slopes[order[turn]]);
    }
    workgroupBarrier();
    empty_cache(turn % PARTICLE_THREADS);
}
