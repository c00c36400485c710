// Where the vessel is. A `local` point is in the mesh's own frame, which is the world's while the vessel rests.

struct Placement {
    turn: mat3x3f,
    shift: vec3f,
}

// Something that is drawn after a goal as if by a spring.
struct Spring {
    at: vec3f,
    speed: vec3f,
}

struct Pose {
    now: Placement,
    // At the end of the coming substep.
    next: Placement,
    // The axis that the vessel is tipped about, times the angle.
    lean: Spring,
    slide: Spring,
    // Where the drag began, in pixels.
    grip: vec2f,
    is_held: u32,
}

fn world_from_local(placement: Placement, local: vec3f) -> vec3f {
    return placement.turn * local + placement.shift;
}

fn local_from_world(placement: Placement, position: vec3f) -> vec3f {
    return (position - placement.shift) * placement.turn;
}
