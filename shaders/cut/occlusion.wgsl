// How much of the lamp and of the sky reaches each visible point of the solid. The result is grainy, and
// shade.wgsl smooths it.

#include "covered.wgsl"
#include "shadow.wgsl"

struct Occlusion {
    sample: u32,
    lamp_taps: i32,
    sky_taps: i32,
}
@group(0) @binding(0) var<uniform> u: Occlusion;
@group(0) @binding(1) var visibility: texture_storage_2d<rgba8unorm, write>;

// Things farther from a point than this do not darken it.
const CONTACT_REACH = 0.45;

/// Looks at the pixels around for parts of the solid that rise above the point's horizon.
fn sky_visibility(pixel: vec2i, point: vec3f, hit: vec4f, phase: f32) -> f32 {
    let size = textureDimensions(geometry);
    let reach_in_pixels = min(CONTACT_REACH / pixel_width_at(hit.a, f32(size.y)), 0.5 * f32(size.y));
    var spoke = first_spoke(phase);
    var hidden = 0.0;
    for (var tap = 0; tap < u.sky_taps; tap++) {
        // Taps crowd the middle, so that small holes get as many as large ones.
        let share = (f32(tap) + phase) / f32(u.sky_taps);
        let aside = vec2i(round((1.5 + reach_in_pixels * share * share) * spoke));
        let other = clamp(pixel + aside, vec2i(0), vec2i(size) - 1);
        let t = textureLoad(geometry, other, 0).a;
        let toward = point_on(eye_ray(other, size, u.sample), t) - point;
        let distance = length(toward) + 1e-4;
        let rise = saturate(dot(toward, hit.xyz) / distance - 0.08);
        hidden += select(0.0, rise * saturate(2.0 - 1.5 * distance / CONTACT_REACH), t > 0.0);
        spoke = next_spoke(spoke);
    }
    return exp(-3.2 * hidden / f32(u.sky_taps));
}

fn occlude(pixel: vec2i) {
    let hit = textureLoad(geometry, pixel, 0);
    let point = point_on(eye_ray(pixel, textureDimensions(geometry), u.sample), hit.a);
    let phase = fract(interleave(pixel) + 0.618034 * f32(u.sample));
    let lamp = lamp_visibility(point, hit.xyz, phase, u.lamp_taps);
    textureStore(visibility, pixel, vec4f(lamp, sky_visibility(pixel, point, hit, phase), 0.0, 1.0));
}

@compute @workgroup_size(8, 8)
fn occlusion(@builtin(global_invocation_id) id: vec3u) {
    for (var covered = covered_pixels(id.xy); covered != 0;) {
        occlude(take_pixel(id.xy, &covered));
    }
}
