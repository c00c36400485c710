// Every point of the mesh is given a moment at which it burns. Points whose moment has passed are discarded, and those
// whose moment is near glow. Set `mesh` to a glTF or an OBJ of your own, and it keeps its colours.

#include "lib/color.wgsl"
#include "lib/mesh.wgsl"
#include "lib/noise.wgsl"

struct Params {
    time: f32,
    /// How much is gone. @range(0, 1) @default(0.48)
    burnt: f32,
    /// How far that swings each way, every ten seconds. @range(0, 1) @default(0.4)
    swing: f32,
    /// Holes to a unit of length. @range(0.5, 12) @default(2.6)
    grain: f32,
    /// @range(0.005, 0.2) @default(0.05)
    glow_width: f32,
    /// @color @default(1, 0.36, 0.08)
    glow_color: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;

struct Fragment {
    @builtin(position) clip: vec4f,
    // `sample` smooths the edges that `discard` makes. A `sample_mask` would cost less, but naga 31 writes it as a
    // number where SPIR-V and GLSL want an array.
    @location(0) @interpolate(perspective, sample) point: vec3f,
    // How near the pixel is to each corner of its triangle. With these two, lib/mesh.wgsl can tell all the rest.
    @location(1) weights: vec3f,
    @location(2) @interpolate(flat) triangle: u32,
}

/// There is no vertex buffer: each vertex fetches its own corner of the mesh.
@vertex
fn place(@builtin(vertex_index) corner: u32) -> Fragment {
    let point = mesh_corners[corner].position;
    return Fragment(camera.clip_from_world * vec4f(point, 1.0), point, corner_weights(corner), corner / 3);
}

/// From 0 to 1: early at the top, late at the bottom, and ragged everywhere.
fn burns_at(point: vec3f) -> f32 {
    let ragged = noise3(u.grain * point) + 0.4 * noise3(2.7 * u.grain * point) + 0.15 * noise3(8.0 * u.grain * point);
    return clamp(0.5 - 0.27 * point.y / mesh.mesh_half_size.y + 0.3 * ragged, 0.0, 1.0);
}

/// A warm lamp, a cool sky, and the lamp's glint.
fn lit(paint: vec3f, normal: vec3f, toward_eye: vec3f) -> vec3f {
    const TOWARD_LAMP = vec3f(-0.55, 0.6, 0.58);
    let lamp = vec3f(2.1, 1.9, 1.6) * saturate(dot(normal, TOWARD_LAMP));
    let sky = vec3f(0.16, 0.21, 0.32) * (1.0 + 0.5 * normal.y);
    let glint = pow(saturate(dot(normal, normalize(TOWARD_LAMP + toward_eye))), 300.0);
    return paint * (lamp + sky) + 2.0 * glint;
}

@fragment
fn burn(fragment: Fragment, @builtin(front_facing) is_outside: bool) -> @location(0) vec4f {
    // How much of the mesh this pixel covers, which picks the texture's mipmap. Ask before any pixel is discarded.
    let footprint = length(fwidth(fragment.point)) / 2.0;

    // The fire starts a little before 0, so that nothing glows while nothing is burnt.
    let burnt = saturate(u.burnt + u.swing * sin(radians(36.0) * u.time));
    let widths_from_fire = (burns_at(fragment.point) - mix(-2.2 * u.glow_width, 1.001, burnt)) / u.glow_width;
    if widths_from_fire < 0.0 {
        discard;
    }

    // Alpha is 0 where the file gives no colour.
    let own = mesh_color(fragment.triangle, fragment.weights, footprint);
    let paint = linear_from_srgb(select(vec3f(0.42, 0.3, 0.24), mix(vec3f(0.85), own.rgb, own.a), is_outside));
    let normal = mesh_normal(fragment.triangle, fragment.weights) * select(-1.0, 1.0, is_outside);
    let surface = lit(paint, normal, normalize(camera.camera_eye - fragment.point));

    let unscorched = smoothstep(0.6, 2.2, widths_from_fire);
    let heat = saturate(1.0 - widths_from_fire);
    let light = surface * unscorched + linear_from_srgb(u.glow_color) * 12.0 * heat * heat * heat;
    return vec4f(srgb_from_linear(tone_map(light)), 1.0);
}
