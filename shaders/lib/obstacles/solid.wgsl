// Draws any obstacle's shape as a sharp, lit solid: six vertices each, with `blend = "premultiplied"`.
// Include it and write a vertex stage that returns `solid_corner(...)` or `styled_corner(...)`.

#include "lib/noise.wgsl"
#include "lib/obstacles.wgsl"
#include "lib/square.wgsl"
#include "lib/surface/light.wgsl"

// The width of the rounded rim, as a share of the picture's height.
const BEVEL = 0.012;
// How far a shadow fades on each side of its outline, as a share of SHADOW_REACH.
const SHADOW_BLUR = 0.8;

// What a solid is made of. Each only lightens and darkens its colour.
const PLAIN = 0u;
const WOOD = 1u;
const STRIPED = 2u;
const PIPE = 3u;
const GRATE = 4u;

struct Look {
    color: vec3f,
    material: u32,
    // How dark its shadow is, from 0 to 1.
    shadow: f32,
}

struct Solid {
    @builtin(position) clip: vec4f,
    // Along the solid's own axes, in metres.
    @location(0) point: vec2f,
    @location(1) @interpolate(flat) shape: u32,
    @location(2) @interpolate(flat) half_size: vec2f,
    @location(3) @interpolate(flat) color: vec3f,
    // A pixel's side and the picture's height, in metres.
    @location(4) @interpolate(flat) pixel: f32,
    @location(5) @interpolate(flat) view_height: f32,
    // Along the solid's own axes.
    @location(6) @interpolate(flat) to_light: vec2f,
    @location(7) @interpolate(flat) material: u32,
    @location(8) @interpolate(flat) shadow: f32,
}

// Of a plain solid with no shadow. `pixel` is the side of a pixel in metres.
fn solid_corner(obstacle: Obstacle, vertex: u32, color: vec3f, clip_from_world: mat4x4f, pixel: f32) -> Solid {
    return styled_corner(obstacle, vertex, Look(color, PLAIN, 0.0), clip_from_world, pixel);
}

fn styled_corner(obstacle: Obstacle, vertex: u32, look: Look, clip_from_world: mat4x4f, pixel: f32) -> Solid {
    let half_size = obstacle_half_size(obstacle);
    let view_height = 2.0 / clip_from_world[1].y;
    let to_light = (TO_LIGHT * vec2f(1.0, -1.0)) * world_from_obstacle(obstacle);
    // The rectangle leaves room for the smooth edge, and for the shadow on the sides away from the light.
    let corner = square_corner(vertex);
    let shadow_room = sign(look.shadow) * SHADOW_REACH * view_height * (SHADOW_BLUR - corner * to_light);
    let point = corner * (half_size + max(shadow_room, vec2f(pixel)));
    let clip = clip_from_world * vec4f(obstacle.position + world_from_obstacle(obstacle) * point, 0.0, 1.0);
    return Solid(
        clip, point, obstacle.shape, half_size, look.color, pixel, view_height, to_light, look.material, look.shadow,
    );
}

// Grain runs along the longer side, or down a ramp.
fn wood(in: Solid) -> f32 {
    var along = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), in.half_size.y > in.half_size.x);
    along = select(along, normalize(in.half_size * vec2f(1.0, -1.0)), in.shape == SHAPE_RAMP);
    let place = vec2f(dot(in.point, along), dot(in.point, vec2f(-along.y, along.x))) / in.view_height + in.half_size;
    let rings = noise2(place * vec2f(3.5, 34.0)) * 5.0 + place.y * 70.0;
    let fibres = noise2(place * vec2f(14.0, 330.0));
    // In a small picture the rings would shimmer.
    let clearness = saturate(2.0 - 500.0 * in.pixel / in.view_height);
    return 0.94 + 0.07 * sin(radians(360.0) * rings) * clearness + 0.08 * fibres;
}

fn pattern(in: Solid) -> f32 {
    let across = in.point / in.half_size;
    let sharpness = in.half_size.y / in.pixel;
    switch in.material {
        case WOOD: { return wood(in); }
        case STRIPED: {
            let in_stripe = 0.22 - abs(across.y + 0.2 * across.x * across.x);
            return mix(1.0, 0.55, saturate(in_stripe * sharpness));
        }
        case PIPE: { return (1.05 - 0.6 * across.y * across.y) * select(1.0, 0.7, abs(across.x - 0.55) < 0.1); }
        case GRATE: {
            let in_slot = min(0.1 - abs(fract(2.5 * across.x) - 0.5) / 2.5, 0.76 - length(across));
            return mix(1.0, 0.1, saturate(in_slot * sharpness));
        }
        default: { return 1.0; }
    }
}

// A ball is round all over. Other shapes lean outward only at the rim.
fn light_on(in: Solid, distance: f32) -> f32 {
    if in.shape == SHAPE_BALL && in.material != GRATE {
        let across = in.point / in.half_size;
        let normal = vec3f(across, sqrt(saturate(1.0 - dot(across, across))));
        let facing = saturate(dot(normal, normalize(vec3f(in.to_light, 0.9))));
        let bounce = 0.25 * smoothstep(0.5, 1.0, dot(across, -in.to_light));
        return 0.3 + 0.75 * facing + bounce + 0.6 * pow(facing, 60.0);
    }
    let toward_light = outline_distance(in.shape, in.half_size, in.point + in.pixel * in.to_light);
    let lean = saturate(1.0 + distance / (BEVEL * in.view_height));
    let falloff = 0.12 * dot(in.point, in.to_light) / length(in.half_size);
    return 0.95 + falloff + 0.5 * lean * lean * (toward_light - distance) / in.pixel;
}

@fragment
fn solid(in: Solid) -> @location(0) vec4f {
    let distance = outline_distance(in.shape, in.half_size, in.point);
    let coverage = saturate(0.5 - distance / in.pixel);
    var color = vec3f(0.0);
    if coverage > 0.0 {
        color = saturate(in.color * pattern(in) * light_on(in, distance));
    }

    let reach = SHADOW_REACH * in.view_height;
    let to_caster = outline_distance(in.shape, in.half_size, in.point + reach * in.to_light);
    let shadow = 0.4 * in.shadow * (1.0 - smoothstep(-SHADOW_BLUR, SHADOW_BLUR, to_caster / reach));
    return vec4f(color * coverage, mix(shadow, 1.0, coverage));
}
