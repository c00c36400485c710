// Cuts the blurred particles into three bands: background, stroke and body. Where blurs overlap their coverage
// adds up, so near drops reach for each other and merge, as if by surface tension.

struct Params {
    resolution: vec2f,
    /// Coverage below this is background. @range(0, 1) @default(0.2)
    cutoff: f32,
    /// Coverage from the cutoff up to this is the outline. @range(0, 1) @default(0.3)
    stroke: f32,
    /// The liquid's body. @color @default(0.1, 0.56, 0.92)
    color: vec3f,
    /// @color @default(0.72, 0.93, 1)
    stroke_color: vec3f,
    /// @color @default(0.055, 0.07, 0.12)
    background: vec3f,
    /// Light on the liquid's edge. @range(0, 1) @default(0.3)
    shine: f32,
    /// How far foam turns the body to the outline's colour. @range(0, 1) @default(0)
    foam: f32,
    /// How far depth darkens the body. @range(0, 1) @default(0)
    murk: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var blurred: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

// 0 below the threshold and 1 above it, with a ramp one pixel wide between.
fn above(threshold: f32, coverage: f32, change_per_pixel: f32) -> f32 {
    return saturate(1.0 + (coverage - threshold - change_per_pixel / 2.0) / max(change_per_pixel, 1e-6));
}

@fragment
fn bands(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let liquid = textureSampleLevel(blurred, bilinear, pixel.xy / u.resolution, 0.0);
    let coverage = liquid.a;
    let slope = vec2f(dpdx(coverage), dpdy(coverage));
    let foam_and_depth = saturate(liquid.rg / max(coverage, 0.001));

    var body = u.color * mix(vec3f(1.0), vec3f(0.2, 0.35, 0.55), u.murk * foam_and_depth.y);
    body = mix(body, u.stroke_color, u.foam * foam_and_depth.x);

    let outlined = mix(u.stroke_color, body, above(u.stroke, coverage, length(slope)));
    return vec4f(mix(u.background, outlined, above(u.cutoff, coverage, length(slope))), 1.0);
}
