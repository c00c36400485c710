// Cuts the blurred particles into three bands: background, stroke and body. Where blurs overlap their coverage
// adds up, so near drops reach for each other and merge, as if by surface tension.
//
// The bands are flat until `shine` turns the light on. Coverage then stands for thickness too, so the liquid has a
// rounded edge, which catches the light and bends the view of the wall behind.

#include "wall.wgsl"

struct Params {
    resolution: vec2f,
    wants_alpha: u32,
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
    /// Light on the liquid and on the wall behind it. At 0 both are flat. @range(0, 1) @default(0.3)
    shine: f32,
    /// How far foam turns the body to the outline's colour. @range(0, 1) @default(0)
    foam: f32,
    /// How far depth darkens the body. @range(0, 1) @default(0)
    murk: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var blurred: texture_2d<f32>;
@group(0) @binding(2) var stain: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;
@group(0) @binding(4) var picture: texture_storage_2d<rgba8unorm, write>;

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

// How much the coverage falls from `reach` before a place to `reach` after it, along each axis.
fn falling_at(uv: vec2f, reach: vec2f) -> vec2f {
    return vec2f(
        liquid_at(uv - vec2f(reach.x, 0.0)).a - liquid_at(uv + vec2f(reach.x, 0.0)).a,
        liquid_at(uv - vec2f(0.0, reach.y)).a - liquid_at(uv + vec2f(0.0, reach.y)).a,
    );
}

// Which way the liquid's edge leans: outward, with a length from 0 on the flat to 1 at the outline.
fn lean_at(uv: vec2f, coverage: f32) -> vec2f {
    let falling = falling_at(uv, 1.5 / vec2f(textureDimensions(blurred)));
    let toward_edge = 1.0 - saturate((coverage - u.cutoff) / (1.001 - u.cutoff));
    return falling / (length(falling) + 0.02) * toward_edge;
}

// Dyes soak up light, as the liquid's own colour does, so they mix like paint.
fn dyed(uv: vec2f) -> vec3f {
    let dye = textureSampleLevel(stain, bilinear, uv, 0.0);
    if dye.a == 0.0 {
        return u.color;
    }
    return pow(max(u.color, vec3f(0.02)), vec3f(1.0 - dye.a)) * exp(-dye.rgb);
}

// `wall` is the light on the wall that shows through it.
fn lit_liquid(flat: vec3f, wall: f32, lean: vec2f) -> vec3f {
    let normal = normalize(vec3f(1.5 * lean, 1.0 - 0.5 * dot(lean, lean)));
    let seen_through = flat * (0.5 + 0.5 * wall);
    // A drop gathers light on its far side, and glints on its near side.
    let gathered = 1.0 + 0.55 * dot(lean, -TO_LIGHT);
    let glint = pow(saturate(dot(normal, normalize(vec3f(TO_LIGHT, 1.15)))), 70.0);
    return seen_through * gathered + 0.12 * dot(lean, lean) + 0.9 * glint;
}

// The liquid throws a shadow on the wall, with some of its own colour in it.
fn shadow_at(uv: vec2f) -> vec3f {
    let caster = uv + SHADOW_REACH * TO_LIGHT * u.resolution.y / u.resolution;
    return mix(vec3f(1.0), 0.4 + 0.45 * u.color, smoothstep(0.0, 0.8, liquid_at(caster).a));
}

// A pale wall nears white, and does not burn out.
fn lit_wall(wall: f32) -> vec3f {
    return u.background * wall / (1.0 + 0.8 * u.background * (wall - 1.0));
}

fn color_at(pixel: vec2f) -> vec4f {
    let uv = pixel / u.resolution;
    let liquid = liquid_at(uv);
    let coverage = liquid.a;
    let change_per_pixel = length(falling_at(uv, 0.5 / u.resolution));

    // These were drawn times coverage, so that the empty background does not dilute them in the blur.
    let foam = saturate(liquid.r / max(coverage, 0.001));
    let depth = saturate(liquid.g / max(coverage, 0.001));
    var body = dyed(uv) * mix(vec3f(1.0), vec3f(0.2, 0.35, 0.55), u.murk * depth);
    body = mix(body, u.stroke_color, u.foam * foam);
    var background = u.background;
    var darkness = 0.0;
    var outline = u.stroke_color;

    if u.shine > 0.0 {
        let place = (pixel - 0.5 * u.resolution) / u.resolution.y;
        let lean = lean_at(uv, coverage);
        let bent = select(place, 0.96 * place - 0.045 * lean, coverage > u.cutoff);
        let wall = select(wall_light(bent, 1.2 / u.resolution.y), 1.0, u.wants_alpha != 0);
        body = mix(body, lit_liquid(body, wall, lean), u.shine);
        outline = mix(outline, mix(body, outline, 0.55 + 0.45 * dot(lean, TO_LIGHT)), u.shine);
        let shadow = shadow_at(uv);
        background = mix(background, lit_wall(wall) * shadow, u.shine);
        darkness = u.shine * (1.0 - shadow.g);
    }

    let outlined = mix(outline, body, above(u.stroke, coverage, change_per_pixel));
    // This is colour times alpha, so that solids can be blended over it.
    let behind = select(vec4f(background, 1.0), vec4f(0.0, 0.0, 0.0, darkness), u.wants_alpha != 0);
    return mix(behind, vec4f(saturate(outlined), 1.0), above(u.cutoff, coverage, change_per_pixel));
}

@fragment
fn bands(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return color_at(pixel.xy);
}

// The same for a picture that is known to be rgba8unorm. Some GPUs run it many times faster.
@compute @workgroup_size(8, 8)
fn store_bands(@builtin(global_invocation_id) id: vec3u) {
    textureStore(picture, id.xy, color_at(vec2f(id.xy) + 0.5));
}
