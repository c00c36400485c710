// Fills in the field of field.wgsl, at a reset.

#include "field.wgsl"
#include "lib/mesh/nearest.wgsl"

@group(0) @binding(0) var mesh_field: texture_storage_3d<rgba16float, write>;

// Askew, so that it runs along no edge or face of a tidy mesh.
const ANY_WAY = vec3f(0.48, 0.6, 0.64);

fn measure_at(point: vec3f) -> vec4f {
    // Farther from the wall than this, all that matters is that it is far.
    let within = field.wall + 2.0 * field.wall_padding + 0.2;
    let nearest = mesh_nearest_from_afar(point, within);
    let side = select(1.0, -1.0, mesh_crossings(Ray(point, ANY_WAY), 0.0).total_turn != 0.0);
    if nearest.distance >= within {
        return vec4f(0.0, 0.0, 0.0, side * within);
    }
    // The shading normal hides the facets, but past a sharp edge it is that of one face only.
    let shading = mesh_normal(nearest.triangle, nearest.weights);
    let outward = -side * nearest.toward / max(nearest.distance, 1e-9);
    let is_past_edge = nearest.distance > 1e-3 && dot(shading, outward) < 0.95;
    return vec4f(select(shading, outward, is_past_edge), side * nearest.distance);
}

// Mesa 22.3 runs eight threads of a row together, and in a shorter row the idle ones never leave these loops.
@compute @workgroup_size(8, 4, 2)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    if all(id < field.field_size) {
        textureStore(mesh_field, id, measure_at(FIELD_MIDDLE + vec3f(id) * field.field_step - field_reach()));
    }
}
