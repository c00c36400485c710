// One cell's equation, on any level of the multigrid:
//
//     leak * x + (sum over its four faces of conductance * (x - the neighbour's x)) = the right-hand side
//
// Think of pipes between the cells, and a drain to the open air. Two such systems with the same pipes are solved
// side by side, as the halves of a `vec2f`, for little more than the price of one:
//
//     x   pressure, scaled so that its drop across a face is the change of velocity there
//     y   crowding, whose drop across a face is how many cells the particles there should shift

struct Equation {
    west: f32,
    south: f32,
    leak: f32,
}
