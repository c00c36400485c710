// Draws the logo, lit like the other solids.

#include "logo.wgsl"
#include "lib/square.wgsl"
#include "lib/surface/light.wgsl"

struct Params {
    resolution: vec2f,
    clip_from_world: mat4x4f,
    view_size: vec2f,
    obstacle_color: vec3f,
    shine: f32,
}
@group(0) @binding(0) var<uniform> u: Params;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec2f,
}

@vertex
fn corner(@builtin(vertex_index) vertex: u32) -> Fragment {
    let half_size = (logo_size() / 2.0 + 2.0 * SHADOW_REACH * u.view_size.y) * f32(has_logo());
    let position = placing.logo.position + square_corner(vertex) * half_size;
    return Fragment(u.clip_from_world * vec4f(position, 0.0, 1.0), position);
}

@fragment
fn logo(in: Fragment) -> @location(0) vec4f {
    let own = logo_at(in.position, u.view_size.y / u.resolution.y);
    // Black or white says only where a shape is, so what has no hue takes the obstacles' colour.
    let color = mix(u.obstacle_color, own.rgb, smoothstep(0.05, 0.2, distance(own.rgb, own.gbr)));

    let reach = SHADOW_REACH * u.view_size.y;
    let to_light = reach * TO_LIGHT * vec2f(1.0, -1.0);
    let nudge = 0.2 * to_light;
    let rim = logo_at(in.position - nudge, 0.3 * reach).a - logo_at(in.position + nudge, 0.3 * reach).a;
    let shadow = 0.4 * u.shine * logo_at(in.position + to_light, 0.7 * reach).a;
    return vec4f(saturate(color * (1.0 + 0.45 * rim)) * own.a, mix(shadow, 1.0, own.a));
}
