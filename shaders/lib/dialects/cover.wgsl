// Fills the target with a texture, cropping what does not fit its shape.

@group(0) @binding(0) var<uniform> resolution: vec2f;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var source_sampler: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let scale = resolution / vec2f(textureDimensions(source));
    return textureSample(source, source_sampler, 0.5 + (uv - 0.5) * scale / max(scale.x, scale.y));
}
