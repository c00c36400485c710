// All that the liquid runs into, in the world's frame: the vessel and the floor.

#include "gravity.wgsl"
#include "lattice.wgsl"
#include "vessel.wgsl"

struct Solid {
    normal: vec3f,
    // In cells.
    distance: f32,
    velocity: vec3f,
}

fn nearest_solid(position: vec3f) -> Solid {
    let local = local_from_world(pose.now, position);
    let vessel = vessel_contact(local, field.wall_padding);
    let height = position.y - lattice.floor_level;
    if height < vessel.distance {
        return Solid(vec3f(0.0, 1.0, 0.0), height / lattice.cell_size, vec3f(0.0));
    }
    let moved = world_from_local(pose.next, local) - world_from_local(pose.now, local);
    return Solid(pose.now.turn * vessel.normal, vessel.distance / lattice.cell_size, moved / lattice.dt);
}

/// Whether a surface hangs over the liquid, which is then free to fall away from it.
fn is_roof(position: vec3f, normal: vec3f) -> bool {
    let gravity = gravity_at(position);
    return dot(normal, gravity) > 0.3 * length(gravity);
}
