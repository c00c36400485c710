// The `mesh` scene: triangles to draw, their colours, and a tree of boxes around them for casting rays.
// Ask for it with `scenes = ["camera", "mesh"]` in effect.toml. The mesh is centred, and 2 long at its longest.

#include "camera.wgsl"
#include "mesh/textures.wgsl"

struct Mesh {
    mesh_half_size: vec3f,
    // Of a ball around the origin that holds it all.
    mesh_radius: f32,
    mesh_triangle_count: u32,
    mesh_node_count: u32,
    // 1 if it has no gaps.
    mesh_closed: u32,
    // 1 if its file gives it colours or textures.
    mesh_painted: u32,
}
@group(3) @binding(1) var<uniform> mesh: Mesh;

struct MeshCorner {
    position: vec3f,
    packed_normal: u32,
}
// Three to a triangle, anticlockwise from outside.
@group(3) @binding(2) var<storage> mesh_corners: array<MeshCorner>;

struct CornerPaint {
    u: f32,
    v: f32,
    // An sRGB colour, and in the top byte: 0 for no paint, 1 for just the colour, or 2 plus a texture's number.
    color_and_coat: u32,
}
@group(3) @binding(4) var<storage> mesh_paints: array<CornerPaint>;

// Each box comes before the boxes inside it, and links past them, so a walk needs no stack.
@group(3) @binding(3) var<storage> mesh_nodes: array<vec4u>;

const FAR = 1e30;
// Boxes are kept in 16 bits a side, on a grid that is a little larger than the mesh.
const NODE_GRID_STEP = 1.0 / 32000.0;
const NODE_GRID_START = -32768.0 * NODE_GRID_STEP;

struct MeshNode {
    low: vec3f,
    high: vec3f,
    // A leaf's first triangle; or else the node to go on with when this box is missed.
    link: u32,
    // Zero for all but leaves.
    triangles: u32,
}

fn mesh_node(index: u32) -> MeshNode {
    let words = mesh_nodes[index];
    let low = vec3i(words.xyz & vec3u(0xffff));
    let high = vec3i(words.xyz >> vec3u(16));
    return MeshNode(vec3f(low), vec3f(high), words.w >> 4, words.w & 15);
}

fn node_after(index: u32, node: MeshNode, is_hit: bool) -> u32 {
    return select(node.link, index + 1, is_hit || node.triangles > 0);
}

/// A triangle's corners, as columns.
fn mesh_triangle(triangle: u32) -> mat3x3f {
    let first = 3 * triangle;
    return mat3x3f(mesh_corners[first].position, mesh_corners[first + 1].position, mesh_corners[first + 2].position);
}

/// Normals are kept as points of a square, which folds into an octahedron, which rounds into a sphere.
fn corner_normal(corner: u32) -> vec3f {
    let square = unpack2x16snorm(mesh_corners[corner].packed_normal);
    let z = 1.0 - abs(square.x) - abs(square.y);
    return normalize(vec3f(square + sign(square) * min(z, 0.0), z));
}

/// The shading normal, where the corners have these weights.
fn mesh_normal(triangle: u32, weights: vec3f) -> vec3f {
    let first = 3 * triangle;
    return normalize(mat3x3f(corner_normal(first), corner_normal(first + 1), corner_normal(first + 2)) * weights);
}

/// The weights at one of a triangle's own corners. Pass them from a vertex shader, and each pixel gets its own.
fn corner_weights(corner: u32) -> vec3f {
    return vec3f(vec3u(corner % 3) == vec3u(0, 1, 2));
}

/// From (0, 0) at a texture's top left. It is zero if the file has none.
fn corner_uv(corner: u32) -> vec2f {
    return vec2f(mesh_paints[corner].u, mesh_paints[corner].v);
}

fn triangle_uvs(triangle: u32) -> mat3x2f {
    return mat3x2f(corner_uv(3 * triangle), corner_uv(3 * triangle + 1), corner_uv(3 * triangle + 2));
}

fn mesh_uv(triangle: u32, weights: vec3f) -> vec2f {
    return triangle_uvs(triangle) * weights;
}

fn corner_color(corner: u32) -> vec3f {
    return unpack4x8unorm(mesh_paints[corner].color_and_coat).rgb;
}

/// How many texels of a texture lie along a unit of length on a triangle.
fn texels_per_unit(triangle: u32, texture: u32) -> f32 {
    let corners = mesh_triangle(triangle);
    let uvs = triangle_uvs(triangle);
    let size = vec2f(mesh_textures[texture].size);
    let texels = determinant(mat2x2f(size * (uvs[1] - uvs[0]), size * (uvs[2] - uvs[0])));
    return sqrt(abs(texels) / (length(cross(corners[1] - corners[0], corners[2] - corners[0])) + 1e-20));
}

/// The mesh's own colour in sRGB: its material's, times its vertices', times its texture. Alpha is 1, or 0 where it has
/// none of those. `footprint` is how wide a patch to take the mean of: as a rule, the width of a pixel there.
fn mesh_color(triangle: u32, weights: vec3f, footprint: f32) -> vec4f {
    let first = 3 * triangle;
    let coat = mesh_paints[first].color_and_coat >> 24;
    var color = mat3x3f(corner_color(first), corner_color(first + 1), corner_color(first + 2)) * weights;
    if coat >= 2 {
        let level = log2(footprint * texels_per_unit(triangle, coat - 2) + 1e-9);
        color *= sample_mesh_texture(coat - 2, mesh_uv(triangle, weights), level);
    }
    return vec4f(color, f32(coat != 0));
}

