// Eases the rim where a cut meets the surface. A point of the solid has a depth under each of the two,
// and the bevel takes the corner off the square that those depths span.

#include "holes.wgsl"
#include "level.wgsl"
#include "lib/nearest.wgsl"

struct Bevel {
    /// How far a rim is eased, where a wall or the cap meets the surface. @range(0, 0.15) @default(0)
    bevel: f32,
    /// The bevel's profile. @choices(round, chamfer)
    bevel_shape: u32,
}
@group(2) @binding(5) var<uniform> profile: Bevel;

const CHAMFER = 1u;

struct Rim {
    // Positive for a point that the bevel removes: about how far the solid is.
    excess: f32,
    normal: vec3f,
    is_cap: bool,
    is_near: bool,
}

/// The normal at the mesh's nearest point, and its distance, or `within` if that is less.
fn nearest_surface(point: vec3f, within: f32) -> vec4f {
    let nearest = mesh_nearest(point, within);
    // Where shells overlap, a point of the solid can be in front of a face.
    let normal = mesh_normal(nearest.triangle, nearest.weights + 1e-9);
    return vec4f(select(normal, -normal, dot(normal, nearest.toward) < -1e-3), nearest.distance);
}

fn rim_at(level: Level, point: vec3f) -> Rim {
    let size = profile.bevel;
    let under_cap = -height_over_ripples(level, point);
    let wall = nearest_wall(point, size);
    let under_cut = min(under_cap, wall.distance);
    if under_cut >= size {
        return Rim();
    }
    let surface = nearest_surface(point, size);
    let into_corner = size - vec2f(surface.w, under_cut);
    var shares = normalize(into_corner);
    var excess = length(into_corner) - size;
    if profile.bevel_shape == CHAMFER {
        shares = vec2f(sqrt(0.5));
        excess = (into_corner.x + into_corner.y - size) * shares.x;
    }
    let is_cap = under_cap < wall.distance;
    let cut_normal = select(wall_normal(cutters[wall.hole], point), cap_normal(level, point), is_cap);
    let normal = normalize(shares.x * surface.xyz + shares.y * cut_normal + 1e-6);
    return Rim(excess, normal, is_cap, surface.w < size);
}
