// Draws each ball as a disc in the mask: a square of two triangles, with its corners left clear.
// To see the balls themselves, look at the target `mask`, or apply the preset `marbles`.

#include "lib/square.wgsl"

struct Ball {
    position: vec2f,
    velocity: vec2f,
    radius: f32,
}

struct Params {
    clip_from_world: mat4x4f,
    tank: vec2f,
    // The side of one of the mask's texels, in metres.
    texel: f32,
    /// How much larger a ball is drawn than it is, to close the gaps between neighbours. @range(0.5, 4) @default(1.85)
    swell: f32,
    /// The speed at which a ball is all foam, in metres per second. @range(1, 30) @default(10)
    foam_speed: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var<storage> balls: array<Ball>;

struct Disc {
    @builtin(position) clip: vec4f,
    // From the centre, in texels, like the radius.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) radius: f32,
    @location(2) @interpolate(flat) foam: f32,
    @location(3) @interpolate(flat) depth: f32,
}

@vertex
fn corner(@builtin(vertex_index) vertex: u32) -> Disc {
    let ball = balls[vertex / 6u];
    let radius = ball.radius * u.swell / u.texel;
    let offset = square_corner(vertex % 6u) * (radius + 0.5);
    let world = ball.position + offset * u.texel;
    let foam = smoothstep(0.0, u.foam_speed, length(ball.velocity));
    let depth = 1.0 - smoothstep(0.0, u.tank.y / 3.0, ball.position.y);
    return Disc(u.clip_from_world * vec4f(world, 0.0, 1.0), offset, radius, foam, depth);
}

@fragment
fn discs(in: Disc) -> @location(0) vec4f {
    // The edge fades over one texel, so that a slow ball does not make the surface flicker.
    let coverage = saturate(in.radius + 0.5 - length(in.offset));
    return vec4f(in.foam, in.depth, 1.0, 1.0) * coverage;
}
