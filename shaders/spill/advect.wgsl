// Each particle takes its velocity from the grid, and moves.

#include "collide.wgsl"
#include "marks.wgsl"
#include "tiles.wgsl"
#include "lib/hash.wgsl"

struct Liquid {
    /// How quickly eddies die, from water to syrup. @range(0, 1) @default(0)
    viscosity: f32,
    /// How quickly the floor slows a puddle. @range(0, 20) @default(4)
    floor_drag: f32,
    /// How much of a jet leaps back up from the floor as drops. @range(0, 1) @default(0.4)
    splash: f32,
    /// How long foam lasts, in seconds. @range(0.05, 10) @default(0.3)
    foam_life: f32,
}

// Where a particle would be at the end of the substep, if no solid were in its way.
struct Journey {
    goal: vec3f,
    particle: u32,
    velocity: vec3f,
    is_planned: u32,
}

@group(0) @binding(0) var<uniform> u: Liquid;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(2) var<storage, read_write> slopes: array<mat3x3f>;
@group(0) @binding(3) var<storage> order: array<u32>;
@group(0) @binding(4) var<storage> live_count: u32;
@group(0) @binding(5) var<storage> flow: array<Flow>;
// One for each place in `order`.
@group(0) @binding(6) var<storage, read_write> journeys: array<Journey>;

// For this many seconds a drop that is thrown up ignores the grid, which would drag it back into the puddle.
const LEAP = 0.08;
const FLOOR_SLOPE = 0.06;

// One component of the flow, between eight faces.
struct Sample {
    slope: vec3f,
    speed: f32,
    shift: f32,
}

fn gather(axis: u32, particle_point: vec3f) -> Sample {
    let point = particle_point - face_middle(axis);
    var sample = Sample();
    for (var corner = 0u; corner < 8; corner++) {
        let side = vec3f(cube_corner(corner));
        let nearness = mix(1.0 - fract(point), fract(point), side);
        let index = index_of(vec3i(floor(point)) + cube_corner(corner));
        let speed = flow[index].velocity[axis];
        sample.speed += product(nearness) * speed;
        sample.shift += product(nearness) * flow[index].shift[axis];
        sample.slope += (2.0 * side - 1.0) * nearness.yzx * nearness.zxy * speed;
    }
    return sample;
}

/// In cells.
fn height_over_floor(position: vec3f) -> f32 {
    return (position.y - lattice.floor_level) / lattice.cell_size;
}

/// The floor slows the liquid on it, and is crowned a little, so that a puddle runs off to the gutter.
fn over_floor(position: vec3f, velocity: vec3f) -> vec3f {
    let grip = vec3f(1.0, 0.0, 1.0) * (1.0 - smoothstep(0.5, 1.5, height_over_floor(position))) * lattice.dt;
    let downhill = -FLOOR_SLOPE * gravity_at(position).y * position / (length(position.xz) + 0.1);
    return (velocity + grip * downhill) * exp(-grip * u.floor_drag);
}

/// Foam forms where liquid is stopped short.
fn foam_after(particle: Particle, velocity: vec3f) -> f32 {
    if particle.foam > 1.0 {
        return particle.foam - lattice.dt;
    }
    let braking = dot(particle.velocity - velocity, particle.velocity) / lattice.dt;
    return max(particle.foam * exp(-lattice.dt / u.foam_life), smoothstep(60.0, 400.0, braking));
}

/// A real splash is a crown of sheets far thinner than a cell. Here, some of what falls on the floor leaps at random.
fn splashed(particle: Particle, falling: f32) -> Particle {
    let seed = hash3(bitcast<vec3i>(particle.position));
    let lands = height_over_floor(particle.position) < 1.0 && falling > 1.5;
    if !lands || random(seed) >= u.splash * 0.5 {
        return particle;
    }
    let way = random_direction(seed + 1);
    let leap = falling * vec3f(0.35 * way.x, 0.2 + 0.45 * way.y * way.y, 0.35 * way.z);
    return Particle(particle.position, 1, particle.velocity * vec3f(0.5, 0.0, 0.5) + leap, 1.0 + LEAP);
}

fn has_run_off(position: vec3f) -> bool {
    let above = tile_of(vec3i(point_from_position(position) + vec3f(0.0, 2.0, 0.0)));
    return length(position.xz) > lattice.basin_radius || !is_in_lattice(above);
}

fn plan_journey(index: u32) -> Journey {
    let before = particles[index];
    let point = point_from_position(before.position);
    var velocity = before.velocity + gravity_at(before.position) * lattice.dt;
    var shift = vec3f(0.0);
    var slope = mat3x3f();
    // Where the slots have run out, a particle flies free too.
    if before.foam <= 1.0 && is_awake(index_of(vec3i(point))) {
        let x = gather(0, point);
        let y = gather(1, point);
        let z = gather(2, point);
        velocity = vec3f(x.speed, y.speed, z.speed);
        shift = vec3f(x.shift, y.shift, z.shift) * lattice.cell_size;
        slope = mat3x3f(x.slope, y.slope, z.slope) * (1.0 - u.viscosity);
    }
    velocity = finite_or3(over_floor(before.position, velocity), vec3f(0.0));
    velocity = clamp(velocity, vec3f(-TOP_SPEED), vec3f(TOP_SPEED));
    let goal = finite_or3(before.position + velocity * lattice.dt + shift, before.position);
    slopes[index] = slope;
    return Journey(goal, index, velocity, 1);
}

@compute @workgroup_size(PARTICLE_THREADS)
fn plan_journeys(thread: Thread) {
    let turn = flat_index(thread);
    if turn < live_count && particles[order[turn]].alive != 0 {
        journeys[turn] = plan_journey(order[turn]);
    } else if turn < arrayLength(&journeys) {
        journeys[turn].is_planned = 0;
    }
}

fn make_journey(journey: Journey) {
    let before = particles[journey.particle];
    let position = finite_or3(travel(before.position, journey.goal), before.position);
    let foam = foam_after(before, journey.velocity);
    var after = splashed(Particle(position, 1, journey.velocity, foam), -before.velocity.y);
    after.alive = u32(!has_run_off(position));
    particles[journey.particle] = after;
    mark_tiles_near(position);
}

@compute @workgroup_size(PARTICLE_THREADS)
fn advect(thread: Thread) {
    let turn = flat_index(thread);
    if turn < arrayLength(&journeys) && journeys[turn].is_planned != 0 {
        make_journey(journeys[turn]);
    }
}
