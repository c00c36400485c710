// Puts the canvas, which covers the tank, where the tank is in the picture.

struct Params {
    tank: vec2f,
    view_size: vec2f,
    texel_size: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var canvas: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn mask(@location(0) uv: vec2f) -> @location(0) vec4f {
    let position = u.tank / 2.0 + (uv - 0.5) * vec2f(1.0, -1.0) * u.view_size;
    let texel = position / u.texel_size + 0.5;
    return textureSampleLevel(canvas, bilinear, texel / vec2f(textureDimensions(canvas)), 0.0);
}
