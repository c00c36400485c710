// Passes that blend with `premultiplied` leave colour times alpha in the picture, and a file wants them apart.
// Run this after them, with `when = "wants_alpha"`.

#include "alpha.wgsl"

@group(0) @binding(0) var picture: texture_2d<f32>;

@fragment
fn straighten(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return straight_alpha(textureLoad(picture, vec2i(pixel.xy), 0));
}
