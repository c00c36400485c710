// The nearest point of the `mesh` scene's triangles to any point.

#include "lib/mesh.wgsl"

struct Nearest {
    // From the point to the mesh.
    toward: vec3f,
    distance: f32,
    // Of the triangle's corners.
    weights: vec3f,
    triangle: u32,
}

/// How far from `start` to `end` their line comes nearest to the origin, from 0 to 1.
fn nearest_on_edge(start: vec3f, end: vec3f) -> f32 {
    let edge = end - start;
    return saturate(-dot(start, edge) / dot(edge, edge));
}

/// The weights of a triangle's corners at its nearest point to the origin.
fn nearest_weights(corners: mat3x3f) -> vec3f {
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

fn nearest_on_triangle(point: vec3f, triangle: u32) -> Nearest {
    let corners = mesh_triangle(triangle) - mat3x3f(point, point, point);
    let weights = nearest_weights(corners);
    return Nearest(corners * weights, length(corners * weights), weights, triangle);
}

fn distance_to_node(point: vec3f, node: MeshNode) -> f32 {
    let on_grid = (point - NODE_GRID_START) / NODE_GRID_STEP;
    return length(on_grid - clamp(on_grid, node.low, node.high)) * NODE_GRID_STEP;
}

/// A triangle that is seldom far from the nearest, found by going down the tree into the nearest box each time.
fn likely_triangle(point: vec3f) -> u32 {
    var index = 0u;
    var end = mesh.mesh_node_count;
    var best = MeshNode();
    var best_index = 0u;
    var least = FAR;
    while index < end {
        let node = mesh_node(index);
        let distance = distance_to_node(point, node);
        if distance < least {
            least = distance;
            best = node;
            best_index = index;
        }
        index = node_after(index, node, false);
        if index >= end && best.triangles == 0 {
            index = best_index + 1;
            end = best.link;
            least = FAR;
        }
    }
    return best.link;
}

/// If the mesh is no nearer than `within`, that is the distance, and all else is zero.
fn mesh_nearest(point: vec3f, within: f32) -> Nearest {
    var nearest = Nearest(vec3f(0.0), within, vec3f(0.0), 0);
    let node_count = mesh.mesh_node_count;
    var index = 0u;
    // Boxes and triangles have a loop each, so that neighbouring points do the same kind of work together.
    while index < node_count {
        var triangle = 0u;
        var end = 0u;
        while index < node_count && triangle == end {
            let node = mesh_node(index);
            let is_near = distance_to_node(point, node) < nearest.distance;
            triangle = node.link;
            end = node.link + select(0, node.triangles, is_near);
            index = node_after(index, node, is_near);
        }
        for (; triangle < end; triangle++) {
            let candidate = nearest_on_triangle(point, triangle);
            if candidate.distance < nearest.distance {
                nearest = candidate;
            }
        }
    }
    return nearest;
}

/// The same, and much quicker where `within` spans many triangles: a good guess rules most boxes out from the start.
fn mesh_nearest_from_afar(point: vec3f, within: f32) -> Nearest {
    let guess = nearest_on_triangle(point, likely_triangle(point));
    return mesh_nearest(point, min(within, guess.distance + 1e-5));
}
