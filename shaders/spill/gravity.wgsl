// The pull on the liquid at each place. Edit it and save: the liquid carries on from where it is.

struct Forces {
    /// In the world's units, a second squared. @range(-30, 30) @step(0.1) @default(0, -9.81, 0)
    gravity: vec3f,
}
@group(1) @binding(8) var<uniform> forces: Forces;

fn gravity_at(position: vec3f) -> vec3f {
    return forces.gravity;
}
