// Eases the rim where a cut meets the surface. A point of the solid has a depth under each of the two,
// and the bevel takes the corner off the square that those depths span.

#include "holes.wgsl"
#include "level.wgsl"

struct Bevel {
    /// The bevel's profile. @choices(round, chamfer)
    bevel_shape: u32,
}
@group(2) @binding(5) var<uniform> profile: Bevel;

const CHAMFER = 1u;

struct Rim {
    // Positive for a point that the bevel removes: about how far the solid is.
    excess: f32,
    normal: vec3f,
    is_cap: bool,
    is_near: bool,
}

/// How far from `start` to `end` their line comes nearest to the origin, from 0 to 1.
fn nearest_on_edge(start: vec3f, end: vec3f) -> f32 {
    let edge = end - start;
    return saturate(-dot(start, edge) / dot(edge, edge));
}

/// The weights of a triangle's corners at its nearest point to the origin.
fn nearest_on_triangle(corners: mat3x3f) -> vec3f {
    let a = corners[0];
    let b = corners[1];
    let c = corners[2];
    let areas = cross(b - a, c - a) * mat3x3f(cross(b, c), cross(c, a), cross(a, b));
    if all(areas > vec3f(0.0)) {
        return areas / (areas.x + areas.y + areas.z);
    }
    let on = vec3f(nearest_on_edge(a, b), nearest_on_edge(b, c), nearest_on_edge(c, a));
    let edges = mat3x3f(vec3f(1.0 - on.x, on.x, 0.0), vec3f(0.0, 1.0 - on.y, on.y), vec3f(on.z, 0.0, 1.0 - on.z));
    let points = corners * edges;
    let away = vec3f(length(points[0]), length(points[1]), length(points[2]));
    return select(select(edges[2], edges[1], away.y < away.z), edges[0], away.x < min(away.y, away.z));
}

/// The normal at the mesh's nearest point, and its distance, or `within` if that is less.
fn nearest_surface(point: vec3f, within: f32) -> vec4f {
    let on_grid = (point - NODE_GRID_START) / NODE_GRID_STEP;
    var distance = within;
    var nearest = 0u;
    var weights = vec3f(1.0);
    var toward = vec3f(0.0);
    for (var index = 0u; index < mesh.mesh_node_count;) {
        let node = mesh_node(index);
        let is_near = length(on_grid - clamp(on_grid, node.low, node.high)) * NODE_GRID_STEP < distance;
        for (var triangle = node.link; is_near && triangle < node.link + node.triangles; triangle++) {
            let corners = mesh_triangle(triangle) - mat3x3f(point, point, point);
            let candidate = nearest_on_triangle(corners);
            if length(corners * candidate) < distance {
                toward = corners * candidate;
                distance = length(toward);
                nearest = triangle;
                weights = candidate;
            }
        }
        index = node_after(index, node, is_near);
    }
    // Where shells overlap, a point of the solid can be in front of a face.
    let normal = mesh_normal(nearest, weights);
    return vec4f(select(normal, -normal, dot(normal, toward) < -1e-3), distance);
}

fn rim_at(level: Level, point: vec3f) -> Rim {
    let size = grid.bevel;
    let under_cap = -height_over_ripples(level, point);
    let wall = nearest_wall(point, size);
    let under_cut = min(under_cap, wall.distance);
    if under_cut >= size {
        return Rim();
    }
    let surface = nearest_surface(point, size);
    let into_corner = size - vec2f(surface.w, under_cut);
    var shares = normalize(into_corner);
    var excess = length(into_corner) - size;
    if profile.bevel_shape == CHAMFER {
        shares = vec2f(sqrt(0.5));
        excess = (into_corner.x + into_corner.y - size) * shares.x;
    }
    let is_cap = under_cap < wall.distance;
    let cut_normal = select(wall_normal(cutters[wall.hole], point), cap_normal(level, point), is_cap);
    let normal = normalize(shares.x * surface.xyz + shares.y * cut_normal + 1e-6);
    return Rim(excess, normal, is_cap, surface.w < size);
}
