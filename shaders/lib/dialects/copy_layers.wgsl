// On compute.toys, what a dispatch writes to `pass_out` is in `pass_in` for the next one.

@group(0) @binding(0) var<uniform> layer: i32;
@group(0) @binding(1) var pass_out: texture_2d_array<f32>;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(pass_out, vec2i(pixel.xy), layer, 0);
}
