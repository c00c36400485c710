// Puts a background behind the mesh, unless `render --alpha` asks for none.
// Multisampling over nothing has left each pixel's coverage in alpha, and its colour times that.

#include "lib/alpha.wgsl"

@group(0) @binding(0) var<uniform> wants_alpha: u32;
@group(0) @binding(1) var picture: texture_2d<f32>;

const NIGHT = vec3f(0.06, 0.065, 0.09);

@fragment
fn background(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let mesh = textureLoad(picture, vec2i(pixel.xy), 0);
    return select(vec4f(mesh.rgb + (1.0 - mesh.a) * NIGHT, 1.0), straight_alpha(mesh), wants_alpha != 0);
}
