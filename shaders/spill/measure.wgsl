// Fills in the field of field.wgsl, at a reset. Points near the mesh search it for their nearest place, and the rest
// take the nearest of the places that those have found.

#include "field.wgsl"
#include "lib/mesh/nearest.wgsl"

struct Measuring {
    // Farther from the mesh than this, all that matters is that it is far.
    field_limit: f32,
}

struct Spreading {
    axis: u32,
}
@group(0) @binding(0) var<uniform> u: Measuring;
@group(0) @binding(1) var<uniform> spreading: Spreading;
@group(0) @binding(2) var mesh_field: texture_storage_3d<rgba16float, write>;
@group(0) @binding(3) var measured: texture_3d<f32>;
@group(0) @binding(4) var known: texture_3d<f32>;

// Askew, so that it runs along no edge or face of a tidy mesh.
const ANY_WAY = vec3f(0.48, 0.6, 0.64);
// From deeper in a round mesh, so many triangles are about as near that the search takes too long.
const LONGEST_SEARCH = 0.2;
// Shells that come closer than this are joined.
const NARROWEST_GAP = 5e-4;

fn is_inside(point: vec3f) -> bool {
    return mesh_crossings(Ray(point, ANY_WAY), 0.0).total_turn != 0.0;
}

/// Whether a point has a nearest place. One that has none knows only which side it is on.
fn is_found(value: vec4f) -> bool {
    return any(value.xyz != vec3f(0.0));
}

fn measure_at(point: vec3f) -> vec4f {
    let within = min(field.wall + 2.0 * field.field_step, LONGEST_SEARCH);
    let nearest = mesh_nearest_from_afar(point, within);
    let side = select(1.0, -1.0, is_inside(point));
    let not_found = vec4f(0.0, 0.0, 0.0, side * u.field_limit);
    if nearest.distance >= within {
        return not_found;
    }
    // The shading normal hides the facets, but past a sharp edge it is that of one face only.
    let shading = mesh_normal(nearest.triangle, nearest.weights);
    let outward = select(shading, -side * nearest.toward / nearest.distance, nearest.distance > 1e-4);
    // A face that is buried in another shell is no part of the surface.
    if side < 0.0 && is_inside(point + nearest.toward + NARROWEST_GAP * outward) {
        return not_found;
    }
    return vec4f(select(shading, outward, dot(shading, outward) < 0.95), side * nearest.distance);
}

// Mesa 22.3 runs eight threads of a row together, and in a shorter row the idle ones never leave these loops.
@compute @workgroup_size(8, 4, 2)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    if all(id < field.field_size) {
        textureStore(mesh_field, id, measure_at(FIELD_MIDDLE + vec3f(id) * field.field_step - field_reach()));
    }
}

/// The nearest of the places that the points in a line through `texel` know of.
fn nearest_in_line(texel: vec3i, side: f32) -> vec4f {
    let way = vec3i(vec3u(spreading.axis) == vec3u(0, 1, 2));
    let reach = i32(u.field_limit / field.field_step);
    let own = texel[spreading.axis];
    let last = i32(field.field_size[spreading.axis]) - 1;
    var best = vec4f(0.0, 0.0, 0.0, u.field_limit);
    for (var steps = max(-reach, -own); steps <= min(reach, last - own); steps++) {
        let other = textureLoad(known, texel + steps * way, 0);
        let toward = vec3f(steps * way) * field.field_step - other.xyz * other.w;
        let distance = max(length(toward), 1e-4);
        best = select(best, vec4f(-side * toward / distance, distance), is_found(other) && distance < best.w);
    }
    return vec4f(best.xyz, side * best.w);
}

/// Along x, then y, then z: after that each point has heard of all the places within the limit.
@compute @workgroup_size(8, 4, 2)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    if all(id < field.field_size) {
        var value = textureLoad(measured, id, 0);
        if !is_found(value) {
            value = nearest_in_line(vec3i(id), sign(value.w));
        }
        textureStore(mesh_field, id, value);
    }
}
