// Every shape of hole is a signed distance function. Walls, normals and bevels all come from that.

#include "lib/mesh.wgsl"
#include "lib/sdf.wgsl"
#include "custom.wgsl"

const SPHERE = 0u;
const BOX = 1u;
const CAPSULE = 2u;
const CYLINDER = 3u;

// Holes with flat sides are this much larger than asked, so that two which touch leave no film between.
const OVERLAP = 2e-5;

/// A hole, in the form that is quickest to test.
struct Cutter {
    centre: vec3f,
    // The radius of a ball that holds it.
    reach: f32,
    x_axis: vec3f,
    radius: f32,
    y_axis: vec3f,
    shape: u32,
    stretch: vec3f,
}

/// The radius of a ball that holds a shape, in radii.
fn shape_reach(shape: u32, stretch: vec3f) -> f32 {
    switch shape {
        case SPHERE: { return 1.0; }
        case CAPSULE: { return 1.0 + stretch.y; }
        case CYLINDER: { return length(vec2f(1.0, stretch.y)); }
        default: { return length(stretch); }
    }
}

fn shape_distance(shape: u32, point: vec3f, stretch: vec3f) -> f32 {
    let tip = vec3f(0.0, stretch.y, 0.0);
    switch shape {
        case SPHERE: { return sdf_sphere(point, 1.0); }
        case BOX: { return sdf_box(point, stretch); }
        case CAPSULE: { return sdf_capsule(point, -tip, tip, 1.0); }
        case CYLINDER: { return sdf_cylinder(point, 1.0, stretch.y); }
        default: { return max(custom_distance(point, stretch), sdf_box(point, stretch)); }
    }
}

fn cutter_distance(cutter: Cutter, point: vec3f) -> f32 {
    let axes = mat3x3f(cutter.x_axis, cutter.y_axis, cross(cutter.x_axis, cutter.y_axis));
    let in_radii = (point - cutter.centre) * axes * (1.0 / cutter.radius);
    return shape_distance(cutter.shape, in_radii, cutter.stretch) * cutter.radius - OVERLAP;
}

/// Points off the wall, into the hole: the way in which the distance falls fastest.
fn wall_normal(cutter: Cutter, point: vec3f) -> vec3f {
    // It is felt at the four corners of a tetrahedron. A sphere's is known.
    let corners = select(4u, 0u, cutter.shape == SPHERE);
    var slope = select(vec3f(0.0), point - cutter.centre, corners == 0);
    for (var corner = 0u; corner < corners; corner++) {
        let side = vec2f(vec2u(corner & 1, corner >> 1)) * 2.0 - 1.0;
        let toward = vec3f(side, side.x * side.y);
        slope += toward * cutter_distance(cutter, point + 1e-4 * toward);
    }
    return -normalize(slope);
}

/// Where a ray enters and leaves a ball. It enters after it leaves if it misses.
fn ball_span(ray: Ray, centre: vec3f, radius: f32) -> vec2f {
    let middle = dot(centre - ray.origin, ray.direction);
    let miss = centre - point_on(ray, middle);
    let half_squared = radius * radius - dot(miss, miss);
    let half = select(-1.0, sqrt(half_squared), half_squared > 0.0);
    return vec2f(middle - half, middle + half);
}

/// Where a ray that is in a hole at `start` leaves it; `limit` is known to be outside. It strides by the
/// distance to the wall until it is through, and then halves the gap.
fn cutter_exit(cutter: Cutter, ray: Ray, start: f32, limit: f32) -> f32 {
    var inside = start;
    var outside = limit;
    var probe = start;
    for (var round = 0; ; round++) {
        let depth = -cutter_distance(cutter, point_on(ray, probe));
        if depth > 0.0 {
            inside = probe;
        } else {
            outside = probe;
        }
        probe = min(inside + max(abs(depth), cutter.reach / 32.0), 0.5 * (inside + outside));
        if outside - inside < 0.5 * OVERLAP || round == 96 {
            break;
        }
    }
    return outside;
}
