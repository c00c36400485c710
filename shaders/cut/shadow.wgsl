// Soft shadows from the lamp's map. A shadow is sharp beside what casts it, and spreads with the gap.

#include "views.wgsl"
#include "lib/sdf.wgsl"

@group(1) @binding(1) var lamp_map: texture_2d<f32>;

// Each turn of this size lands in the widest gap that the others have left.
const GOLDEN_TURN = vec2f(-0.7373689, 0.6754903);

/// A number from 0 to 1 that differs for each pixel of any 4 by 4 block. Pixels take few samples each,
/// turned by this, and the mean of a block is then as good as sixteen times as many.
fn interleave(pixel: vec2i) -> f32 {
    let mixed = pixel.x ^ pixel.y;
    return (f32((mixed & 1) * 8 + (pixel.y & 1) * 4 + (mixed & 2) + (pixel.y & 2) / 2) + 0.5) / 16.0;
}

fn first_spoke(phase: f32) -> vec2f {
    return rotate2(vec2f(1.0, 0.0), 7.0 * TAU * phase);
}

fn next_spoke(spoke: vec2f) -> vec2f {
    return GOLDEN_TURN.x * spoke + GOLDEN_TURN.y * vec2f(-spoke.y, spoke.x);
}

/// How far in front of `point` the map has something, `aside` of it; 0 if not. All is in the map's axes.
fn gap_to_blocker(point: vec3f, normal: vec3f, aside: vec2f) -> f32 {
    let seen = read_map(lamp_map, point.xy + aside);
    let toward = seen - point;
    // What lies under the point's own tangent plane is its own surface, and casts no shadow on it.
    return select(0.0, max(-toward.z, 0.0), seen.z > 0.0 && dot(toward, normal) > 0.008);
}

/// How much of the lamp a point sees, from 0 to 1.
fn lamp_visibility(world_point: vec3f, world_normal: vec3f, phase: f32, taps: i32) -> f32 {
    let axes = axes_around(-toward_lamp());
    let point = world_point * axes + vec3f(0.0, 0.0, map_reach());
    // A plane that is edge-on to the lamp, or faces away, would excuse true blockers too.
    let normal = vec3f((world_normal * axes).xy, min(dot(world_normal, axes[2]), -0.3));
    let texel = 2.0 * map_reach() / f32(textureDimensions(lamp_map).x);

    var spoke = first_spoke(phase);
    var gaps = 0.0;
    var blockers = 0.0;
    for (var tap = 0; tap < taps; tap++) {
        let share = (f32(tap) + phase) / f32(taps);
        let radius = share * share * views.light.softness * point.z;
        let gap = gap_to_blocker(point, normal, radius * spoke);
        // Only a thing that is high enough for how far aside it is can hide a part of the lamp.
        if gap * views.light.softness > radius {
            gaps += gap;
            blockers += 1.0;
        }
        spoke = next_spoke(spoke);
    }

    // Where none was found, a far one may have been missed.
    let blur = views.light.softness * (gaps + 0.004 * point.z) / (blockers + 0.02) + 1.2 * texel;
    var clear = 0.0;
    for (var tap = 0; tap < taps; tap++) {
        let radius = blur * sqrt((f32(tap) + phase) / f32(taps));
        let gap = gap_to_blocker(point, normal, radius * spoke);
        clear += f32(gap == 0.0 || 1.5 * gap * views.light.softness + 1.2 * texel < radius);
        spoke = next_spoke(spoke);
    }
    return clear / f32(taps);
}
