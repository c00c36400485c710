// The six corners of two triangles that make a square from -1 to 1.
fn square_corner(vertex: u32) -> vec2f {
    return array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1))[vertex];
}
