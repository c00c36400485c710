// Copies a texture to one of another size or format. It only loads texels, since not every format can be filtered.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(0) var volume: texture_3d<f32>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) slice: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) slice: u32) -> Corner {
    let uv = 2 * vec2f(vec2u(index & 1, index >> 1));
    return Corner(vec4f(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1), uv, slice);
}

@fragment
fn copy(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(source, vec2u(pixel.xy), 0);
}

@fragment
fn opaque(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(textureLoad(source, vec2u(uv * vec2f(textureDimensions(source))), 0).rgb, 1);
}

/// The mean of the four texels nearest to the centres of the pixel's quarters.
@fragment
fn shrink(@location(0) uv: vec2f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(source));
    let quarter = fwidth(uv) / 4;
    let low = vec2u((uv - quarter) * size);
    let high = vec2u((uv + quarter) * size);
    let top = textureLoad(source, low, 0) + textureLoad(source, vec2u(high.x, low.y), 0);
    let bottom = textureLoad(source, vec2u(low.x, high.y), 0) + textureLoad(source, high, 0);
    return (top + bottom) / 4;
}

/// The mean of eight texels, for a slice of half the size.
@fragment
fn shrink_volume(corner: Corner) -> @location(0) vec4f {
    let first = 2 * vec3u(vec2u(corner.clip.xy), corner.slice);
    var sum = vec4f();
    for (var i = 0u; i < 8; i++) {
        let texel = first + (vec3u(i, i >> 1, i >> 2) & vec3u(1));
        sum += textureLoad(volume, min(texel, textureDimensions(volume) - 1), 0);
    }
    return sum / 8;
}
