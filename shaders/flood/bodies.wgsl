// Moves the bodies through one step, substep by substep, with the liquid. The scene then reads what the liquid did
// to them, lets rapier2d add the collisions, and hands them back for the next step. A workgroup has one body.

#include "solids.wgsl"
#include "lib/solver/sum.wgsl"

@group(0) @binding(1) var<storage> rigid_bodies: array<Body>;
@group(0) @binding(2) var<storage> solution: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> awake: array<atomic<u32>>;

const THREADS_PER_ROW = 8;

var<workgroup> current: Body;

// How hard a body is to move along x and y, and to turn.
fn inertia(body: Body) -> vec3f {
    let half_size = obstacle_half_size(thickened(body_outline(body)));
    let is_ball = body.shape == SHAPE_BALL;
    let area = half_size.x * half_size.y * select(4.0, 3.14159265, is_ball);
    return body.density * area * vec3f(1.0, 1.0, dot(half_size, half_size) / select(3.0, 4.0, is_ball));
}

// A cell's pressure pushes on a body where the body covers more of one side of the cell than of the other.
fn impulse_from_cell(body: Body, cell: vec2i) -> vec3f {
    let far_side = vec2f(covered_shares(body, cell + EAST).x, covered_shares(body, cell + NORTH).y);
    let facing = far_side - covered_shares(body, cell);
    let impulse = solution[cell_index(cell)].x * facing * grid.cell_size * grid.cell_size;
    return vec3f(impulse, dot(impulse, leverage(body, position_from_point(vec2f(cell) + 0.5))));
}

// A rectangle of cells.
struct Bounds {
    low: vec2i,
    size: vec2i,
}

// The cells that a body may touch.
fn bounds_of(body: Body) -> Bounds {
    let last = vec2f(grid.tiles * TILE - 1);
    let low = clamp(floor(point_from_position(body.position - body_reach(body))) - 1.0, vec2f(0.0), last);
    let high = clamp(ceil(point_from_position(body.position + body_reach(body))), low, last);
    return Bounds(vec2i(low), vec2i(high - low) + 1);
}

// The change of velocity and spin that the pressure causes in one substep. Only thread 0 gets it.
fn liquid_push(body: Body, thread: u32) -> vec3f {
    let bounds = bounds_of(body);
    var own = vec3f(0.0);
    for (var y = i32(thread) / THREADS_PER_ROW; y < bounds.size.y; y += i32(SUM_THREADS) / THREADS_PER_ROW) {
        var x = i32(thread) % THREADS_PER_ROW;
        while x < bounds.size.x {
            // Only the cells along the outline matter, so the rest are skipped in long strides.
            let cell = bounds.low + vec2i(x, y);
            let to_body = body_distance(body, position_from_point(vec2f(cell))) / grid.cell_size;
            let gap = abs(max(to_body, -corner_distance(cell))) - 2.5;
            if gap < 0.0 {
                own += impulse_from_cell(body, cell);
            }
            x += THREADS_PER_ROW * max(i32(gap) / THREADS_PER_ROW, 1);
        }
    }
    return workgroup_sum(thread, mat2x3f(own, vec3f(0.0)))[0] / inertia(body);
}

fn wake_tiles_under(body: Body, thread: u32) {
    let bounds = bounds_of(body);
    let low = bounds.low / TILE;
    let span = (bounds.low + bounds.size) / TILE - low + 1;
    for (var i = i32(thread); i < span.x * span.y; i += i32(SUM_THREADS)) {
        atomicStore(&awake[tile_index(low + vec2i(i % span.x, i / span.x))], WIDE_AWAKE);
    }
}

// The motion one substep later.
fn accelerated(body: Body, push: vec3f) -> vec3f {
    let limit = TOP_SPEED / vec3f(1.0, 1.0, body_reach(body));
    return clamp(vec3f(body.velocity, body.spin) + body.pull * grid.dt + push, -limit, limit);
}

// Stores `current`, ready for the next substep.
fn publish(index: u32, thread: u32) {
    var body = workgroupUniformLoad(&current);
    body.expected = accelerated(body, liquid_push(body, thread));
    wake_tiles_under(body, thread);
    if thread == 0u {
        body_states[index] = body;
    }
}

@compute @workgroup_size(SUM_THREADS)
fn place_body(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if id.x >= grid.bodies_count {
        if thread == 0u {
            body_states[id.x] = Body();
        }
        return;
    }
    if thread == 0u {
        current = rigid_bodies[id.x];
    }
    publish(id.x, thread);
}

@compute @workgroup_size(SUM_THREADS)
fn move_body(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    var body = body_states[id.x];
    let push = liquid_push(body, thread);
    storageBarrier();
    if thread == 0u {
        let motion = accelerated(body, push);
        body.push += push;
        body.velocity = motion.xy;
        body.spin = motion.z;
        body.position += motion.xy * grid.dt;
        body.angle += degrees(motion.z * grid.dt);
        current = body;
    }
    publish(id.x, thread);
}
