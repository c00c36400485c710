// Eases the rim where a cut meets the surface. A point of the solid has a depth under each of the two,
// and the bevel takes the corner off the square that those depths span.

#include "holes.wgsl"
#include "level.wgsl"
#include "lib/mesh/nearest.wgsl"

struct Bevel {
    /// How far a rim is eased, where a wall or the cap meets the surface. @range(0, 0.15) @default(0)
    bevel: f32,
    /// The bevel's profile. @choices(round, chamfer)
    bevel_shape: u32,
}
@group(2) @binding(5) var<uniform> profile: Bevel;

const CHAMFER = 1u;

// As a share of `bevel`: a ray's shortest stride, and how far from the rim a point may be and count as on it.
const RIM_TOLERANCE = 0.02;
const MOST_RIM_STRIDES = 16;

/// What is nearest to a point.
struct Rim {
    triangle: u32,
    hole: u32,
    is_cap: bool,
    // How deep the point is under the surface, and under the cut.
    depths: vec2f,
}

/// Positive for a point that the bevel removes: about how far the solid is.
fn excess_at(depths: vec2f) -> f32 {
    let into_corner = max(profile.bevel - depths, vec2f(0.0));
    let chamfered = (into_corner.x + into_corner.y - profile.bevel) * sqrt(0.5);
    return select(length(into_corner) - profile.bevel, chamfered, profile.bevel_shape == CHAMFER);
}

fn is_on_rim(rim: Rim) -> bool {
    return all(rim.depths < vec2f(profile.bevel)) && excess_at(rim.depths) > -0.05 * profile.bevel;
}

/// `likely` is a triangle that may be near. The tree is searched only for one that would make a difference.
fn rim_at(level: Level, point: vec3f, likely: u32, tolerance: f32) -> Rim {
    let under_cap = -height_over_ripples(level, point);
    let wall = nearest_wall(point, profile.bevel);
    let depths = vec2f(nearest_on_triangle(point, likely).distance, min(under_cap, wall.distance));
    var rim = Rim(likely, wall.hole, under_cap < wall.distance, depths);
    let within = min(depths.x - 0.25 * tolerance, profile.bevel);
    if depths.y < profile.bevel && excess_at(depths) <= tolerance && within > 0.0 {
        let nearest = mesh_nearest(point, within);
        if nearest.distance < within {
            rim.triangle = nearest.triangle;
            rim.depths.x = nearest.distance;
        }
    }
    return rim;
}

/// Moves a ray on through what the bevel removes, by the rim's own triangle and cut alone. Any that are nearer could
/// only remove more, so this never goes too far, and it needs no search.
fn past_rim(level: Level, ray: Ray, start: f32, rim: Rim) -> f32 {
    var t = start;
    var depths = rim.depths;
    for (var strides = 1; ; strides++) {
        t += max(excess_at(depths), RIM_TOLERANCE * profile.bevel + 1e-4);
        let point = point_on(ray, t);
        let under_wall = cutter_distance(cutters[rim.hole], point);
        let under_cut = select(under_wall, -height_over_ripples(level, point), rim.is_cap);
        depths = vec2f(nearest_on_triangle(point, rim.triangle).distance, under_cut);
        if excess_at(depths) <= 0.0 || under_cut < 0.0 || strides == MOST_RIM_STRIDES {
            break;
        }
    }
    return t;
}

fn rim_normal(level: Level, point: vec3f, rim: Rim) -> vec3f {
    let nearest = nearest_on_triangle(point, rim.triangle);
    let shading = mesh_normal(rim.triangle, nearest.weights);
    // Where shells overlap, a point of the solid can be in front of a face.
    let of_surface = select(shading, -shading, dot(shading, nearest.toward) < -1e-3);
    let of_cut = select(wall_normal(cutters[rim.hole], point), cap_normal(level, point), rim.is_cap);
    let shares = select(normalize(profile.bevel - rim.depths), vec2f(1.0), profile.bevel_shape == CHAMFER);
    return normalize(shares.x * of_surface + shares.y * of_cut + 1e-6);
}
