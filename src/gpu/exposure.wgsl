// Adds pictures up in linear light. In the sum, colour is weighted by alpha, so that what cannot be seen tints nothing.

struct Sample {
    weight: f32,
    // The picture has this many texels along each side of a pixel.
    side: u32,
    is_grey: u32,
    keeps_alpha: u32,
    // Whether values outside 0 to 1 count as they are, and not as they are shown.
    is_raw: u32,
}
@group(0) @binding(0) var sum: texture_2d<f32>;
@group(0) @binding(1) var next_sum: texture_storage_2d<rgba32float, write>;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var<uniform> u: Sample;
// `finish` has this in the picture's place. `Mean` and `GROUP_SIDE` are appended.
@group(0) @binding(2) var mean: Mean;

fn light_at(place: vec2u) -> vec4f {
    let texel = textureLoad(picture, place, 0);
    let own = select(texel.rgb, texel.rrr, u.is_grey != 0);
    let color = select(saturate(own), own, u.is_raw != 0);
    let light = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    return vec4f(light, 1) * select(1, saturate(texel.a), u.keeps_alpha != 0);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn add(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= textureDimensions(sum)) { return; }
    var light = vec4f();
    for (var y = 0u; y < u.side; y++) {
        for (var x = 0u; x < u.side; x++) {
            light += light_at(pixel * u.side + vec2u(x, y));
        }
    }
    textureStore(next_sum, pixel, textureLoad(sum, pixel, 0) + light * u.weight / f32(u.side * u.side));
}

/// Back to sRGB, with straight alpha. The next sum starts at zero.
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= textureDimensions(sum)) { return; }
    let total = textureLoad(sum, pixel, 0);
    let light = total.rgb / max(total.a, 1e-9);
    let color = select(1.055 * pow(light, vec3f(1 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
    // Weights that add up to 1 may miss it by their rounding.
    textureStore(mean, pixel, vec4f(color, select(total.a, 1, total.a > 0.9999)));
    textureStore(next_sum, pixel, vec4f());
}
