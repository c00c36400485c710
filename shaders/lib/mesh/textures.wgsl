// Samples the textures that came with a mesh. They are of many sizes, so they share one buffer, and are filtered here.

struct MeshTexture {
    size: vec2u,
    wrap: vec2u,
    // Where each mipmap starts in `mesh_texels`.
    levels: array<u32, 12>,
}
@group(3) @binding(5) var<storage> mesh_textures: array<MeshTexture>;
@group(3) @binding(6) var<storage> mesh_texels: array<u32>;

const WRAP_CLAMP = 1u;
const WRAP_MIRROR = 2u;

fn wrapped_texel(texel: vec2f, size: vec2f, wrap: vec2u) -> vec2u {
    let laps = floor((texel + 0.5) / size);
    let repeated = texel - size * laps;
    let is_mirrored = (wrap == vec2u(WRAP_MIRROR)) & (laps % 2.0 != vec2f(0.0));
    let place = select(select(repeated, size - 1.0 - repeated, is_mirrored), texel, wrap == vec2u(WRAP_CLAMP));
    return vec2u(clamp(place, vec2f(0.0), size - 1.0));
}

/// Blends the four nearest texels of each of the two mipmaps nearest to `level`.
fn sample_mesh_texture(texture: u32, uv: vec2f, level: f32) -> vec3f {
    let full_size = mesh_textures[texture].size;
    let detail = clamp(level, 0.0, f32(firstLeadingBit(max(full_size.x, full_size.y))));
    var color = vec3f(0.0);
    for (var tap = 0u; tap < select(8u, 4u, fract(detail) == 0.0); tap++) {
        let mipmap = u32(detail) + tap / 4;
        let size = max(full_size >> vec2u(mipmap), vec2u(1));
        let place = uv * vec2f(size) - 0.5;
        let corner = floor(place) + vec2f(vec2u(tap, tap / 2) % 2);
        let nearness = 1.0 - abs(vec3f(corner - place, f32(mipmap) - detail));
        let texel = wrapped_texel(corner, vec2f(size), mesh_textures[texture].wrap);
        let bytes = mesh_texels[mesh_textures[texture].levels[mipmap] + texel.x + texel.y * size.x];
        color += nearness.x * nearness.y * nearness.z * unpack4x8unorm(bytes).rgb;
    }
    return color;
}
