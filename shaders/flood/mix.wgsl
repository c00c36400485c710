// Once a step, each particle's dye moves a little toward the mean of its cell. The picture shows those means.

#include "dye.wgsl"
#include "grid.wgsl"

struct Params {
    /// How quickly dyes run together, as a share each second. @range(0, 30) @default(1.5)
    mixing: f32,
}

struct DyeSum {
    parts: array<atomic<u32>, 4>,
    count: atomic<u32>,
}

@group(0) @binding(1) var<uniform> u: Params;
@group(0) @binding(2) var<storage> movers: Movers;
@group(0) @binding(3) var<storage, read_write> dyes: Dyes;
@group(0) @binding(4) var<storage, read_write> dye_sums: array<DyeSum>;

fn cell_of_mover(index: u32) -> i32 {
    return cell_index(vec2i(point_from_position(movers.list[index].position)));
}

@compute @workgroup_size(PARTICLE_THREADS)
fn sum_dyes(thread: Thread) {
    let index = flat_index(thread);
    if dyes.is_in_use == 0u || index >= movers.count {
        return;
    }
    let cell = cell_of_mover(index);
    let dye = vec4u(unpacked_dye(dyes.of_particle[movers.list[index].home]) * DYE_UNITS + 0.5);
    atomicAdd(&dye_sums[cell].count, 1u);
    for (var part = 0; part < 4; part++) {
        atomicAdd(&dye_sums[cell].parts[part], dye[part]);
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn mix_dyes(thread: Thread) {
    let index = flat_index(thread);
    if dyes.is_in_use == 0u || index >= movers.count {
        return;
    }
    let cell = cell_of_mover(index);
    var mean: vec4f;
    for (var part = 0; part < 4; part++) {
        mean[part] = f32(atomicLoad(&dye_sums[cell].parts[part])) / f32(atomicLoad(&dye_sums[cell].count)) / DYE_UNITS;
    }
    let home = movers.list[index].home;
    dyes.of_particle[home] = packed_dye(mix(mean, unpacked_dye(dyes.of_particle[home]), exp(-u.mixing / 60.0)));
}
