// How much of the lamp and of the sky reaches each point of the floor.

#include "shadow.wgsl"

@group(0) @binding(0) var floor_map: texture_2d<f32>;
@group(0) @binding(1) var grainy_floor: texture_2d<f32>;
@group(0) @binding(2) var floor_light: texture_storage_2d<rgba8unorm, write>;

const TAPS = 12;

/// Follows lines outward from a point. The solid hides more sky the lower it hangs over them.
fn sky_visibility(point: vec3f, phase: f32) -> f32 {
    let on_map = point * axes_around(UP) + vec3f(0.0, 0.0, map_reach());
    let reach = 1.5 * map_reach();
    var spoke = first_spoke(phase);
    var hidden = 0.0;
    for (var tap = 0; tap < 2 * TAPS; tap++) {
        // Taps crowd the middle, so each stands for a ring whose area grows with its number.
        let share = (f32(tap) + phase) / f32(2 * TAPS);
        let radius = reach * share * share;
        let ring = 4.0 * radius * reach * share / f32(2 * TAPS);
        let seen = read_map(floor_map, on_map.xy + radius * spoke).z;
        // What stands on the floor rises from it as well, and hides what an overhang at 45 degrees would.
        let height = max(seen - on_map.z, 0.6 * radius + 0.005);
        let nearness = height / (height * height + radius * radius);
        hidden += select(0.0, ring * nearness * nearness * (1.0 - share * share), seen > 0.0);
        spoke = next_spoke(spoke);
    }
    return exp(-1.5 * hidden);
}

@compute @workgroup_size(8, 8)
fn light_floor(@builtin(global_invocation_id) id: vec3u) {
    let area = shaded_floor();
    let across = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(floor_light)) * 2.0 - 1.0;
    let place = area.xy + area.z * across;
    let point = vec3f(place.x, floor_height(), place.y);
    let phase = interleave(vec2i(id.xy));
    let light = vec2f(lamp_visibility(point, UP, phase, TAPS), sky_visibility(point, phase));
    // The floor beyond repeats the outermost texels, so those must be fully lit.
    let fade = smoothstep(0.8, 0.97, max(abs(across.x), abs(across.y)));
    textureStore(floor_light, id.xy, vec4f(mix(light, vec2f(1.0), fade), 0.0, 1.0));
}

/// The mean of a 4 by 4 block, centred by taking half of each end of a run of five.
@compute @workgroup_size(8, 8)
fn smooth_floor(@builtin(global_invocation_id) id: vec3u) {
    let last = vec2i(textureDimensions(grainy_floor)) - 1;
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 25; tap++) {
        let aside = vec2i(tap % 5, tap / 5) - 2;
        let weights = select(vec2f(0.25), vec2f(0.125), abs(aside) == vec2i(2));
        sum += weights.x * weights.y * textureLoad(grainy_floor, clamp(vec2i(id.xy) + aside, vec2i(0), last), 0);
    }
    textureStore(floor_light, id.xy, sum);
}
