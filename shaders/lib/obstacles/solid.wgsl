// Draws any obstacle's shape as a sharp, lit solid: six vertices each, with `blend = "premultiplied"`.
// Include it and write a vertex stage that returns `solid_corner(...)`.

#include "lib/obstacles.wgsl"
#include "lib/square.wgsl"

// The width of the rounded rim, as a share of the picture's height.
const BEVEL = 0.014;
// The light is at the upper left. Pixel rows run downward.
const TO_LIGHT = vec2f(-0.5, -0.866);

struct Solid {
    @builtin(position) clip: vec4f,
    // Along the solid's own axes, in metres.
    @location(0) point: vec2f,
    @location(1) @interpolate(flat) shape: u32,
    @location(2) @interpolate(flat) half_size: vec2f,
    @location(3) @interpolate(flat) color: vec3f,
    @location(4) @interpolate(flat) pixel: f32,
    @location(5) @interpolate(flat) bevel: f32,
}

// `pixel` is the side of a pixel in metres.
fn solid_corner(obstacle: Obstacle, vertex: u32, color: vec3f, clip_from_world: mat4x4f, pixel: f32) -> Solid {
    let half_size = obstacle_half_size(obstacle);
    // One pixel more leaves room for the smooth edge.
    let point = square_corner(vertex) * (half_size + pixel);
    let world = obstacle.position + world_from_obstacle(obstacle) * point;
    let bevel = BEVEL * 2.0 / clip_from_world[1].y;
    return Solid(clip_from_world * vec4f(world, 0.0, 1.0), point, obstacle.shape, half_size, color, pixel, bevel);
}

@fragment
fn solid(in: Solid) -> @location(0) vec4f {
    let distance = outline_distance(in.shape, in.half_size, in.point);
    let coverage = saturate(0.5 - distance / in.pixel);

    // The rim leans outward, more and more toward the edge, and so catches the light or turns from it.
    let outward = vec2f(dpdx(distance), dpdy(distance)) / in.pixel;
    let lean = saturate(1.0 + distance / in.bevel);
    let light = 1.0 + 0.3 * lean * lean * dot(outward, TO_LIGHT);
    return vec4f(saturate(in.color * light), 1.0) * coverage;
}
