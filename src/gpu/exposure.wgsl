// Adds pictures up in linear light. In the sum, colour is weighted by alpha, so that what cannot be seen tints nothing.

struct Sample {
    weight: f32,
    // The picture has this many texels along each side of a pixel.
    side: u32,
    is_first: u32,
    is_grey: u32,
    keeps_alpha: u32,
    // Whether values outside 0 to 1 count as they are, and not as they are shown.
    is_raw: u32,
}
@group(0) @binding(0) var sum: texture_2d<f32>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Sample;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(4 * vec2f(vec2u(index & 1, index >> 1)) - 1, 0, 1);
}

fn light_at(place: vec2u) -> vec4f {
    let texel = textureLoad(picture, place, 0);
    let own = select(texel.rgb, texel.rrr, u.is_grey != 0);
    let color = select(saturate(own), own, u.is_raw != 0);
    let light = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    return vec4f(light, 1) * select(1, saturate(texel.a), u.keeps_alpha != 0);
}

@fragment
fn add(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    var light = vec4f();
    for (var y = 0u; y < u.side; y++) {
        for (var x = 0u; x < u.side; x++) {
            light += light_at(pixel * u.side + vec2u(x, y));
        }
    }
    let before = select(textureLoad(sum, pixel, 0), vec4f(), u.is_first != 0);
    return before + light * u.weight / f32(u.side * u.side);
}

/// Back to sRGB, with straight alpha.
@fragment
fn finish(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let total = textureLoad(sum, vec2u(position.xy), 0);
    let light = total.rgb / max(total.a, 1e-9);
    let color = select(1.055 * pow(light, vec3f(1 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
    // Weights that add up to 1 may miss it by their rounding.
    return vec4f(color, select(total.a, 1, total.a > 0.9999));
}
