// Decides which cells are liquid, and writes for each the equation that says: as much flows out as flows in.

#include "grid.wgsl"
#include "system.wgsl"
#include "lib/solver/surface.wgsl"

@group(0) @binding(1) var<storage> awake: array<u32>;
@group(0) @binding(2) var<storage, read_write> cells: array<Cell>;
@group(0) @binding(3) var<storage, read_write> sums: array<vec4i>;
@group(0) @binding(4) var<storage, read_write> solution: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> equations: array<Equation>;
@group(0) @binding(6) var<storage, read_write> residual: array<vec2f>;

// The share of a cell's excess density that one substep removes.
const DECROWDING = 0.8;

// How full a cell is. Its solid part counts as being as wet as the neighbourhood is, and where there is no room at
// all, as inside a body, pressure must still pass: such a cell is full.
fn fill(cell: vec2i) -> f32 {
    let density = cells[cell_index(cell)].density;
    let room = cells[cell_index(cell)].room;
    if room > 0.99 || awake[tile_index(cell / TILE)] == 0u {
        return density;
    }
    var around = vec2f(0.2);
    for (var i = 0; i < 9; i++) {
        let index = cell_index(cell + vec2i(i % 3, i / 3) - 1);
        around += vec2f(cells[index].density, cells[index].room);
    }
    return density + (1.0 - room) * around.x / around.y;
}

fn gains(own: f32, fills: vec4f) -> vec4f {
    return vec4f(
        gain_between(own, fills.x), gain_between(own, fills.y), gain_between(own, fills.z), gain_between(own, fills.w),
    );
}

// Every `vec4f` here has the faces in the order west, south, east, north.
fn write_equation(cell: vec2i) {
    let index = cell_index(cell);
    let beyond = vec4i(
        cell_index(cell - EAST), cell_index(cell - NORTH), cell_index(cell + EAST), cell_index(cell + NORTH),
    );
    let own_fill = fill(cell);
    let fills = vec4f(fill(cell - EAST), fill(cell - NORTH), fill(cell + EAST), fill(cell + NORTH));
    let gain = gains(own_fill, fills);
    let open = vec4f(cells[index].open, cells[beyond.z].open.x, cells[beyond.w].open.y);
    let give = vec4f(cells[index].give, cells[beyond.z].give.x, cells[beyond.w].give.y);
    let conductance = open * gain + give;
    cells[index].gain = select(vec2f(0.0), gain.xy, open.xy > vec2f(0.0));
    sums[index] = vec4i(0);

    if own_fill <= LIQUID || all(conductance == vec4f(0.0)) {
        equations[index] = Equation();
        solution[index] = vec2f(0.0);
        residual[index] = vec2f(0.0);
        return;
    }

    // The last pressure is the first guess.
    let pressure = solution[index].x;
    let pressures = vec4f(solution[beyond.x].x, solution[beyond.y].x, solution[beyond.z].x, solution[beyond.w].x);
    let to_liquid = select(vec4f(0.0), conductance, fills > vec4f(LIQUID));

    // A trace of leak gives liquid that is sealed in an answer too.
    let longest_side = f32(TILE * max(grid.tiles.x, grid.tiles.y));
    var leak = dot(conductance - to_liquid, vec4f(1.0)) + 0.002 / (longest_side * longest_side);
    // A roof can push on the liquid, but where it would have to pull, air gets in and the liquid falls.
    if cells[index].roofed != 0u && pressure < 0.0 {
        leak += VENT;
    }

    let inflow = dot(cells[index].flux, vec2f(1.0)) - cells[beyond.z].flux.x - cells[beyond.w].flux.y;
    let relief = leak * pressure + dot(to_liquid, pressure - pressures);

    let driest = min(min(fills.x, fills.y), min(fills.z, fills.w));
    let excess = DECROWDING * crowding(cells[index].density, cells[index].room, driest);

    equations[index] = Equation(to_liquid.x, to_liquid.y, leak);
    solution[index].y = 0.0;
    residual[index] = vec2f(inflow - relief, select(0.0, excess, any(open > vec4f(0.0))));
}

@compute @workgroup_size(TILE, TILE_THREADS_Y)
fn write_equations(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if awake[tile_index(vec2i(tile.xy))] == 0u {
        return;
    }
    for (var row = 0; row < TILE; row += TILE_THREADS_Y) {
        write_equation(cell_of_thread(tile, thread, row));
    }
}
