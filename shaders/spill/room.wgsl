// The room: a tiled basin with a gutter round it, in a dark studio. Glass and water show only what is around them,
// so it has lines to bend and lights to mirror. All light here is linear.

#include "path.wgsl"
#include "cut/views.wgsl"
#include "lib/lines.wgsl"

struct Room {
    /// The studio. @color @default(0.15, 0.21, 0.28)
    background: vec3f,
    /// The basin's tiles. @color @default(0.88, 0.87, 0.84)
    floor_color: vec3f,
}
@group(2) @binding(9) var<uniform> room: Room;
@group(2) @binding(10) var floor_light: texture_2d<f32>;
@group(2) @binding(11) var floor_sampler: sampler;

const LAMP = vec3f(2.3, 2.1, 1.85);
const SKYLIGHT = vec3f(0.3, 0.4, 0.56);
const TILE_WIDTH = 0.4;
const GUTTER_WIDTH = 0.14;

/// A softbox: a rectangle of the sky that is brightest in its middle. That and its half size are each a bearing from
/// the eye's, and the sine of a height.
fn softbox(direction: vec3f, middle: vec2f, half_size: vec2f) -> f32 {
    let toward_eye = cross(camera.camera_right, UP);
    let bearing = atan2(dot(direction, camera.camera_right), dot(direction, toward_eye) + 1e-6);
    let off = abs(vec2f(bearing, direction.y) - middle) / half_size;
    let inside = (1.0 - smoothstep(vec2f(0.85), vec2f(1.0), off)) * (1.0 - 0.7 * off * off);
    return inside.x * inside.y;
}

/// The softboxes follow the eye, so that they outline the glass from any side.
fn sky(direction: vec3f) -> vec3f {
    let dome = mix(linear_from_srgb(room.background), 2.2 * SKYLIGHT, smoothstep(0.2, 0.9, direction.y));
    let lamp = 60.0 * LAMP * smoothstep(0.99, 0.996, dot(direction, toward_lamp()));
    let beside = softbox(direction, vec2f(1.15, 0.45), vec2f(0.18, 0.3));
    let behind = softbox(direction, vec2f(2.72, 0.66), vec2f(0.3, 0.12))
        + softbox(direction, vec2f(-2.6, 0.6), vec2f(0.22, 0.16));
    return dome + lamp + vec3f(12.0, 11.5, 10.5) * beside + vec3f(11.0, 13.0, 15.0) * behind;
}

/// The floor's own colour, as a pixel that is `blur` wide sees it.
fn floor_paint(place: vec2f, blur: f32) -> vec3f {
    let in_tiles = place / TILE_WIDTH;
    let joints = lines(in_tiles, 0.035, blur / TILE_WIDTH);
    let glaze = 0.93 + 0.1 * random(hash2(vec2i(floor(in_tiles))));
    let joint = max(joints.x, joints.y);
    let pale = linear_from_srgb(room.floor_color) * mix(glaze, 0.35, joint);
    let dark = linear_from_srgb(room.background) * mix(2.5 * glaze, 5.0, joint);
    let past_edge = length(place) - lattice.basin_radius + GUTTER_WIDTH;
    let rings = saturate((past_edge - vec2f(0.0, GUTTER_WIDTH)) / blur + 0.5);
    return mix(mix(pale, vec3f(0.004), rings.x), dark, rings.y);
}

/// How much of the sky the vessel leaves to a point of the floor, as if it were a ball.
fn open_sky(position: vec3f) -> f32 {
    let toward = pose.now.shift - position;
    let hidden = dot(mesh.mesh_half_size, mesh.mesh_half_size) / 3.0 * toward.y / pow(length(toward) + 0.01, 3.0);
    return 1.0 - saturate(hidden) * select(0.6, 1.0, media.shell == OPAQUE);
}

/// How much of the lamp's light reaches a place of the floor: 1 in the open, and more in a caustic.
fn lamp_at(place: vec2f) -> vec3f {
    let on_map = textureSampleLevel(floor_light, floor_sampler, 0.5 + 0.5 * place / lattice.basin_radius, 0.0).rgb;
    return mix(on_map, vec3f(1.0), smoothstep(0.93, 1.0, length(place) / lattice.basin_radius));
}

/// The same, of the lamp and the sky together.
fn floor_shade(position: vec3f) -> vec3f {
    let lamp = luminance(LAMP) * toward_lamp().y;
    return mix(vec3f(open_sky(position)), lamp_at(position.xz), lamp / (lamp + luminance(SKYLIGHT)));
}

fn lit_floor(position: vec3f, blur: f32) -> vec3f {
    let place = position.xz;
    let pool = 1.0 / (1.0 + 0.16 * dot(place, place));
    let light = pool * (LAMP * toward_lamp().y * lamp_at(place) + SKYLIGHT * open_sky(position));
    let haze = smoothstep(lattice.basin_radius, 14.0, length(place));
    return mix(floor_paint(place, blur) * light, linear_from_srgb(room.background), haze);
}

/// What a ray sees that meets nothing else. `spread` is how wide its pixel is, one unit along it.
fn room_along(ray: Ray, travelled: f32, spread: f32) -> vec3f {
    let t = distance_to_floor(ray);
    if t > 1e3 {
        return sky(ray.direction);
    }
    return lit_floor(point_on(ray, t), (travelled + t) * spread / sqrt(-ray.direction.y));
}
