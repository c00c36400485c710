// The solid is looked at from three places: the eye, the lamp (for shadows) and the floor (for contact).

#include "lib/mesh.wgsl"

struct Light {
    /// The lamp's bearing in degrees: 0 is toward +z and 90 toward +x. @range(-180, 180) @default(-55)
    bearing: f32,
    /// Its height above the horizon, in degrees. @range(20, 90) @default(50)
    elevation: f32,
    /// Its size, and so the blur of its shadows. @range(0, 0.4) @default(0.1)
    softness: f32,
}

struct Views {
    light: Light,
    // Where a drag has taken the mesh. The eye moves the other way, so that the mesh can stay at the origin.
    slosh_offset: vec3f,
}
@group(1) @binding(0) var<uniform> views: Views;

const UP = vec3f(0.0, 1.0, 0.0);
const TAU = 6.2831853;

fn toward_lamp() -> vec3f {
    let angles = radians(vec2f(views.light.bearing, views.light.elevation));
    return vec3f(cos(angles.y) * sin(angles.x), sin(angles.y), cos(angles.y) * cos(angles.x));
}

fn floor_height() -> f32 {
    return -mesh.mesh_half_size.y;
}

/// Sample 0 is at a pixel's centre, and the others spread evenly over it.
fn place_in_pixel(sample: u32) -> vec2f {
    return fract(0.5 + f32(sample) * vec2f(0.7548777, 0.5698403));
}

fn eye_ray(pixel: vec2i, size: vec2u, sample: u32) -> Ray {
    let ray = camera_ray((vec2f(pixel) + place_in_pixel(sample)) / vec2f(size));
    return Ray(ray.origin - views.slosh_offset, ray.direction);
}

/// A map is a picture taken with parallel rays, which just covers the mesh. They start this far from its centre.
fn map_reach() -> f32 {
    return mesh.mesh_radius + 0.01;
}

/// A texel's centre across the map, from the middle.
fn map_place(texel: vec2i, side: u32) -> vec2f {
    return ((vec2f(texel) + 0.5) * (2.0 / f32(side)) - 1.0) * map_reach();
}

/// The distance that the map holds at a place, and where exactly that is. The distance is 0 if nothing is there.
fn read_map(map: texture_2d<f32>, place: vec2f) -> vec3f {
    let side = textureDimensions(map).x;
    let texel = vec2i(floor((place * (0.5 / map_reach()) + 0.5) * f32(side)));
    let on_map = clamp(texel, vec2i(0), vec2i(i32(side) - 1));
    return vec3f(map_place(texel, side), select(0.0, textureLoad(map, on_map, 0).a, all(texel == on_map)));
}

fn map_ray(axes: mat3x3f, texel: vec2i, side: u32) -> Ray {
    return Ray(axes * vec3f(map_place(texel, side), -map_reach()), axes[2]);
}

/// The square of floor that shadows can reach: its middle along x and z, and half its side.
fn shaded_floor() -> vec3f {
    let lamp = toward_lamp();
    let centre_shadow = lamp.xz / lamp.y * floor_height();
    return vec3f(0.6 * centre_shadow, 0.4 * length(centre_shadow) + map_reach() * (1.0 + 0.9 / lamp.y));
}
