// Signed distance functions: how far a point is from a shape's surface, negative inside.
// Shapes sit at the origin. To move one, subtract its position from the point.

fn sdf_circle(point: vec2f, radius: f32) -> f32 {
    return length(point) - radius;
}

fn sdf_rectangle(point: vec2f, half_size: vec2f) -> f32 {
    let beyond = abs(point) - half_size;
    let deepest = max(beyond.x, beyond.y);
    return select(length(max(beyond, vec2f(0.0))), deepest, deepest < 0.0);
}

/// A line with no thickness: subtract a radius to give it one.
fn sdf_segment(point: vec2f, start: vec2f, end: vec2f) -> f32 {
    return sdf_capsule(vec3f(point, 0.0), vec3f(start, 0.0), vec3f(end, 0.0), 0.0);
}

fn sdf_sphere(point: vec3f, radius: f32) -> f32 {
    return length(point) - radius;
}

/// Subtract a radius from the result to round the edges.
fn sdf_box(point: vec3f, half_size: vec3f) -> f32 {
    let beyond = abs(point) - half_size;
    let deepest = max(beyond.x, max(beyond.y, beyond.z));
    return select(length(max(beyond, vec3f(0.0))), deepest, deepest < 0.0);
}

/// A ring that lies flat, around the y axis.
fn sdf_torus(point: vec3f, ring_radius: f32, tube_radius: f32) -> f32 {
    return sdf_circle(vec2f(sdf_circle(point.xz, ring_radius), point.y), tube_radius);
}

/// Upright, along the y axis.
fn sdf_cylinder(point: vec3f, radius: f32, half_height: f32) -> f32 {
    return sdf_rectangle(vec2f(length(point.xz), point.y), vec2f(radius, half_height));
}

fn sdf_capsule(point: vec3f, start: vec3f, end: vec3f, radius: f32) -> f32 {
    let axis = end - start;
    let along = saturate(dot(point - start, axis) / max(dot(axis, axis), 1e-12));
    return distance(point, start + along * axis) - radius;
}

/// Both shapes, melted together where they are within `reach` of each other. `min` is the sharp form.
fn smooth_union(a: f32, b: f32, reach: f32) -> f32 {
    let closeness = saturate(1.0 - abs(a - b) / max(reach, 1e-6));
    return min(a, b) - 0.25 * reach * closeness * closeness;
}

/// What the shapes share, with rounded edges. `max` is the sharp form.
fn smooth_intersection(a: f32, b: f32, reach: f32) -> f32 {
    return -smooth_union(-a, -b, reach);
}

/// `shape` with `tool` carved out of it.
fn smooth_difference(shape: f32, tool: f32, reach: f32) -> f32 {
    return smooth_intersection(shape, -tool, reach);
}

/// Turns a point from the x axis toward the y axis, by `angle` radians.
fn rotate2(point: vec2f, angle: f32) -> vec2f {
    return cos(angle) * point + sin(angle) * vec2f(-point.y, point.x);
}

/// Turns a point by `angle` radians about a unit `axis`, by the right-hand rule.
fn rotate3(point: vec3f, axis: vec3f, angle: f32) -> vec3f {
    let along = axis * dot(axis, point);
    return along + cos(angle) * (point - along) + sin(angle) * cross(axis, point);
}
