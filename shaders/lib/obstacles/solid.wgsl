// Draws any obstacle's shape as a sharp, lit solid: six vertices each, with `blend = "premultiplied"`.
// Include it and write a vertex stage that returns `solid_corner(...)`.

#include "lib/obstacles.wgsl"
#include "lib/square.wgsl"

struct Solid {
    @builtin(position) clip: vec4f,
    // Along the solid's own axes, in metres.
    @location(0) point: vec2f,
    @location(1) @interpolate(flat) shape: u32,
    @location(2) @interpolate(flat) half_size: vec2f,
    @location(3) @interpolate(flat) color: vec3f,
    @location(4) @interpolate(flat) pixel: f32,
}

// `pixel` is the side of a pixel in metres.
fn solid_corner(obstacle: Obstacle, vertex: u32, color: vec3f, clip_from_world: mat4x4f, pixel: f32) -> Solid {
    let half_size = obstacle_half_size(obstacle);
    // One pixel more leaves room for the smooth edge.
    let point = square_corner(vertex) * (half_size + pixel);
    let world = obstacle.position + world_from_obstacle(obstacle) * point;
    return Solid(clip_from_world * vec4f(world, 0.0, 1.0), point, obstacle.shape, half_size, color, pixel);
}

@fragment
fn solid(in: Solid) -> @location(0) vec4f {
    let distance = outline_distance(in.shape, in.half_size, in.point);
    let coverage = saturate(0.5 - distance / in.pixel);

    // A narrow bevel, bright where it faces the light at the upper left. Pixel rows run downward.
    let outward = vec2f(dpdx(distance), -dpdy(distance)) / in.pixel;
    let bevel = saturate(0.5 + (distance + 0.016) / in.pixel);
    let light = 1.0 + 0.3 * bevel * dot(outward, vec2f(-0.45, 0.9));
    return vec4f(in.color * light, 1.0) * coverage;
}
