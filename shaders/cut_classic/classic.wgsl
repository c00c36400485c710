// The classic trick. Pixels in a hole or above the fill level are discarded, and the back faces that then
// show are painted as if they were a wall or the cap. It is cheap, but it has no true depth, and where a
// ray's back face is cut away too, it sees straight through solid. `cut` is the exact way.

#include "lib/color.wgsl"
#include "lib/lines.wgsl"
#include "lib/mesh.wgsl"

struct Hole {
    /// The centre. @handle(position) @range(-10, 10) @step(0.01) @default(0, 0, 0)
    position: vec3f,
    /// @handle(radius) @range(0, 5) @step(0.01) @default(0.15)
    radius: f32,
}
/// Spheres that are taken out of the mesh. Every pixel tests them all. @param @max(64)
@group(0) @binding(0) var<storage> holes: array<Hole>;

struct Params {
    holes_count: u32,
    /// The plane's height within the mesh's box. 100 removes nothing. @range(0, 100) @default(100)
    fill_percent: f32,
    /// The mesh's own surface. @color @default(0.9, 0.87, 0.82)
    color: vec3f,
    /// The walls of the holes. @color @default(0.98, 0.35, 0.18)
    wall_color: vec3f,
    /// The top, at the fill level. @color @default(0.1, 0.66, 0.68)
    cap_color: vec3f,
}
@group(0) @binding(1) var<uniform> u: Params;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
}

fn project(index: u32, push: f32) -> Fragment {
    let corner = mesh_corners[index];
    let pushed = mix(camera.camera_eye, corner.position, 1.0 + push);
    return Fragment(camera.clip_from_world * vec4f(pushed, 1.0), corner.position, corner_normal(index));
}

@vertex
fn in_place(@builtin(vertex_index) index: u32) -> Fragment {
    return project(index, 0.0);
}

/// Back faces are pushed back a little, so that where one lies on a front face, that covers it.
@vertex
fn just_behind(@builtin(vertex_index) index: u32) -> Fragment {
    return project(index, 2e-4);
}

fn fill_height() -> f32 {
    return (mesh.mesh_half_size.y + 1e-4) * (u.fill_percent / 50.0 - 1.0);
}

fn is_cut_away(point: vec3f) -> bool {
    for (var index = 0u; index < u.holes_count; index++) {
        if distance(point, holes[index].position) < holes[index].radius {
            return true;
        }
    }
    return point.y > fill_height();
}

fn toward_nearest_hole(point: vec3f) -> vec3f {
    var nearest = camera.camera_eye;
    for (var index = 0u; index < u.holes_count; index++) {
        if distance(point, holes[index].position) < distance(point, nearest) {
            nearest = holes[index].position;
        }
    }
    return normalize(nearest - point);
}

fn lit(color: vec3f, normal: vec3f) -> vec4f {
    let lamp = vec3f(2.3, 2.0, 1.6) * saturate(dot(normal, vec3f(-0.53, 0.77, 0.37)));
    let sky = vec3f(0.3, 0.35, 0.44) * (1.0 + 0.5 * normal.y);
    return vec4f(srgb_from_linear(tone_map(linear_from_srgb(color) * (lamp + sky))), 1.0);
}

@fragment
fn inside(fragment: Fragment) -> @location(0) vec4f {
    // Where the view ray meets the plane. It came in that way if this is nearer than the back face.
    let eye = camera.camera_eye;
    let on_plane = mix(eye, fragment.point, (fill_height() - eye.y) / (fragment.point.y - eye.y));
    let is_over_mesh = all(abs(on_plane.xz) <= mesh.mesh_half_size.xz);
    let stripe = 10.0 * (on_plane.x - on_plane.z);
    let hatch = lines(vec2f(stripe), 0.25, fwidth(stripe)).x;

    if is_cut_away(fragment.point) {
        discard;
    }
    let shows_cap = u.fill_percent < 100.0 && eye.y > fill_height() && is_over_mesh;
    if shows_cap && !is_cut_away(on_plane - vec3f(0.0, 1e-4, 0.0)) {
        return lit(u.cap_color * (1.0 - 0.25 * hatch), vec3f(0.0, 1.0, 0.0));
    }
    return lit(u.wall_color, toward_nearest_hole(fragment.point));
}

@fragment
fn surface(fragment: Fragment) -> @location(0) vec4f {
    if is_cut_away(fragment.point) {
        discard;
    }
    return lit(u.color, normalize(fragment.normal));
}
