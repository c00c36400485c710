// Shows compute.toys' `screen`, which holds linear light. One of another shape than the picture gets black bars.

#include "lib/color.wgsl"

@group(0) @binding(0) var<uniform> resolution: vec2f;
@group(0) @binding(1) var screen: texture_2d<f32>;
@group(0) @binding(2) var screen_sampler: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let scale = resolution / vec2f(textureDimensions(screen));
    let from_middle = (uv - 0.5) * scale / min(scale.x, scale.y);
    let light = textureSample(screen, screen_sampler, 0.5 + from_middle).rgb;
    let is_inside = all(abs(from_middle) <= vec2f(0.5));
    return vec4f(select(vec3f(), srgb_from_linear(saturate(light)), is_inside), 1);
}
