// The canvas and the cells' dyes cover the tank. These passes put them where the tank is in the picture.

#include "dye.wgsl"
#include "grid.wgsl"

struct DyeSum {
    parts: array<u32, 4>,
    count: u32,
}

struct Params {
    view_size: vec2f,
    texel_size: f32,
}
@group(0) @binding(1) var<uniform> u: Params;
@group(0) @binding(2) var canvas: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;
@group(0) @binding(4) var<storage> dyes: Dyes;
@group(0) @binding(5) var<storage> dye_sums: array<DyeSum>;
@group(0) @binding(6) var mask: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(7) var stain: texture_storage_2d<rgba16float, write>;

fn position_from_pixel(pixel: vec2u, size: vec2u) -> vec2f {
    let uv = (vec2f(pixel) + 0.5) / vec2f(size);
    return grid.tank / 2.0 + (uv - 0.5) * vec2f(1.0, -1.0) * u.view_size;
}

@compute @workgroup_size(16, 16)
fn draw_mask(@builtin(global_invocation_id) id: vec3u) {
    let texel = position_from_pixel(id.xy, textureDimensions(mask)) / u.texel_size + 0.5;
    textureStore(mask, id.xy, textureSampleLevel(canvas, bilinear, texel / vec2f(textureDimensions(canvas)), 0.0));
}

// The mean over the particles nearby. It reaches past the last of them, as the blurred liquid does.
fn dye_near(point: vec2f) -> vec4f {
    if dyes.is_in_use == 0u {
        return vec4f(0.0);
    }
    var sum = vec4f(0.0);
    var count = 1e-6;
    for (var tap = 0; tap < 16; tap++) {
        let cell = vec2i(floor(point - 1.5)) + vec2i(tap % 4, tap / 4);
        let nearness = 1.0 - smoothstep(vec2f(0.0), vec2f(2.0), abs(vec2f(cell) + 0.5 - point));
        let share = nearness.x * nearness.y + 1e-4;
        let weight = share * share;
        let own = dye_sums[cell_index(cell)];
        sum += weight * vec4f(vec4u(own.parts[0], own.parts[1], own.parts[2], own.parts[3]));
        count += weight * f32(own.count);
    }
    return sum / (count * DYE_UNITS);
}

@compute @workgroup_size(16, 16)
fn draw_stain(@builtin(global_invocation_id) id: vec3u) {
    textureStore(stain, id.xy, dye_near(point_from_position(position_from_pixel(id.xy, textureDimensions(stain)))));
}
