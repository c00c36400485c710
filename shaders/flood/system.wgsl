// One cell's equation, on any level of the multigrid:
//
//     leak * x + (sum over its four faces of conductance * (x - the neighbour's x)) = the right-hand side
//
// Think of pipes between the cells, and a leak to the open air. lib/solver/gradients.wgsl says what x is.

struct Equation {
    west: f32,
    south: f32,
    leak: f32,
}
