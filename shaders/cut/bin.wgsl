// Sorts the holes into the grid. It is done afresh for every frame, so they are all free to move.

#include "grid.wgsl"

struct Hole {
    /// The centre. @handle(position) @range(-10, 10) @step(0.01) @default(0, 0, 0)
    position: vec3f,
    /// Scales any shape. @handle(radius) @range(0, 5) @step(0.01) @default(0.15)
    radius: f32,
    /// `custom` is the function in cut/custom.wgsl. @choices(sphere, box, capsule, cylinder, custom)
    shape: u32,
    /// A box's half sides, in radii. A capsule and a cylinder take y as half the length of their straight part.
    /// @range(0, 20) @step(0.05) @default(1, 1, 1) @when(shape, box, capsule, cylinder, custom)
    stretch: vec3f,
    /// Degrees about x, then y, then z.
    /// @range(-360, 360) @default(0, 0, 0) @when(shape, box, capsule, cylinder, custom)
    rotation: vec3f,
}
/// What is taken out of the mesh. Click the picture to drill one. @param @place(geometry)
@group(0) @binding(0) var<storage> holes: array<Hole>;

struct Binning {
    holes_count: u32,
    hole_lanes: u32,
}
@group(0) @binding(1) var<uniform> binning: Binning;

struct Cell {
    list: atomic<u32>,
    // If set, a list to use in place of the cell's own.
    shortcut: atomic<u32>,
}
@group(0) @binding(2) var<storage, read_write> cutters: array<Cutter>;
@group(0) @binding(3) var<storage, read_write> cells: array<Cell>;
@group(0) @binding(4) var<storage, read_write> links: array<Link>;
@group(0) @binding(5) var<storage, read_write> links_taken: atomic<u32>;

// The first links are two kinds of shortcut: one list of all the holes, and a list of each hole alone.
fn all_holes_up_to(hole: u32) -> u32 {
    return 1 + hole;
}

fn only(hole: u32) -> u32 {
    return 1 + binning.holes_count + hole;
}

fn turned(axis: vec3f, degrees: vec3f) -> vec3f {
    let about_x = rotate3(axis, vec3f(1.0, 0.0, 0.0), radians(degrees.x));
    let about_y = rotate3(about_x, vec3f(0.0, 1.0, 0.0), radians(degrees.y));
    return rotate3(about_y, vec3f(0.0, 0.0, 1.0), radians(degrees.z));
}

@compute @workgroup_size(64)
fn prepare_holes(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    if index >= binning.holes_count {
        return;
    }
    let hole = holes[index];
    let reach = hole.radius * shape_reach(hole.shape, hole.stretch);
    cutters[index] = Cutter(
        hole.position,
        reach + select(0.0, OVERLAP, reach > 0.0 && hole.shape != SPHERE),
        turned(vec3f(1.0, 0.0, 0.0), hole.rotation),
        hole.radius,
        turned(vec3f(0.0, 1.0, 0.0), hole.rotation),
        hole.shape,
        hole.stretch,
    );
    links[all_holes_up_to(index)] = Link(index, all_holes_up_to(index) - 1);
    links[only(index)] = Link(index, END);
}

fn add_to_cell(cell: u32, hole: u32) {
    let link = only(binning.holes_count) + atomicAdd(&links_taken, 1);
    if link < arrayLength(&links) {
        links[link] = Link(hole, atomicExchange(&cells[cell].list, link));
    } else {
        // Out of links: slower, and still right.
        atomicMax(&cells[cell].shortcut, all_holes_up_to(binning.holes_count - 1));
    }
}

/// Does the work of `list_holes` if `is_listing`, and else that of `swallow_cells`.
fn visit_cells(hole: u32, lane: u32, is_listing: bool) {
    if hole >= binning.holes_count {
        return;
    }
    let cutter = cutters[hole];
    // From a cell's middle.
    let to_corner = 0.87 * cell_width();
    // A cell that is swallowed lies well within reach.
    let reach = cutter.reach + select(-to_corner, grid.hole_margin, is_listing);
    let low = cell_at(cutter.centre - reach);
    let size = cell_at(cutter.centre + reach) - low + 1;
    let count = select(0, size.x * size.y * size.z, cutter.reach > 0.0 && reach > 0.0);

    for (var index = lane; index < count; index += binning.hole_lanes) {
        let cell = low + vec3u(index, index / size.x, index / (size.x * size.y)) % size;
        let distance = cutter_distance(cutter, (vec3f(cell) + 0.5) * cell_width() - GRID_REACH);
        let slot = cell_index(cell);
        if !is_listing {
            if distance < -to_corner {
                atomicMax(&cells[slot].shortcut, only(hole));
            }
        } else if distance < to_corner + grid.hole_margin && atomicLoad(&cells[slot].shortcut) == END {
            add_to_cell(slot, hole);
        }
    }
}

/// A cell that lies wholly inside one hole needs no other, which keeps lists short where large holes pile up.
@compute @workgroup_size(16, 4)
fn swallow_cells(@builtin(global_invocation_id) id: vec3u) {
    visit_cells(id.y, id.x, false);
}

@compute @workgroup_size(16, 4)
fn list_holes(@builtin(global_invocation_id) id: vec3u) {
    visit_cells(id.y, id.x, true);
}
