// The distance to the mesh, negative inside it, and the way out: measured once on a grid, and then read smoothly.

struct Field {
    field_size: vec3u,
    field_step: f32,
    wall: f32,
    wall_padding: f32,
}
@group(1) @binding(4) var<uniform> field: Field;

/// How far the grid reaches from its middle.
fn field_reach() -> vec3f {
    return 0.5 * vec3f(field.field_size - 1) * field.field_step;
}

// Its middle is a little askew. A point on the diagonal of a box would be as near to two faces, and take either normal.
const FIELD_MIDDLE = vec3f(0.0011, -0.0007, 0.0003);
