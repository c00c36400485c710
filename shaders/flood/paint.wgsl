// Draws the particles to `canvas`, in the channels that the surface passes expect. A compute pass does it, since
// millions of tiny triangles are the slowest thing that a GPU can be asked for.

#include "grid.wgsl"

struct Canvas {
    texel_size: f32,
    texels: vec2i,
    /// How far light reaches into the liquid, in metres. @range(0.05, 5) @default(0.9)
    clarity: f32,
}

struct Splat {
    weight: atomic<u32>,
    foam: atomic<u32>,
}

@group(0) @binding(1) var<uniform> u: Canvas;
@group(0) @binding(2) var<storage> particles: array<Particle>;
@group(0) @binding(3) var<storage, read_write> splats: array<Splat>;
@group(0) @binding(4) var<storage> cells: array<Cell>;
@group(0) @binding(5) var canvas: texture_storage_2d<rgba8unorm, write>;

const LIGHT_TAPS = 16;

// Texel (0, 0) is centred on the tank's corner.
fn splat_index(texel: vec2i) -> i32 {
    return clamped_index(texel, u.texels);
}

@compute @workgroup_size(PARTICLE_THREADS)
fn splat(thread: Thread) {
    let index = flat_index(thread);
    if index >= arrayLength(&particles) || particles[index].alive == 0u {
        return;
    }
    let point = particles[index].position / u.texel_size;
    let foam = particles[index].foam;
    for (var corner = 0u; corner < 4u; corner++) {
        let texel = floor(point) + vec2f(vec2u(corner & 1u, corner >> 1u));
        let nearness = 1.0 - abs(texel - point);
        let weight = nearness.x * nearness.y * WEIGHT_UNITS;
        atomicAdd(&splats[splat_index(vec2i(texel))].weight, u32(weight));
        if foam > 0.01 {
            atomicAdd(&splats[splat_index(vec2i(texel))].foam, u32(weight * foam));
        }
    }
}

fn weight_at(texel: vec2i) -> f32 {
    return f32(atomicLoad(&splats[splat_index(texel)].weight));
}

// Half full counts as covered, which hides the grain in the liquid and keeps single drops in sight.
fn coverage_at(texel: vec2i) -> f32 {
    return saturate(2.0 * weight_at(texel) * grid.particle_area / (WEIGHT_UNITS * u.texel_size * u.texel_size));
}

fn cell_under(texel: vec2i) -> i32 {
    return cell_index(vec2i(point_from_position(vec2f(texel) * u.texel_size)));
}

// Particles thin out toward a solid, where the surface passes would draw a shoreline.
fn is_against_wet_solid(texel: vec2i) -> bool {
    let density = cells[cell_under(texel)].density;
    let room = cells[cell_under(texel)].room;
    return room < 0.95 && density > 0.7 * room + 0.02;
}

fn blocks_light(texel: vec2i) -> f32 {
    return select(coverage_at(texel), 1.0, cells[cell_under(texel)].give.x > 0.0);
}

// How much lies between a texel and the light, which comes from a fan of directions overhead.
fn depth_at(texel: vec2i) -> f32 {
    let up = select(vec2f(0.0, 1.0), -normalize(grid.gravity), any(grid.gravity != vec2f(0.0)));
    let turn = golden(u32(texel.x * 3 + texel.y * 7));
    var covered = 0.0;
    for (var tap = 0; tap < LIGHT_TAPS; tap++) {
        let reach = (f32(tap) + turn) / f32(LIGHT_TAPS);
        let sideways = (fract(golden(u32(tap)) + turn) - 0.5) * vec2f(up.y, -up.x);
        covered += blocks_light(texel + vec2i(round((up + sideways) * reach * reach * u.clarity / u.texel_size)));
    }
    return pow(covered / f32(LIGHT_TAPS), 1.5);
}

@compute @workgroup_size(16, 16)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec2i(id.xy);
    if any(texel >= u.texels) {
        return;
    }
    let coverage = select(coverage_at(texel), 1.0, is_against_wet_solid(texel));
    var channels = vec4f(0.0);
    if coverage > 0.0 {
        let foam = f32(atomicLoad(&splats[splat_index(texel)].foam)) / max(weight_at(texel), 1.0);
        channels = vec4f(foam, depth_at(texel), 1.0, 1.0) * coverage;
    }
    textureStore(canvas, texel, channels);
}
