/**
 * What a new effect begins as, by its file's ending.
 * @type {Record<string, string>}
 */
export const STARTERS = {
  wgsl: `struct Params {
    time: f32,
    resolution: vec2f,
    /// Where the rings start. @handle(position) @range(0, 1) @default(0.5, 0.5)
    centre: vec2f,
    /// Rings across the picture's height. @range(1, 40) @default(8)
    rings: f32,
    /// @color @default(0.36, 0.81, 0.88)
    tint: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let reach = length(pixel.xy - u.centre * u.resolution) / u.resolution.y;
    let wave = 0.5 + 0.5 * cos(6.283 * reach * u.rings - 2.0 * u.time);
    return vec4f(u.tint * wave * exp(-2.5 * reach), 1.0);
}
`,
  glsl: `/// Rings across the picture's height. @range(1, 40) @default(8)
uniform float rings;
/// @color @default(0.36, 0.81, 0.88)
uniform vec3 tint;

void mainImage(out vec4 color, in vec2 pixel) {
    float reach = length(pixel - 0.5 * iResolution.xy) / iResolution.y;
    float wave = 0.5 + 0.5 * cos(6.283 * reach * rings - 2.0 * iTime);
    color = vec4(tint * wave * exp(-2.5 * reach), 1.0);
}
`,
};
