// For passes that draw to a cube map.

/// The direction that a place on a face stands for. `layer` is the uniform of that name, and `uv` runs from
/// (0, 0) at the top left to (1, 1).
fn cube_direction(layer: u32, uv: vec2f) -> vec3f {
    let p = 2.0 * uv - 1.0;
    let faces = array(
        vec3f(1.0, -p.y, -p.x),
        vec3f(-1.0, -p.y, p.x),
        vec3f(p.x, 1.0, p.y),
        vec3f(p.x, -1.0, -p.y),
        vec3f(p.x, -p.y, 1.0),
        vec3f(-p.x, -p.y, -1.0),
    );
    return normalize(faces[layer]);
}
