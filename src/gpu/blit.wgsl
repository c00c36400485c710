// Copies a texture to one of another size or format. It only loads texels, since not every format can be filtered.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(0) var volume: texture_3d<f32>;
@group(0) @binding(1) var fading: texture_2d<f32>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) argument: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) argument: u32) -> Corner {
    let uv = 2 * vec2f(vec2u(index & 1, index >> 1));
    return Corner(vec4f(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1), uv, argument);
}

/// A lone channel is shown as grey. blit.rs declares `IS_GREY`, for `source` and for `fading`.
fn load(place: vec2u) -> vec4f {
    let texel = textureLoad(source, place, 0);
    return select(texel, texel.rrra, IS_GREY[0]);
}

fn nearest(uv: vec2f) -> vec4f {
    return load(vec2u(uv * vec2f(textureDimensions(source))));
}

@fragment
fn copy(@location(0) uv: vec2f) -> @location(0) vec4f {
    return nearest(uv);
}

@fragment
fn opaque(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(nearest(uv).rgb, 1);
}

/// Bit 0 of `argument` keeps alpha, and the rest is the source's share in 65,536ths. Colour is weighted by alpha, so
/// that what cannot be seen tints nothing.
@fragment
fn fade(corner: Corner) -> @location(0) vec4f {
    let texel = textureLoad(fading, vec2u(corner.uv * vec2f(textureDimensions(fading))), 0);
    let old = saturate(select(texel, texel.rrra, IS_GREY[1]));
    let next = saturate(nearest(corner.uv));
    let share = f32(corner.argument >> 1) / 65536;
    let weights = vec2f(1 - share, share) * select(vec2f(1), vec2f(old.a, next.a), (corner.argument & 1) != 0);
    let alpha = weights.x + weights.y;
    return vec4f((weights.x * old.rgb + weights.y * next.rgb) / max(alpha, 1e-9), alpha);
}

/// A picture as an image. Bit 0 of `argument` flips it, and bit 1 turns sRGB into linear light.
@fragment
fn as_image(corner: Corner) -> @location(0) vec4f {
    let y = select(corner.uv.y, 1 - corner.uv.y, (corner.argument & 1) != 0);
    let color = nearest(vec2f(corner.uv.x, y)).rgb;
    let linear = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    return vec4f(select(color, linear, (corner.argument & 2) != 0), 1);
}

/// The mean of the four texels nearest to the centres of the pixel's quarters.
@fragment
fn shrink(@location(0) uv: vec2f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(source));
    let quarter = fwidth(uv) / 4;
    let low = vec2u((uv - quarter) * size);
    let high = vec2u((uv + quarter) * size);
    let top = load(low) + load(vec2u(high.x, low.y));
    let bottom = load(vec2u(low.x, high.y)) + load(high);
    return (top + bottom) / 4;
}

/// The mean of eight texels, for the slice `argument` of half the size.
@fragment
fn shrink_volume(corner: Corner) -> @location(0) vec4f {
    let first = 2 * vec3u(vec2u(corner.clip.xy), corner.argument);
    var sum = vec4f();
    for (var i = 0u; i < 8; i++) {
        let texel = first + (vec3u(i, i >> 1, i >> 2) & vec3u(1));
        sum += textureLoad(volume, min(texel, textureDimensions(volume) - 1), 0);
    }
    return sum / 8;
}

/// The mean of what lies under a pixel, when the source is as large as fits in the middle of `size` pixels.
fn fitted(pixel: vec2u, size: vec2u) -> vec3f {
    let whole = vec2f(textureDimensions(source));
    let scales = whole / vec2f(size);
    let scale = max(scales.x, scales.y);
    let centre = (vec2f(pixel) + 0.5 - vec2f(size) / 2) * scale + whole / 2;
    // In texels. The limit keeps a tiny window from taking long.
    let side = min(scale, 8);
    let low = max(centre - side / 2, vec2f());
    let high = min(centre + side / 2, whole);
    var sum = vec3f();
    for (var y = floor(low.y); y < high.y; y += 1) {
        for (var x = floor(low.x); x < high.x; x += 1) {
            let texel = vec2f(x, y);
            let overlap = saturate(min(high, texel + 1) - max(low, texel));
            sum += saturate(load(vec2u(texel)).rgb) * overlap.x * overlap.y;
        }
    }
    return sum / (side * side);
}

fn target_size(corner: Corner) -> vec2u {
    return vec2u(corner.argument >> 16, corner.argument & 0xffff);
}

@fragment
fn fit(corner: Corner) -> @location(0) vec4f {
    return vec4f(fitted(vec2u(corner.clip.xy), target_size(corner)), 1);
}

/// BT.709 in video's range: the rows of luma, and under them half as many of blue and red differences in turn.
@fragment
fn nv12(corner: Corner) -> @location(0) vec4f {
    const LUMA = vec3f(0.2126, 0.7152, 0.0722);
    let place = vec2u(corner.clip.xy);
    let size = target_size(corner) * vec2u(1, 2) / vec2u(1, 3);
    if place.y < size.y {
        return vec4f((16 + 219 * dot(fitted(place, size), LUMA)) / 255);
    }
    let color = fitted(vec2u(place.x / 2, place.y - size.y), size / 2);
    let differences = (color.br - dot(color, LUMA)) / (1 - LUMA.br);
    return vec4f((128 + 112 * differences[place.x % 2]) / 255);
}
