// The room: a floor that melts into the backdrop, a warm lamp, a cool sky, and a strip light behind.
// All light here is linear.

#include "views.wgsl"
#include "lib/alpha.wgsl"
#include "lib/color.wgsl"

struct Studio {
    /// The floor and the backdrop. @color @default(0.2, 0.27, 0.34)
    background: vec3f,
    /// Whether there is a floor to take shadows. @toggle @default(true)
    show_floor: u32,
    wants_alpha: u32,
}
@group(1) @binding(2) var<uniform> studio: Studio;
@group(1) @binding(3) var floor_light: texture_2d<f32>;
@group(1) @binding(4) var floor_sampler: sampler;
@group(1) @binding(5) var lit: texture_storage_2d<rgba8unorm, write>;

const LAMP = vec3f(2.15, 1.88, 1.55);
const SKY = vec3f(0.36, 0.46, 0.62);
const STRIP = vec3f(0.9, 1.25, 1.6);

/// The strip light follows the eye, so that it outlines the solid from any side.
fn toward_strip() -> vec3f {
    return normalize(0.8 * camera.camera_right + 0.35 * camera.camera_up + 0.55 * camera.camera_forward);
}

/// The light on the floor where a ray meets it.
struct Floor {
    /// 1 in the open, and less in shadow.
    light: vec3f,
    /// How brightly the paint shows in the open.
    pool: f32,
    /// How much of the light that passes through the solid gathers here.
    focus: f32,
}

fn floor_seen(ray: Ray) -> Floor {
    let above = ray.origin.y - floor_height();
    if studio.show_floor == 0 || above <= 0.0 || ray.direction.y >= -1e-4 {
        return Floor(vec3f(1.0), 0.4, 0.0);
    }
    let place = point_on(ray, -above / ray.direction.y).xz;
    let area = shaded_floor();
    let seen = textureSampleLevel(floor_light, floor_sampler, (place - area.xy) / (2.0 * area.z) + 0.5, 0.0);
    let light = vec3f(0.62, 0.58, 0.52) * seen.x * (0.5 + 0.5 * seen.y) + vec3f(0.38, 0.42, 0.48) * seen.y;
    // It gathers along the line from the lamp through the mesh's middle.
    let off_line = cross(vec3f(place.x, floor_height() * 0.45, place.y), toward_lamp());
    let focus = (1.0 - seen.x) * seen.y / (1.0 + 22.0 * dot(off_line, off_line));
    return Floor(light, 0.4 + 1.5 / (1.0 + 0.13 * dot(place, place)), focus);
}

fn floor_color(seen: Floor, caustic: vec3f) -> vec3f {
    return seen.pool * seen.light * linear_from_srgb(studio.background) + seen.focus * caustic;
}

/// What a ray sees that misses the solid. `caustic` is the light that the solid lets into its shadow.
fn backdrop(ray: Ray, caustic: vec3f) -> vec3f {
    return floor_color(floor_seen(ray), caustic);
}

/// The same as a layer: its own light, and in `w` the share that it lets through from behind the picture.
/// Where alpha is wanted, the room is gone and only its shadows are left.
fn backdrop_layer(ray: Ray, caustic: vec3f) -> vec4f {
    let seen = floor_seen(ray);
    let shadow = vec4f(seen.focus * caustic, luminance(seen.light));
    return select(vec4f(floor_color(seen, caustic), 0.0), shadow, studio.wants_alpha != 0);
}

/// How squarely the lamp falls on a surface. Being wide, it sets gradually.
fn lamp_on(normal: vec3f) -> f32 {
    let facing = dot(normal, toward_lamp());
    return max(facing, 0.0) * smoothstep(-0.15, 0.35, facing);
}

/// The light on a matt surface from all but the lamp.
fn ambient(normal: vec3f) -> vec3f {
    let bounce = 0.05 + 1.2 * linear_from_srgb(studio.background);
    let strip = saturate(dot(normal, toward_strip()));
    let fill = 0.16 * saturate(-dot(normal, camera.camera_forward));
    return mix(bounce, SKY, 0.5 + 0.5 * normal.y) + STRIP * strip * strip + fill;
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
    let lamp = 30.0 * LAMP * glint(direction, toward_lamp(), 0.045, blur);
    let strip = 4.0 * STRIP * glint(direction, toward_strip(), 0.12, blur);
    return lamp * visible.x + (room + strip * min(visible.y, 1.0)) * visible.y;
}

/// The share of light that glass or glaze reflects, which grows toward a grazing angle.
fn fresnel(facing: f32) -> f32 {
    let grazing = 1.0 - saturate(facing);
    return 0.04 + 0.96 * grazing * grazing * grazing * grazing * grazing;
}

/// Takes a layer whose light is 1 at most. Pictures are laid over each other in sRGB, which is near the root of light.
fn store_layer(pixel: vec2i, layer: vec4f) {
    let color = straight_alpha(vec4f(srgb_from_linear(layer.rgb), 1.0 - sqrt(layer.w)));
    textureStore(lit, pixel, vec4f(dither(color.rgb, vec2f(pixel)), color.a));
}

/// The same for light that hides all that is behind it.
fn store_light(pixel: vec2i, light: vec3f) {
    store_layer(pixel, vec4f(light, 0.0));
}
