// The walls, the obstacles and the bodies, as the liquid sees them. Distances are in metres and negative inside.

#include "body.wgsl"
#include "grid.wgsl"
#include "logo.wgsl"

// The nearest part of a solid's surface.
struct Contact {
    distance: f32,
    normal: vec2f,
    velocity: vec2f,
}

// From each cell's corner to the nearest obstacle.
@group(2) @binding(0) var<storage, read_write> clearance: array<f32>;
@group(2) @binding(1) var<storage, read_write> body_states: array<Body>;
@group(2) @binding(2) var<storage> obstacles: array<Obstacle>;

fn obstacle_contact(position: vec2f) -> Contact {
    let point = point_from_position(position);
    let cell = vec2i(floor(point));
    let south = vec2f(clearance[cell_index(cell)], clearance[cell_index(cell + EAST)]);
    let north = vec2f(clearance[cell_index(cell + NORTH)], clearance[cell_index(cell + NORTH + EAST)]);
    let within = fract(point);
    let sides = mix(south, north, within.y);
    let slope = vec2f(sides.y - sides.x, mix(north.x - south.x, north.y - south.y, within.x));
    return Contact(mix(sides.x, sides.y, within.x), slope / max(length(slope), 1e-9), vec2f(0.0));
}

// The liquid would not notice a shape that fits between the grid's lines.
fn thickened(shape: Obstacle) -> Obstacle {
    var thick = shape;
    thick.size = max(shape.size, vec2f(1.5 * grid.cell_size));
    thick.radius = max(shape.radius, grid.cell_size);
    return thick;
}

fn distance_to_obstacles(position: vec2f) -> f32 {
    var nearest = logo_distance(position, grid.cell_size);
    for (var i = 0u; i < grid.obstacles_count; i++) {
        nearest = min(nearest, obstacle_distance(thickened(obstacles[i]), position));
    }
    return nearest;
}

// No part of a body is farther than this from its centre.
fn body_reach(body: Body) -> f32 {
    return select(length(body.size), body.size.x, body.shape == SHAPE_BALL) / 2.0 + grid.cell_size;
}

fn body_distance(body: Body, position: vec2f) -> f32 {
    return obstacle_distance(thickened(body_outline(body)), position);
}

// The velocity of a part of a body for a unit of spin. A ball's spin pushes no liquid, and no pressure turns it.
fn leverage(body: Body, position: vec2f) -> vec2f {
    let arm = position - body.position;
    return select(vec2f(-arm.y, arm.x), vec2f(0.0), body.shape == SHAPE_BALL);
}

fn body_contact(body: Body, position: vec2f) -> Contact {
    return Contact(
        body_distance(body, position),
        obstacle_normal(thickened(body_outline(body)), position),
        body.velocity + body.spin * leverage(body, position),
    );
}

// The nearer of the two walls that lie across an axis.
fn wall_contact(position: vec2f, axis: vec2i) -> Contact {
    let distances = min(position, grid.tank - position);
    return Contact(dot(distances, vec2f(axis)), sign(grid.tank / 2.0 - position) * vec2f(axis), vec2f(0.0));
}

// In cells, to the nearest wall or obstacle.
fn corner_distance(corner: vec2i) -> f32 {
    let position = position_from_point(vec2f(corner));
    let to_walls = min(position, grid.tank - position);
    return min(min(to_walls.x, to_walls.y), clearance[cell_index(corner)]) / grid.cell_size;
}

// The share of a cell's two faces that walls and obstacles leave open. Slivers count as closed.
fn open_shares(cell: vec2i) -> vec2f {
    let start = vec2f(corner_distance(cell));
    let end = vec2f(corner_distance(cell + NORTH), corner_distance(cell + EAST));
    let share = (max(start, vec2f(0.0)) + max(end, vec2f(0.0))) / max(abs(start) + abs(end), vec2f(0.1));
    return select(share, vec2f(0.0), share < vec2f(0.1));
}

// The share of a cell's two faces that a body covers. It changes smoothly as the body moves, and so do the forces.
fn covered_shares(body: Body, cell: vec2i) -> vec2f {
    let distances = vec2f(
        body_distance(body, position_from_point(vec2f(cell) + WEST_FACE)),
        body_distance(body, position_from_point(vec2f(cell) + SOUTH_FACE)),
    );
    return min(saturate(0.5 - distances / grid.cell_size), open_shares(cell));
}
