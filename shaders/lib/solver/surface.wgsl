// Where a liquid ends, to a pressure solver that knows only how full each cell is.

// The fill at the liquid's surface.
const SURFACE = 0.5;
// A cell is liquid if it is fuller than this. One with its centre right on the surface would have no bound on its gain.
const LIQUID = 0.54;
// A leak that holds a cell's pressure close to the air's.
const VENT = 50.0;

/// The change of velocity at the face between two cells, for a unit drop in pressure. It is 0 between two of air.
///
/// Pressure is zero at the surface itself, and not at the centre of the air cell beyond it (the ghost-fluid method).
/// Without this, still water would form steps and never rest.
fn gain_between(one_fill: f32, other_fill: f32) -> f32 {
    let wetter = max(one_fill, other_fill);
    let drier = min(one_fill, other_fill);
    let across_surface = max((wetter - drier) / max(wetter - SURFACE, 0.01), 0.2);
    return select(0.0, select(across_surface, 1.0, drier > LIQUID), wetter > LIQUID);
}

/// Particles count toward a density with weights that fall off like a tent. This is the share of the tent that is on
/// the near side of a flat solid, `distance` cells away.
fn room_beside(distance: f32) -> f32 {
    let reach = clamp(distance, -1.0, 1.0);
    return 0.5 + reach - 0.5 * reach * abs(reach);
}

/// How much more liquid a cell has than it has room for. Near the surface a cell lacks particles by right, so only
/// one whose driest neighbour is wet draws more in.
fn crowding(density: f32, room: f32, driest_neighbour: f32) -> f32 {
    let excess = clamp(density - room, -0.5, 2.0);
    return select(excess * smoothstep(SURFACE, 0.8, driest_neighbour), excess, excess > 0.0);
}
