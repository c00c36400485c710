// An ISF event. Red is its switch, and green is 1 through the first step after that was turned on.

@group(0) @binding(0) var<uniform> is_on: f32;
@group(0) @binding(1) var before: texture_2d<f32>;

@fragment
fn main() -> @location(0) vec4f {
    let was_on = textureLoad(before, vec2i(), 0).r;
    return vec4f(is_on, is_on * (1 - was_on), 0, 1);
}
