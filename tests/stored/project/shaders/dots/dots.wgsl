struct Lamp { position: vec2f, tint: vec3f }
struct Params {
    /// @range(0, 2) @default(1)
    gain: f32,
    shape: u32,
    shift: vec2f,
    lamps_count: u32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(0) var<uniform> keep: f32;
@group(0) @binding(0) var<storage> lamps: array<Lamp>;
@group(0) @binding(0) var<storage, read_write> counts: array<u32>;
@group(0) @binding(0) var previous: texture_2d<f32>;
@group(0) @binding(0) var trail: texture_2d<f32>;
@group(0) @binding(0) var paper: texture_2d<f32>;
@group(0) @binding(0) var back: texture_2d<f32>;
@group(0) @binding(0) var blend: sampler;

@compute @workgroup_size(1)
fn count() {
    counts[2] += 1;
}

@fragment
fn fade(@location(0) uv: vec2f) -> @location(0) vec4f {
    var color = keep * textureSample(previous, blend, uv).rgb;
    for (var i = 0u; i < u.lamps_count; i++) {
        let away = abs(uv - lamps[i].position - u.shift);
        color += 0.2 * lamps[i].tint * saturate(1 - 4 * select(length(away), max(away.x, away.y), u.shape == 1));
    }
    return vec4f(color, 1);
}

@fragment
fn show(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = vec2u(pixel.xy);
    let ground = textureLoad(paper, at % 2, 0).rgb + textureLoad(back, vec2u(0), 0).rgb / 8;
    return vec4f(u.gain * textureLoad(trail, at / vec2u(2, 1), 0).rgb + ground + vec3f(0, 0, f32(counts[2]) / 255), 1);
}

@fragment
fn glow() -> @location(0) vec4f {
    return vec4f(0, 0.1, 0, 0);
}
