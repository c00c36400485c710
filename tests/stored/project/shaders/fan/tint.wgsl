struct Look {
    gain: f32,
    mask: vec4f,
    /// @color @default(1, 0.5, 0.25)
    ink: vec3f,
    /// @toggle @default(true)
    inked: u32,
    /// @choices(dim, bright) @default(bright)
    mood: u32,
    /// @range(0, 1) @step(0.25) @default(0.75) @when(mood, bright)
    boost: f32,
}
@group(0) @binding(0) var<uniform> u: Look;
@group(0) @binding(0) var near: texture_2d<f32>;
@group(0) @binding(0) var blend: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let ink = select(vec3f(1), u.ink, u.inked == 1) * (1 + u.boost * f32(u.mood));
    return u.mask * textureSample(near, blend, uv) * vec4f(u.gain * ink, 1);
}
