// The vessel: all of the mesh that is within `wall` of its surface, less the holes. The solver and the picture both
// ask this for it, and the holes are looked up afresh each time, so they are free to move.

#include "field.wgsl"
#include "pose.wgsl"
#include "cut/holes.wgsl"

@group(1) @binding(5) var mesh_field: texture_3d<f32>;
@group(1) @binding(6) var field_sampler: sampler;
@group(1) @binding(7) var<storage> pose: Pose;

struct Contact {
    // The way out of the solid.
    normal: vec3f,
    // To its surface, and negative inside it.
    distance: f32,
}

fn mesh_contact(local: vec3f) -> Contact {
    let on_field = clamp(local, -field_reach(), field_reach());
    let uvw = 0.5 + (on_field - FIELD_MIDDLE) / (vec3f(field.field_size) * field.field_step);
    let found = textureSampleLevel(mesh_field, field_sampler, uvw, 0.0);
    return Contact(normalize(found.xyz + vec3f(0.0, 1e-4, 0.0)), found.w + distance(local, on_field));
}

/// `padding` thickens the wall outward, so the cavity keeps its size. Holes go straight on through it.
fn vessel_contact(local: vec3f, padding: f32) -> Contact {
    let skin = mesh_contact(local);
    let outside = skin.distance - padding;
    let inside = -skin.distance - field.wall;
    // A hole that is farther off than the margin is not seen, so that is as deep as a point is known to be.
    let distance = max(max(outside, inside), -grid.hole_margin);
    if distance < grid.hole_margin {
        let in_mesh = local - skin.normal * max(skin.distance, 0.0);
        let bore = nearest_wall(in_mesh, grid.hole_margin);
        if -bore.distance > distance {
            return Contact(wall_normal(cutters[bore.hole], in_mesh + 1e-7), -bore.distance);
        }
    }
    return Contact(select(-skin.normal, skin.normal, outside > inside), distance);
}
