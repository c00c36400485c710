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

// Toward the light at the upper left, in the picture's coordinates, where +Y is down.
const TO_LIGHT = vec2f(-0.5, -0.866);

fn liquid_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(blurred, bilinear, uv, 0.0);
}

// 0 below the threshold and 1 above it, blended over the one pixel that it runs through.
fn above(threshold: f32, value: f32, change_per_pixel: f32) -> f32 {
    if change_per_pixel == 0.0 {
        return step(threshold, value);
    }
    return saturate(0.5 + (value - threshold) / change_per_pixel);
}

// A streak just inside the outline, widest where the surface faces the light.
fn glint(uv: vec2f, coverage: f32, change_per_pixel: f32) -> f32 {
    let from_middle = abs(coverage - (max(u.cutoff, u.stroke) + 0.17));
    let widest = 0.055;
    if from_middle > widest + change_per_pixel {
        return 0.0;
    }
    // Coverage falls toward the outside, so its slope gives the surface's normal.
    let texel = 1.0 / vec2f(textureDimensions(blurred));
    let outward = vec2f(
        liquid_at(uv - vec2f(texel.x, 0.0)).a - liquid_at(uv + vec2f(texel.x, 0.0)).a,
        liquid_at(uv - vec2f(0.0, texel.y)).a - liquid_at(uv + vec2f(0.0, texel.y)).a,
    );
    let facing = dot(outward, TO_LIGHT) / max(length(outward), 0.01);
    let half_width = widest * smoothstep(0.75, 1.0, facing);
    return above(-half_width, -from_middle, change_per_pixel) - above(half_width, -from_middle, change_per_pixel);
}

@fragment
fn bands(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let uv = pixel.xy / u.resolution;
    let liquid = liquid_at(uv);
    let coverage = liquid.a;
    let change_per_pixel = length(vec2f(dpdx(coverage), dpdy(coverage)));

    // These were drawn times coverage, so that the empty background does not dilute them in the blur.
    let foam = saturate(liquid.r / max(coverage, 0.001));
    let depth = saturate(liquid.g / max(coverage, 0.001));
    var body = u.color * mix(vec3f(1.0), vec3f(0.2, 0.35, 0.55), u.murk * depth);
    body = mix(body, u.stroke_color, u.foam * foam);
    body = mix(body, vec3f(1.0), u.shine * glint(uv, coverage, change_per_pixel));

    let outlined = mix(u.stroke_color, body, above(u.stroke, coverage, change_per_pixel));
    return vec4f(mix(u.background, outlined, above(u.cutoff, coverage, change_per_pixel)), 1.0);
}
