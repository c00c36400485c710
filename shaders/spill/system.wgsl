// One cell's equation, on any level of the multigrid:
//
//     diagonal * x - (sum over its six faces of conductance * the neighbour's x) = the right-hand side
//
// Think of pipes between the cells, and a leak to the open air: the diagonal is all of those together.
// lib/solver/gradients.wgsl says what x is.

#include "tiles.wgsl"

struct Equation {
    // The conductances of the cell's own three faces.
    back: vec3f,
    // Zero where there is no liquid.
    diagonal: f32,
}

// A trace of leak gives liquid that is sealed in an answer too.
const LEAST_LEAK = 1e-5;
