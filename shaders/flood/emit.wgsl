// Adds the length of jet that leaves each emitter in one substep.
//
// A new particle needs a free place in `particles`. If threads raced for them, no two runs would be alike, so the
// places are dealt into lanes, and each lane has one thread that makes one particle at most.

#include "dye.wgsl"
#include "openings.wgsl"
#include "scatter.wgsl"
#include "solids.wgsl"

struct Params {
    frame: u32,
    substep: u32,
    substeps: u32,
    lanes: u32,
    emitters_count: u32,
}
@group(0) @binding(1) var<uniform> u: Params;
@group(0) @binding(2) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(3) var<storage, read_write> movers: GrowingMovers;
@group(0) @binding(4) var<storage> cells: array<Cell>;
@group(0) @binding(5) var<storage, read_write> dyes: Dyes;

// These match `lanes` in effect.toml, and the `@max` of `emitters`.
const PLACES_PER_LANE = 32u;
const MOST_EMITTERS = 64u;

// Substeps since the reset.
fn tick() -> u32 {
    return u.frame * u.substeps + u.substep;
}

// A fraction of a particle is made up over several substeps.
fn births(emitter: Emitter) -> u32 {
    return u32(2.0 * emitter.radius * length(emitter.velocity) * grid.dt / grid.particle_area + golden(tick()));
}

fn has_room(position: vec2f) -> bool {
    return all(position == clamp(position, vec2f(0.0), grid.tank))
        && obstacle_contact(position).distance > 0.0
        && cells[cell_index(vec2i(point_from_position(position)))].density < 1.5;
}

fn emit_one(emitter: Emitter, birth: u32, lane: u32) {
    let along = emitter.velocity * grid.dt * (f32(birth) + 0.5) / f32(births(emitter));
    let across = normalize(vec2f(-emitter.velocity.y, emitter.velocity.x)) * emitter.radius;
    let position = emitter.position + along + across * (2.0 * golden(birth - tick() * births(emitter)) - 1.0);
    if !has_room(position) {
        return;
    }
    for (var place = 0u; place < PLACES_PER_LANE; place++) {
        let home = lane + place * u.lanes;
        if home < arrayLength(&particles) && particles[home].alive == 0u {
            particles[home] = Particle(position, emitter.velocity, 0.0, 1u);
            dyes.of_particle[home] = packed_dye(dye_from(emitter.dye, emitter.dye_strength));
            if emitter.dye_strength > 0.0 {
                dyes.is_in_use = 1u;
            }
            movers.list[atomicAdd(&movers.count, 1u)] = Mover(position, emitter.velocity, home);
            scatter(position, emitter.velocity, mat2x2f());
            return;
        }
    }
}

// The births are numbered through all the emitters, and fall to other lanes each time.
fn emit_in_lane(lane: u32) {
    var birth = (lane + u32(golden(tick()) * f32(u.lanes))) % u.lanes;
    // A loop with a constant cap needs no guard, which would take a storage buffer.
    for (var i = 0u; i < min(u.emitters_count, MOST_EMITTERS); i++) {
        if birth < births(emitters[i]) {
            emit_one(emitters[i], birth, lane);
            return;
        }
        birth -= births(emitters[i]);
    }
}

@compute @workgroup_size(PARTICLE_THREADS)
fn emit(thread: Thread) {
    let lane = flat_index(thread);
    if lane < u.lanes {
        emit_in_lane(lane);
    }
    finish_scattering(lane % PARTICLE_THREADS);
}
