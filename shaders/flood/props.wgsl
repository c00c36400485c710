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
    shine: f32,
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

const STEEL = vec3f(0.66, 0.72, 0.8);

struct Prop {
    shape: Obstacle,
    look: Look,
}

fn grate(drain: Drain) -> Prop {
    let shape = Obstacle(SHAPE_BALL, drain.position, vec2f(0.0), drain.radius, 0.0, 0u);
    return Prop(shape, Look(0.7 * STEEL, GRATE, u.shine));
}

// It is painted in the colour of its dye.
fn nozzle(emitter: Emitter) -> Prop {
    let aim = select(vec2f(0.0, -1.0), normalize(emitter.velocity), any(emitter.velocity != vec2f(0.0)));
    let size = vec2f(0.24, 2.0 * emitter.radius + 0.06);
    let shape = Obstacle(SHAPE_BOX, emitter.position - 0.05 * aim, size, 0.0, degrees(atan2(aim.y, aim.x)), 0u);
    return Prop(shape, Look(mix(STEEL, emitter.dye, 0.6 * emitter.dye_strength), PIPE, u.shine));
}

fn floater(index: u32) -> Prop {
    var body = body_states[index];
    if u.bodies_edited != 0.0 {
        body = rigid_bodies[index];
    }
    let color = mix(u.light_body_color, u.heavy_body_color, smoothstep(-2.3, 1.6, log2(body.density)));
    return Prop(body_outline(body), Look(color, select(WOOD, STRIPED, body.shape == SHAPE_BALL), u.shine));
}

@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Solid {
    var prop: Prop;
    if instance < u.drains_count {
        prop = grate(drains[instance]);
    } else if instance < u.drains_count + u.emitters_count {
        prop = nozzle(emitters[instance - u.drains_count]);
    } else {
        prop = floater(instance - u.drains_count - u.emitters_count);
    }
    return styled_corner(prop.shape, vertex, prop.look, u.clip_from_world, u.view_size.y / u.resolution.y);
}