/// Right-handed axes, as columns, of which the third is the unit vector `z`.
fn axes_around(z: vec3f) -> mat3x3f {
    let x = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -1.0), abs(z.y) > 0.999), z));
    return mat3x3f(x, cross(z, x), z);
}

struct Crossing {
    // +1 where the ray goes in, -1 where it comes out, 0 where it passes the triangle by.
    turn: f32,
    t: f32,
    weights: vec3f,
}

/// Looks along the ray, so that it is a point, and asks on which side of each edge that lies. Neighbours
/// compare the same two products for the edge that they share, so no ray meets both of them or neither.
fn cross_triangle(origin: vec3f, ray_axes: mat3x3f, triangle: u32) -> Crossing {
    let corners = mesh_triangle(triangle);
    let seen = transpose(mat3x3f(
        (corners[0] - origin) * ray_axes,
        (corners[1] - origin) * ray_axes,
        (corners[2] - origin) * ray_axes,
    ));
    let x = seen[0];
    let y = seen[1];
    let one_way = x.yzx * y.zxy;
    let other_way = y.yzx * x.zxy;
    let on_a_tie = select(y.zxy > y.yzx, x.zxy < x.yzx, y.zxy == y.yzx);
    let is_left = select(one_way > other_way, on_a_tie, one_way == other_way);

    let areas = one_way - other_way;
    let area = areas.x + areas.y + areas.z;
    let turn = select(f32(!any(is_left)) - f32(all(is_left)), 0.0, area == 0.0);
    let weights = areas * (1.0 / area);
    return Crossing(turn, dot(weights, seen[2]), weights);
}

/// What lies ahead of a point on a ray.
struct Crossings {
    // The nearest four, in order. `t` is FAR where there are fewer.
    t: vec4f,
    turns: vec4f,
    triangles: vec4u,
    // Of all of them.
    count: u32,
    total_turn: f32,
}

const NO_CROSSINGS = Crossings(vec4f(FAR), vec4f(0.0), vec4u(0), 0, 0.0);

/// Adds the ray's crossing of a triangle to those `found`, if it has one past `start`.
fn try_triangle(found: Crossings, origin: vec3f, ray_axes: mat3x3f, triangle: u32, start: f32) -> Crossings {
    let crossing = cross_triangle(origin, ray_axes, triangle);
    let counts = crossing.turn != 0.0 && crossing.t > start;
    let t = vec4f(select(FAR, crossing.t, counts));
    // Those that are farther move up one place, and the new one takes the gap. Ties go by number, so the
    // order in which triangles are tried makes no difference.
    let is_farther = select(found.t > t, found.triangles > vec4u(triangle), found.t == t);
    let moves_up = vec4(false, is_farther.xyz);
    return Crossings(
        select(found.t, select(t, found.t.xxyz, moves_up), is_farther),
        select(found.turns, select(vec4f(crossing.turn), found.turns.xxyz, moves_up), is_farther),
        select(found.triangles, select(vec4u(triangle), found.triangles.xxyz, moves_up), is_farther),
        found.count + u32(counts),
        found.total_turn + select(0.0, crossing.turn, counts),
    );
}

/// Every crossing of the mesh that is farther along the ray than `start`.
fn mesh_crossings(ray: Ray, start: f32) -> Crossings {
    let ray_axes = axes_around(ray.direction);
    let t_per_unit = 1.0 / select(ray.direction, vec3f(1e-12), abs(ray.direction) < vec3f(1e-12));
    let t_per_step = t_per_unit * NODE_GRID_STEP;
    let t_at_grid = t_per_unit * (NODE_GRID_START - ray.origin);
    let node_count = mesh.mesh_node_count;

    var found = NO_CROSSINGS;
    var index = 0u;
    // Boxes and triangles have a loop each, so that neighbouring rays do the same kind of work together.
    while index < node_count {
        var triangle = 0u;
        var end = 0u;
        while index < node_count && triangle == end {
            let node = mesh_node(index);
            let to_low = node.low * t_per_step + t_at_grid;
            let to_high = node.high * t_per_step + t_at_grid;
            let enter = min(to_low, to_high);
            let leave = max(to_low, to_high);
            let is_hit = max(max(enter.x, enter.y), max(enter.z, start)) <= min(min(leave.x, leave.y), leave.z);
            triangle = node.link;
            end = node.link + select(0, node.triangles, is_hit);
            index = node_after(index, node, is_hit);
        }
        for (; triangle < end; triangle++) {
            found = try_triangle(found, ray.origin, ray_axes, triangle, start);
        }
    }
    return found;
}

/// The shading normal where a ray crosses a triangle, on the side that the ray comes from.
fn crossing_normal(ray: Ray, triangle: u32) -> vec3f {
    let crossing = cross_triangle(ray.origin, axes_around(ray.direction), triangle);
    return select(1.0, -1.0, crossing.turn < 0.0) * mesh_normal(triangle, crossing.weights);
}
