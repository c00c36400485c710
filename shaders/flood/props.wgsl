// Draws the drains, the emitters and the bodies.

#include "body.wgsl"
#include "openings.wgsl"
#include "lib/obstacles/solid.wgsl"

struct Params {
    resolution: vec2f,
    clip_from_world: mat4x4f,
    view_size: vec2f,
    emitters_count: u32,
    drains_count: u32,
    // 1 from an edit of `bodies` until the next step, when `body_states` catches up.
    bodies_edited: f32,
    /// The lightest bodies. @color @default(1, 0.78, 0.25)
    light_body_color: vec3f,
    /// The heaviest bodies. @color @default(0.72, 0.16, 0.3)
    heavy_body_color: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var<storage> body_states: array<Body>;
@group(0) @binding(2) var<storage> rigid_bodies: array<Body>;

const DRAIN_COLOR = vec3f(0.02, 0.025, 0.05);
const NOZZLE_COLOR = vec3f(0.62, 0.68, 0.78);

fn nozzle(emitter: Emitter) -> Obstacle {
    let aim = select(vec2f(0.0, -1.0), normalize(emitter.velocity), any(emitter.velocity != vec2f(0.0)));
    let size = vec2f(0.16, 2.0 * emitter.radius + 0.06);
    return Obstacle(SHAPE_BOX, emitter.position, size, 0.0, degrees(atan2(aim.y, aim.x)), 0u);
}

@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Solid {
    var shape: Obstacle;
    var color: vec3f;
    if instance < u.drains_count {
        shape = Obstacle(SHAPE_BALL, drains[instance].position, vec2f(0.0), drains[instance].radius, 0.0, 0u);
        color = DRAIN_COLOR;
    } else if instance < u.drains_count + u.emitters_count {
        shape = nozzle(emitters[instance - u.drains_count]);
        color = NOZZLE_COLOR;
    } else {
        let index = instance - u.drains_count - u.emitters_count;
        var body = body_states[index];
        if u.bodies_edited != 0.0 {
            body = rigid_bodies[index];
        }
        shape = body_outline(body);
        color = mix(u.light_body_color, u.heavy_body_color, smoothstep(-2.3, 1.6, log2(body.density)));
    }
    return solid_corner(shape, vertex, color, u.clip_from_world, u.view_size.y / u.resolution.y);
}
