// Where the vessel is. A `local` point is in the mesh's own frame, which is the world's while the vessel rests.

struct Placement {
    turn: mat3x3f,
    shift: vec3f,
}

struct Pose {
    now: Placement,
    // At the end of the coming substep.
    next: Placement,
    // The axis that `next` is tipped about, times the angle.
    lean: vec3f,
}

fn world_from_local(placement: Placement, local: vec3f) -> vec3f {
    return placement.turn * local + placement.shift;
}

fn local_from_world(placement: Placement, position: vec3f) -> vec3f {
    return (position - placement.shift) * placement.turn;
}
