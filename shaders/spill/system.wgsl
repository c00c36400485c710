// One cell's equation, on any level of the multigrid:
//
//     diagonal * x - (sum over its six faces of conductance * the neighbour's x) = the right-hand side
//
// Think of pipes between the cells, and a leak to the open air: the diagonal is all of those together. Two such
// systems with the same pipes are solved side by side, as the halves of a `vec2f`, for little more than the price
// of one:
//
//     x   pressure, scaled so that its drop across a face is the change of velocity there
//     y   crowding, whose drop across a face is how many cells the particles there should shift

#include "tiles.wgsl"

struct Equation {
    // The conductances of the cell's own three faces.
    back: vec3f,
    // Zero where there is no liquid.
    diagonal: f32,
}

// A trace of leak gives liquid that is sealed in an answer too.
const LEAST_LEAK = 1e-5;
