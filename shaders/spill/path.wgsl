// A ray of light on its way through air, the vessel and the liquid. At each boundary it bends, and goes on.

#include "liquid.wgsl"
#include "lib/color.wgsl"

struct Media {
    /// The liquid, where it is one unit deep. @color @default(0.45, 0.84, 0.95)
    color: vec3f,
    /// How much light it scatters: 0 is clear, and 1 is like juice. @range(0, 1) @default(0.025)
    cloudiness: f32,
    /// How much it bends light. Water is 1.33. @range(1, 2) @default(1.33)
    refraction: f32,
    /// What the vessel is made of. @choices(glass, opaque)
    shell: u32,
    /// @color @default(0.96, 0.98, 0.985)
    shell_color: vec3f,
}
@group(2) @binding(8) var<uniform> media: Media;

const AIR = 0u;
const WATER = 1u;
const SHELL = 2u;
const FLOOR = 3u;
const SKY = 4u;

const OPAQUE = 1u;
const GLASS_REFRACTION = 1.47;
// A ray that has met this many boundaries is sent straight on to the room.
const MOST_BOUNDARIES = 10;
// A ray sets out this far from the boundary that it leaves.
const CLEARANCE = 1.5e-3;

struct Path {
    ray: Ray,
    medium: u32,
    // The share of the light that is left.
    strength: vec3f,
}

struct Boundary {
    t: f32,
    // Toward the side that the ray comes from.
    normal: vec3f,
    beyond: u32,
}

/// How far a ray goes before it enters or leaves the wall, or FAR if that is past `limit`.
fn distance_to_wall(world_ray: Ray, is_inside: bool, limit: f32) -> f32 {
    const SHORTEST_STRIDE = 0.008;
    let ray = Ray(local_from_world(pose.now, world_ray.origin), world_ray.direction * pose.now.turn);
    let span = box_span(ray, -mesh.mesh_half_size - 0.03, mesh.mesh_half_size + 0.03);
    var t = max(span.x, 0.0);
    var stride = 0.0;
    var gap = 1e-6;
    for (var strides = 0; strides < 160 && t - stride < min(span.y, limit); strides++) {
        let next_gap = vessel_contact(point_on(ray, t), 0.0).distance * select(1.0, -1.0, is_inside);
        if next_gap < 0.0 && strides > 0 {
            return t - stride * next_gap / (next_gap - gap);
        }
        gap = max(next_gap, 1e-6);
        stride = max(gap, SHORTEST_STRIDE);
        t += stride;
    }
    return FAR;
}

fn distance_to_floor(ray: Ray) -> f32 {
    let height = ray.origin.y - lattice.floor_level;
    return select(FAR, max(-height / ray.direction.y, 0.0), ray.direction.y < -1e-5 && height > -0.01);
}

fn facing(normal: vec3f, ray: Ray) -> vec3f {
    // A smoothed normal can lean a little past a ray that only grazes its surface.
    return normalize(normal - ray.direction * max(dot(normal, ray.direction) + 0.02, 0.0));
}

fn next_boundary(path: Path) -> Boundary {
    let ray = path.ray;
    let to_floor = distance_to_floor(ray);
    let to_wall = distance_to_wall(ray, path.medium == SHELL, to_floor);
    let to_solid = min(to_wall, to_floor);
    let to_surface = distance_to_surface(ray, path.medium == WATER, select(to_solid, 0.0, path.medium == SHELL));
    if to_surface < to_solid {
        let normal = liquid_normal(point_on(ray, to_surface)) * select(1.0, -1.0, path.medium == WATER);
        return Boundary(to_surface, facing(normal, ray), select(WATER, AIR, path.medium == WATER));
    }
    if to_wall >= to_floor {
        return Boundary(to_floor, vec3f(0.0, 1.0, 0.0), select(SKY, FLOOR, to_floor < FAR));
    }
    let position = point_on(ray, to_wall);
    let outward = pose.now.turn * vessel_contact(local_from_world(pose.now, position), 0.0).normal;
    if path.medium != SHELL {
        return Boundary(to_wall, facing(outward, ray), SHELL);
    }
    return Boundary(to_wall, facing(-outward, ray), select(AIR, WATER, fill_at(position) > WET));
}

fn ends_path(boundary: Boundary) -> bool {
    return boundary.beyond >= FLOOR || (boundary.beyond == SHELL && media.shell == OPAQUE);
}

/// The share of light that is left after some depth of liquid.
fn clearness(depth: f32) -> vec3f {
    return pow(max(linear_from_srgb(media.color), vec3f(0.002)), vec3f(depth));
}

/// The share of light that is not scattered out of a path on its way to a boundary.
fn unscattered(path: Path, boundary: Boundary) -> f32 {
    return select(1.0, exp(-4.0 * media.cloudiness * min(boundary.t, 4.0)), path.medium == WATER);
}

/// The path as it arrives at a boundary.
fn arrived(path: Path, boundary: Boundary) -> Path {
    let t = min(boundary.t, 1e3);
    var left = vec3f(1.0);
    if path.medium == WATER {
        // Jets and drops take more colour than their thickness would give them, or they would be hard to see.
        left = clearness(0.7 * t + 0.22 * saturate(12.0 * t)) * unscattered(path, boundary);
    } else if path.medium == SHELL {
        left = pow(max(linear_from_srgb(media.shell_color), vec3f(0.002)), vec3f(0.5 * t / field.wall));
    }
    return Path(Ray(point_on(path.ray, t), path.ray.direction), path.medium, path.strength * left);
}

fn refraction_of(medium: u32) -> f32 {
    return select(select(1.0, media.refraction, medium == WATER), GLASS_REFRACTION, medium == SHELL);
}

/// The share of light that a boundary mirrors, by Fresnel's equations. It takes the ray's cosines on both sides.
fn mirrored_share(ratio: f32, before: f32, after: f32) -> f32 {
    let cosines = vec2f(before, after);
    let waves = (ratio * cosines - cosines.yx) / (ratio * cosines + cosines.yx);
    return 0.5 * dot(waves, waves);
}

/// Takes a path that has arrived through a boundary. Past a certain slant no light gets through, and it is mirrored.
fn crossed(path: Path, boundary: Boundary) -> Path {
    let ratio = refraction_of(path.medium) / refraction_of(boundary.beyond);
    let direction = path.ray.direction;
    let normal = boundary.normal;
    let bent = refract(direction, normal, ratio);
    if all(bent == vec3f(0.0)) {
        return Path(Ray(path.ray.origin + CLEARANCE * normal, reflect(direction, normal)), path.medium, path.strength);
    }
    let lost = mirrored_share(ratio, -dot(direction, normal), -dot(bent, normal));
    return Path(Ray(path.ray.origin - CLEARANCE * normal, bent), boundary.beyond, path.strength * (1.0 - lost));
}
