// Blends one sample of the picture into the mean of those before it.

struct Sampling {
    /// Rays to a pixel. One has its edges smoothed afterwards; more give true edges, at that many times the cost.
    /// @range(1, 32) @default(1)
    samples: u32,
    // Counts down, so that what is left in `geometry` is sample 0, through the pixel's centre.
    sample: u32,
}
@group(0) @binding(0) var<uniform> u: Sampling;
@group(0) @binding(1) var lit: texture_2d<f32>;

@fragment
fn average(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    // Squares of sRGB values are near enough to light for mixing.
    let color = textureLoad(lit, vec2i(pixel.xy), 0).rgb;
    return vec4f(color * color, 1.0 / f32(u.samples - u.sample));
}
