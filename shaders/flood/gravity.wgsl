// The force on the liquid, and the easiest place to start changing the physics. For a small planet, try
//
//     return 9.81 * normalize(grid.tank / 2.0 - position);

#include "grid.wgsl"

fn gravity_at(position: vec2f) -> vec2f {
    return grid.gravity;
}

// Whether a solid's surface hangs over the liquid.
fn is_roof(position: vec2f, normal: vec2f) -> bool {
    return dot(normal, gravity_at(position)) > 0.2 * length(gravity_at(position));
}
