// The room: a floor that melts into the backdrop, a warm lamp, a cool sky, and a strip light behind.
// All light here is linear.

#include "views.wgsl"
#include "lib/color.wgsl"

struct Studio {
    /// The floor and the backdrop. @color @default(0.2, 0.27, 0.34)
    background: vec3f,
    /// Whether there is a floor to take shadows. @toggle @default(true)
    show_floor: u32,
}
@group(1) @binding(2) var<uniform> studio: Studio;
@group(1) @binding(3) var floor_light: texture_2d<f32>;
@group(1) @binding(4) var floor_sampler: sampler;

const LAMP = vec3f(2.5, 2.25, 1.9);
const SKY = vec3f(0.62, 0.74, 0.92);
const STRIP = vec3f(0.9, 1.25, 1.6);

/// The strip light follows the eye, so that it outlines the solid from any side.
fn toward_strip() -> vec3f {
    return normalize(0.8 * camera.camera_right + 0.35 * camera.camera_up + 0.55 * camera.camera_forward);
}

/// What a ray sees that misses the solid. `shade_tint` is the share of the lamp that passes through that.
fn backdrop(ray: Ray, shade_tint: vec3f) -> vec3f {
    let paint = linear_from_srgb(studio.background);
    let above = ray.origin.y - floor_height();
    let meets_floor = studio.show_floor != 0 && above > 0.0 && ray.direction.y < -1e-4;
    let place = point_on(ray, select(0.0, -above / ray.direction.y, meets_floor)).xz;

    let area = shaded_floor();
    let seen = textureSampleLevel(floor_light, floor_sampler, (place - area.xy) / (2.0 * area.z) + 0.5, 0.0);
    let lamp = mix(shade_tint, vec3f(1.0), seen.x);
    let light = vec3f(0.62, 0.58, 0.52) * lamp * (0.5 + 0.5 * seen.y) + vec3f(0.38, 0.42, 0.48) * seen.y;
    let pool = 1.0 / (1.0 + 0.13 * dot(place, place));
    return paint * select(vec3f(0.4), (0.4 + 1.5 * pool) * light, meets_floor);
}

/// The light on a matt surface from all but the lamp.
fn ambient(normal: vec3f) -> vec3f {
    let bounce = 0.1 + 1.5 * linear_from_srgb(studio.background);
    let strip = saturate(dot(normal, toward_strip()));
    return mix(bounce, SKY, 0.5 + 0.5 * normal.y) + STRIP * strip * strip;
}

/// A light as a mirror shows it. `size` is about half its angle, squared; blur spreads it and dims it.
fn glint(direction: vec3f, toward: vec3f, size: f32, blur: f32) -> f32 {
    let spread = size + blur;
    let edge = 0.1 + 0.9 * blur / spread;
    let off = 2.0 * (1.0 - dot(direction, toward)) / spread;
    return size / spread * (1.0 - smoothstep(1.0 - edge, 1.0 + 2.0 * edge, off));
}

/// The room in a mirror of some roughness. `visible` is how much of the lamp and the sky it sees.
fn reflection(direction: vec3f, roughness: f32, visible: vec2f) -> vec3f {
    let blur = roughness * roughness;
    let room = mix(vec3f(0.06), 1.2 * SKY, smoothstep(-0.1 - roughness, 0.7, direction.y));
    let lamp = 10.0 * LAMP * glint(direction, toward_lamp(), 0.06, blur);
    let strip = 4.0 * STRIP * glint(direction, toward_strip(), 0.12, blur);
    return lamp * visible.x + (room + strip) * visible.y;
}

/// The share of light that glass or glaze reflects, which grows toward a grazing angle.
fn fresnel(facing: f32) -> f32 {
    let grazing = 1.0 - saturate(facing);
    return 0.04 + 0.96 * grazing * grazing * grazing * grazing * grazing;
}

/// What the target `lit` holds. The root is near enough to how bright light looks for finding edges.
fn with_brightness(light: vec3f) -> vec4f {
    return vec4f(light, sqrt(luminance(light)));
}
