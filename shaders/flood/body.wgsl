// A rigid body. The scene `bodies` writes and reads this very layout, so it must stay as it is.

#include "lib/obstacles.wgsl"

struct Body {
    position: vec2f,
    velocity: vec2f,
    // Degrees anticlockwise, and radians a second.
    angle: f32,
    spin: f32,
    // A ball's is its diameter.
    size: vec2f,
    // Each of these three has x, y and spin. The acceleration from gravity and contacts:
    pull: vec3f,
    shape: u32,
    // The change of velocity that the liquid has caused during this step:
    push: vec3f,
    density: f32,
    // The velocity after the coming substep, if the pressure stays as it is:
    expected: vec3f,
}

fn body_outline(body: Body) -> Obstacle {
    return Obstacle(body.shape, body.position, body.size, body.size.x / 2.0, body.angle, 0u);
}
