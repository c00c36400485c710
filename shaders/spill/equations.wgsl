// Decides which cells are liquid, and writes for each the equation that says: as much flows out as flows in.

#include "system.wgsl"
#include "lib/solver/surface.wgsl"

@group(0) @binding(0) var<storage> contents: array<Contents>;
@group(0) @binding(1) var<storage, read_write> solution: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> equations: array<Equation>;
@group(0) @binding(3) var<storage, read_write> residual: array<vec2f>;

// The share of a cell's excess density that one substep removes. At 0.5 the shifts stir the surface of deep liquid.
const DECROWDING = 0.2;

// What three of a cell's faces add to its equation.
struct Faces {
    to_liquid: vec3f,
    to_air: f32,
    // The flow out through them that the first guess at the pressure makes.
    relief: f32,
    driest: f32,
}

fn faces_toward(index: u32, others: vec3u, open: vec3f) -> Faces {
    let own = contents[index].fill;
    let fills = vec3f(contents[others.x].fill, contents[others.y].fill, contents[others.z].fill);
    let conductance = open * vec3f(gain_between(own, fills.x), gain_between(own, fills.y), gain_between(own, fills.z));
    let to_liquid = select(vec3f(0.0), conductance, fills > vec3f(LIQUID));
    let drops = solution[index].x - vec3f(solution[others.x].x, solution[others.y].x, solution[others.z].x);
    let driest = least(select(vec3f(1.0), fills, open > vec3f(0.0)));
    return Faces(to_liquid, total(conductance - to_liquid), dot(to_liquid, drops), driest);
}

fn leave_empty(index: u32) {
    equations[index] = Equation();
    solution[index] = vec2f(0.0);
    residual[index] = vec2f(0.0);
}

fn write_equation(index: u32) {
    let own = contents[index];
    let beside = neighbours_on(0, cell_of(index));
    let next = beside.onward;
    let open_onward = vec3f(contents[next.x].open.x, contents[next.y].open.y, contents[next.z].open.z);
    if total(own.open + open_onward) == 0.0 {
        leave_empty(index);
        return;
    }
    let back = faces_toward(index, beside.back, own.open);
    let onward = faces_toward(index, next, open_onward);

    // A roof can push on the liquid, but where it would have to pull, air gets in and the liquid falls.
    let pressure = solution[index].x;
    let leak = back.to_air + onward.to_air + select(LEAST_LEAK, VENT, own.roofed != 0 && pressure < 0.0);
    equations[index] = Equation(back.to_liquid, leak + total(back.to_liquid + onward.to_liquid));

    let gathering = total(own.flux - vec3f(contents[next.x].flux.x, contents[next.y].flux.y, contents[next.z].flux.z));
    let relief = leak * pressure + back.relief + onward.relief;
    let excess = crowding(own.density, own.room, min(back.driest, onward.driest));
    residual[index] = vec2f(gathering - relief, DECROWDING * excess);
}

@compute @workgroup_size(CELL_THREADS)
fn write_equations(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        if contents[index].fill > LIQUID {
            write_equation(index);
        } else {
            leave_empty(index);
        }
    }
}
