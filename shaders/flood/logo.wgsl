// An image as an obstacle. What is solid in it is what is opaque; or, if its top left corner is opaque too, what
// differs from that corner. So a logo with transparency works, and so does a word in black on white.

#include "lib/sdf.wgsl"

struct Logo {
    /// The image's centre. @range(-5, 25) @step(0.01) @default(2.4, 1.4) @handle(position)
    position: vec2f,
    /// In metres. @range(0.1, 20) @step(0.01) @default(2.4)
    width: f32,
}

struct Placing {
    logo: Logo,
}
@group(3) @binding(2) var<uniform> placing: Placing;
@group(3) @binding(3) var logo_image: texture_2d<f32>;
@group(3) @binding(4) var logo_sampler: sampler;

// In cells: how far to look for its outline.
const LOGO_SEARCH = 5;

// With no file, the image is a single texel.
fn has_logo() -> bool {
    return any(textureDimensions(logo_image) > vec2u(1u));
}

fn logo_size() -> vec2f {
    let texels = vec2f(textureDimensions(logo_image));
    return placing.logo.width * texels / texels.x;
}

// Its colour, and how solid it is from 0 to 1: the means over a patch that is `blur` metres wide.
fn logo_at(position: vec2f, blur: f32) -> vec4f {
    let uv = 0.5 + (position - placing.logo.position) * vec2f(1.0, -1.0) / logo_size();
    let level = log2(blur * f32(textureDimensions(logo_image).x) / placing.logo.width);
    let own = textureSampleLevel(logo_image, logo_sampler, uv, level);
    let corner = textureLoad(logo_image, vec2i(0), 0);
    let contrast = abs(own.rgb - corner.rgb);
    let solid = own.a * select(1.0, saturate(1.3 * max(contrast.r, max(contrast.g, contrast.b))), corner.a > 0.5);
    let inside = saturate(0.5 - sdf_rectangle(position - placing.logo.position, logo_size() / 2.0) / blur);
    return vec4f(own.rgb, solid * inside);
}

// To its outline, negative inside. From far off it is too short, which is safe.
fn logo_distance(position: vec2f, cell_size: f32) -> f32 {
    const SIDE = 2 * LOGO_SEARCH + 1;
    let to_image = select(100.0, sdf_rectangle(position - placing.logo.position, logo_size() / 2.0), has_logo());
    if to_image > f32(LOGO_SEARCH) * cell_size {
        return to_image;
    }
    let own = logo_at(position, cell_size).a - 0.5;
    var nearest = f32(LOGO_SEARCH);
    for (var tap = 0; tap < SIDE * SIDE; tap++) {
        let offset = vec2f(vec2i(tap % SIDE, tap / SIDE) - LOGO_SEARCH);
        let other = logo_at(position + offset * cell_size, cell_size).a - 0.5;
        // The outline lies somewhere in the last cell of the way to a point on its other side.
        if (other > 0.0) != (own > 0.0) {
            nearest = min(nearest, length(offset) - other / (other - own));
        }
    }
    return select(nearest, -nearest, own > 0.0) * cell_size;
}
