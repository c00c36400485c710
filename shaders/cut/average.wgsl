// The mean of several samples of the picture, which has true edges.
// Squares of sRGB values are near enough to light for mixing.

struct Sampling {
    /// Rays to a pixel. One has its edges smoothed afterwards; more give true edges, at that many times the cost.
    /// @range(1, 32) @default(1)
    samples: u32,
}
@group(0) @binding(0) var<uniform> u: Sampling;
@group(0) @binding(1) var lit: texture_2d<f32>;
@group(0) @binding(2) var sum: texture_2d<f32>;

@fragment
fn add_sample(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = textureLoad(lit, vec2i(pixel.xy), 0);
    return vec4f(color.rgb * color.rgb, 1.0) * color.a;
}

@fragment
fn finish_mean(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let total = textureLoad(sum, vec2i(pixel.xy), 0);
    return vec4f(sqrt(total.rgb / max(total.a, 1e-6)), total.a / f32(u.samples));
}
