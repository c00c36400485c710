// Fills the cavity at a reset, with thin layers of particles. A layer has one in each cell, which makes the density
// even, and each is slid sideways from the last, so that no columns form. The layers slope a little, or a level
// slice of the liquid would hold a whole layer more or less than its share.
//
// The manifest knows the cavity's volume only roughly. So the seeds are first counted, and then the layers are moved
// closer or farther apart until there are `count` of them.

#include "marks.wgsl"
#include "vessel.wgsl"

struct Seeding {
    count: u32,
    expected_per_cell: f32,
    seed_half_size: vec3f,
    seed_level: f32,
    seed_slope: vec2f,
    seed_rise: f32,
    seed_layers: u32,
    seed_rows: u32,
}
@group(0) @binding(0) var<uniform> u: Seeding;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;
// For each layer, how many particles each row has, and then how many it has in all.
@group(0) @binding(2) var<storage, read_write> seed_counts: array<atomic<u32>>;
// How many particles a full cell holds, which is also how many layers.
@group(0) @binding(3) var<storage, read_write> per_cell: f32;

fn count_index(row: u32, layer: u32) -> u32 {
    return row + layer * (u.seed_rows + 1);
}

fn row_start(row: u32, layer: u32) -> vec3f {
    let slid = fract(f32(layer) * vec2f(0.7548777, 0.5698403));
    let across = (slid + vec2f(0.0, f32(row))) * lattice.cell_size - u.seed_half_size.xz;
    let height = f32(layer) / per_cell * lattice.cell_size - u.seed_half_size.y - u.seed_rise;
    return vec3f(across.x, height + dot(u.seed_slope, across), across.y);
}

fn row_stride() -> vec3f {
    return vec3f(1.0, u.seed_slope.x, 0.0) * lattice.cell_size;
}

fn is_filled(local: vec3f) -> bool {
    return local.y < u.seed_level && mesh_contact(local).distance < -field.wall;
}

@compute @workgroup_size(8, 8)
fn count_seeds(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= u.seed_rows || id.y >= u.seed_layers {
        return;
    }
    var count = 0u;
    for (var local = row_start(id.x, id.y); local.x < u.seed_half_size.x; local += row_stride()) {
        count += u32(is_filled(local));
    }
    atomicStore(&seed_counts[count_index(id.x, id.y)], count);
    atomicAdd(&seed_counts[count_index(u.seed_rows, id.y)], count);
}

/// Counting, where taking turns would be shorter, gives each particle the same index in every run.
fn seeds_before(row: u32, layer: u32) -> u32 {
    var count = 0u;
    for (var lower = 0u; lower < layer; lower++) {
        count += atomicLoad(&seed_counts[count_index(u.seed_rows, lower)]);
    }
    for (var earlier = 0u; earlier < row; earlier++) {
        count += atomicLoad(&seed_counts[count_index(earlier, layer)]);
    }
    return count;
}

/// Before the first count there are no seeds, and the manifest's guess stands.
@compute @workgroup_size(1)
fn space_layers() {
    let counted = seeds_before(0, u.seed_layers);
    let shortfall = select(clamp(f32(u.count) / f32(counted), 0.5, 2.0), 1.0, counted == 0);
    per_cell = u.expected_per_cell * shortfall;
}

@compute @workgroup_size(8, 8)
fn place_seeds(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= u.seed_rows || id.y >= u.seed_layers || atomicLoad(&seed_counts[count_index(id.x, id.y)]) == 0 {
        return;
    }
    var index = seeds_before(id.x, id.y);
    for (var local = row_start(id.x, id.y); local.x < u.seed_half_size.x; local += row_stride()) {
        if is_filled(local) && index < arrayLength(&particles) {
            particles[index] = Particle(world_from_local(pose.now, local), 1, vec3f(0.0), 0.0);
            mark_tiles_near(particles[index].position);
            index++;
        }
    }
}
