// The shapes of the physics scenes' `obstacles` list, in metres. To read the list, declare
//     var<storage> obstacles: array<Obstacle>;
// and a uniform member `obstacles_count: u32`.

const SHAPE_BOX = 0u;
const SHAPE_BALL = 1u;
const SHAPE_RAMP = 2u;

struct Obstacle {
    shape: u32,
    position: vec2f,
    size: vec2f,
    radius: f32,
    angle: f32,
    flip: u32,
}

// Its columns are the obstacle's own axes. Multiply from the left to go back.
fn world_from_obstacle(obstacle: Obstacle) -> mat2x2f {
    let along = vec2f(cos(radians(obstacle.angle)), sin(radians(obstacle.angle)));
    return mat2x2f(along * select(1.0, -1.0, obstacle.flip != 0u), vec2f(-along.y, along.x));
}

fn obstacle_half_size(obstacle: Obstacle) -> vec2f {
    return select(obstacle.size / 2.0, vec2f(obstacle.radius), obstacle.shape == SHAPE_BALL);
}

// The distance to the outline, negative inside, for a point along the obstacle's own axes. It is exact but for
// a ramp's two sharp corners, beyond which it is a little short.
fn outline_distance(shape: u32, half_size: vec2f, point: vec2f) -> f32 {
    if shape == SHAPE_BALL {
        return length(point) - half_size.x;
    }
    let beyond = abs(point) - half_size;
    let to_box = length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0);
    let to_slope = dot(point, normalize(half_size.yx));
    return select(to_box, max(to_box, to_slope), shape == SHAPE_RAMP);
}

fn obstacle_distance(obstacle: Obstacle, point: vec2f) -> f32 {
    let local = (point - obstacle.position) * world_from_obstacle(obstacle);
    return outline_distance(obstacle.shape, obstacle_half_size(obstacle), local);
}

// The way out of an obstacle, as a unit vector.
fn obstacle_normal(obstacle: Obstacle, point: vec2f) -> vec2f {
    let nudge = vec2f(0.001, 0.0);
    let slope = vec2f(
        obstacle_distance(obstacle, point + nudge.xy) - obstacle_distance(obstacle, point - nudge.xy),
        obstacle_distance(obstacle, point + nudge.yx) - obstacle_distance(obstacle, point - nudge.yx),
    );
    return select(vec2f(0.0, 1.0), normalize(slope), any(slope != vec2f(0.0)));
}
