// Fills the cavity at a reset, with thin layers of particles. A layer has one in each cell, which makes the density
// exactly even, and each is slid sideways from the last, so that no columns form.

#include "marks.wgsl"
#include "vessel.wgsl"

struct Solver {
    particles_per_cell: u32,
}

struct Seeding {
    fill_percent: f32,
    seed_layers: u32,
    seed_rows: u32,
    @align(16) solver: Solver,
}
@group(0) @binding(0) var<uniform> u: Seeding;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;
// For each layer, how many particles each row has, and then how many it has in all.
@group(0) @binding(2) var<storage, read_write> seed_counts: array<atomic<u32>>;

fn count_index(row: u32, layer: u32) -> u32 {
    return row + layer * (u.seed_rows + 1);
}

fn row_start(row: u32, layer: u32) -> vec3f {
    let slid = fract(f32(layer) * vec2f(0.7548777, 0.5698403));
    let height = (f32(layer) + 0.5) / f32(u.solver.particles_per_cell);
    return vec3f(slid.x, height, slid.y + f32(row)) * lattice.cell_size - mesh.mesh_half_size;
}

fn is_filled(local: vec3f) -> bool {
    let level = mesh.mesh_half_size.y * (u.fill_percent / 50.0 - 1.0);
    return local.y < level && mesh_contact(local).distance < -field.wall;
}

@compute @workgroup_size(8, 8)
fn count_seeds(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= u.seed_rows || id.y >= u.seed_layers {
        return;
    }
    var count = 0u;
    for (var local = row_start(id.x, id.y); local.x < mesh.mesh_half_size.x; local.x += lattice.cell_size) {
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

@compute @workgroup_size(8, 8)
fn place_seeds(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= u.seed_rows || id.y >= u.seed_layers {
        return;
    }
    var index = seeds_before(id.x, id.y);
    for (var local = row_start(id.x, id.y); local.x < mesh.mesh_half_size.x; local.x += lattice.cell_size) {
        if is_filled(local) && index < arrayLength(&particles) {
            particles[index] = Particle(world_from_local(pose.now, local), 1, vec3f(0.0), 0.0);
            mark_tiles_near(particles[index].position);
            index++;
        }
    }
}
