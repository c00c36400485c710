// The mean of four taps on the diagonals. Each tap falls between texels, where the sampler blends four of them
// for nothing, and a few passes that reach farther and farther come close to a wide Gaussian blur.

struct Pass {
    // From the centre to each tap, in texels of the source, along both axes.
    reach: f32,
}
@group(0) @binding(0) var<uniform> u: Pass;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var blurred: texture_storage_2d<rgba16float, write>;

fn tap(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, bilinear, uv, 0.0);
}

@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let uv = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(blurred));
    let falling = u.reach / vec2f(textureDimensions(source));
    let rising = vec2f(falling.x, -falling.y);
    textureStore(blurred, id.xy, (tap(uv + falling) + tap(uv - falling) + tap(uv + rising) + tap(uv - rising)) / 4.0);
}
