// The mean of four taps on the diagonals. Each tap falls between texels, where the sampler blends four of them
// for nothing, and a few passes that reach farther and farther come close to a wide Gaussian blur.

struct Pass {
    blurred_width: f32,
    blurred_height: f32,
    // From the centre to each tap, in texels of the source, along both axes.
    reach: f32,
}
@group(0) @binding(0) var<uniform> u: Pass;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

fn tap(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, bilinear, uv, 0.0);
}

@fragment
fn blur(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let uv = pixel.xy / vec2f(u.blurred_width, u.blurred_height);
    let falling = u.reach / vec2f(textureDimensions(source));
    let rising = vec2f(falling.x, -falling.y);
    return (tap(uv + falling) + tap(uv - falling) + tap(uv + rising) + tap(uv - rising)) / 4.0;
}
