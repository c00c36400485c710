// Gives the surface, the walls and the cap each their material, and lights them.

#include "covered.wgsl"
#include "level.wgsl"
#include "studio.wgsl"
#include "lib/lines.wgsl"
#include "lib/mesh/looks.wgsl"

struct Materials {
    /// The mesh's surface, where it has no colour of its own. @color @default(0.9, 0.87, 0.82)
    color: vec3f,
    /// @range(0, 1) @default(0.85)
    gloss: f32,
    /// The walls of the holes. @color @default(0.98, 0.35, 0.18)
    wall_color: vec3f,
    /// @range(0, 1) @default(0.3)
    wall_gloss: f32,
    /// The top, at the fill level. It tints `cap_image`. @color @default(0.1, 0.66, 0.68)
    cap_color: vec3f,
    /// @range(0, 1) @default(0.6)
    cap_gloss: f32,
    /// Drawn on the cap while it has no image. @choices(plain, hatch, grid, rings, checker) @default(hatch)
    cap_pattern: u32,
    /// The size of the pattern or the image, which spans the mesh's box at 1. @range(0.05, 8) @default(1)
    cap_scale: f32,
    sample: u32,
    // Of the block of pixels that `visibility` is smoothed over.
    block_side: i32,
}
@group(0) @binding(0) var<uniform> u: Materials;
@group(0) @binding(1) var parts: texture_2d<f32>;
@group(0) @binding(2) var visibility: texture_2d<f32>;
@group(0) @binding(3) var cap_picture: texture_2d<f32>;
@group(0) @binding(4) var cap_sampler: sampler;

const HATCH = 1u;
const GRID = 2u;
const RINGS = 3u;
const CHECKER = 4u;
const PATTERN_REPEATS = 28.0;

/// The mean over a block of pixels, of those that show the same stretch of surface.
fn smooth_visibility(pixel: vec2i, hit: vec4f, footprint: f32) -> vec2f {
    let last = vec2i(textureDimensions(geometry)) - 1;
    var sum = vec3f(0.0);
    let corner = pixel - u.block_side / 2;
    for (var at = vec2i(0); at.y < u.block_side;) {
        let other = clamp(corner + at, vec2i(0), last);
        let other_hit = textureLoad(geometry, other, 0);
        let is_alike = dot(other_hit.xyz, hit.xyz) > 0.7 && abs(other_hit.a - hit.a) < 5.0 * footprint;
        sum += f32(is_alike) * vec3f(textureLoad(visibility, other, 0).xy, 1.0);
        at = select(at + vec2i(1, 0), vec2i(0, at.y + 1), at.x + 1 == u.block_side);
    }
    return sum.xy / max(sum.z, 1.0);
}

fn cap_pattern(uv: vec2f, uv_per_pixel: f32) -> f32 {
    let at = (uv - 0.5) * PATTERN_REPEATS;
    let blur = uv_per_pixel * PATTERN_REPEATS;
    switch u.cap_pattern {
        case HATCH: { return lines(vec2f(0.7071 * (at.x + at.y)), 0.25, blur).x; }
        case GRID: {
            let ruled = lines(at, 0.12, blur);
            return max(ruled.x, ruled.y);
        }
        case RINGS: { return lines(vec2f(length(at)), 0.25, blur).x; }
        case CHECKER: {
            let bands = lines(0.25 * at + 0.25, 0.5, 0.25 * blur);
            return mix(bands.x, 1.0 - bands.x, bands.y);
        }
        default: { return 0.0; }
    }
}

/// In sRGB.
fn cap_paint(point: vec3f, footprint: f32) -> vec3f {
    let uv_per_unit = 0.5 / u.cap_scale;
    let uv = 0.5 + level_from_world(fill_level(), point).xy * vec2f(uv_per_unit, -uv_per_unit);
    let size = textureDimensions(cap_picture);
    let detail = log2(footprint * uv_per_unit * f32(max(size.x, size.y))) - 0.5;
    let image = textureSampleLevel(cap_picture, cap_sampler, uv, detail);
    let pattern = select(0.0, cap_pattern(uv, footprint * uv_per_unit), all(size == vec2u(1)));
    return u.cap_color * mix(vec3f(1.0), image.rgb, image.a) * (1.0 - 0.25 * pattern);
}

fn light_solid(pixel: vec2i) -> vec3f {
    let ray = eye_ray(pixel, textureDimensions(geometry), u.sample);
    let hit = textureLoad(geometry, pixel, 0);
    let point = point_on(ray, hit.a);
    let normal = hit.xyz;
    let facing = abs(dot(normal, ray.direction));
    // How much of the surface one pixel covers.
    let footprint = pixel_width_at(hit.a, f32(textureDimensions(geometry).y)) / max(facing, 0.1);

    // One of its three channels is 1: for the surface, a wall or the cap.
    let part = textureLoad(parts, pixel, 0).rgb;
    let surface_color = color_near(point, part.x * 1e-4 * (1.0 + hit.a), footprint, u.color);
    let paint = linear_from_srgb(mat3x3f(surface_color, u.wall_color, cap_paint(point, footprint)) * part);
    let roughness = 1.0 - dot(vec3f(u.gloss, u.wall_gloss, u.cap_gloss), part);

    var visible = smooth_visibility(pixel, hit, footprint);
    let near_floor = f32(studio.show_floor) * saturate(1.0 - 2.5 * (point.y - floor_height()));
    visible.y *= 1.0 - near_floor * near_floor * saturate(0.25 - 0.6 * normal.y);
    // What hides the sky is lit itself, and of the same colour, so hollows glow and do not go grey.
    let sky = visible.y / (1.0 - 0.65 * paint * (1.0 - visible.y)) + 0.06 * paint;
    // The lamp is a little brighter on its own side, which gives flat faces some life.
    let lamp = lamp_on(normal) * (1.0 + 0.25 * dot(point, toward_lamp()));

    let matt = paint * (LAMP * lamp * visible.x * (0.7 + 0.3 * sky) + ambient(normal) * sky);
    visible.x *= saturate(8.0 * lamp);
    let mirrored = reflection(reflect(ray.direction, normal), roughness, visible);
    return tone_map(mix(matt, mirrored, fresnel(facing + 0.15 + 0.4 * roughness) * (1.0 - roughness)));
}

@compute @workgroup_size(8, 8)
fn paint_backdrop(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    store_layer(pixel, backdrop_layer(eye_ray(pixel, textureDimensions(lit), u.sample), vec3f(0.0)));
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    for (var covered = covered_pixels(id.xy); covered != 0;) {
        let pixel = take_pixel(id.xy, &covered);
        store_light(pixel, light_solid(pixel));
    }
}
