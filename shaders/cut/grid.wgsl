// A grid over the mesh. Each cell has a linked list of the holes that reach into it, so that a point is
// tested against a handful of holes, however many there are.

#include "shapes.wgsl"

struct Grid {
    // Cells along each side.
    grid_side: u32,
    // A cell lists the holes that come this near to it, too.
    hole_margin: f32,
}
@group(2) @binding(0) var<uniform> grid: Grid;

// Link 0 is never used, so an empty cell is all zeros.
const END = 0u;

struct Link {
    hole: u32,
    next: u32,
}

// The grid runs from -GRID_REACH to GRID_REACH along each axis.
const GRID_REACH = 1.001;

fn cell_width() -> f32 {
    return 2.0 * GRID_REACH / f32(grid.grid_side);
}

fn cell_at(point: vec3f) -> vec3u {
    return vec3u(vec3i(clamp((point + GRID_REACH) * (1.0 / cell_width()), vec3f(0.0), vec3f(f32(grid.grid_side - 1)))));
}

fn cell_index(cell: vec3u) -> u32 {
    return cell.x + grid.grid_side * (cell.y + grid.grid_side * cell.z);
}
