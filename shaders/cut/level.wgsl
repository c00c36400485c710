// The fill level: a plane that can tilt and slosh, with ripples on it. All above it is removed.

#include "lib/mesh.wgsl"
#include "lib/sdf.wgsl"

struct Fill {
    /// The plane's height within the mesh's box. 100 removes nothing. @range(0, 100) @default(100)
    fill_percent: f32,
    /// Turns the plane, for a section view: degrees about x, then about z. @range(-180, 180) @default(0, 0)
    tilt: vec2f,
    slosh_slope: vec2f,
    slosh_ripple: f32,
    slosh_phase: f32,
}
@group(2) @binding(4) var<uniform> fill: Fill;

// No ripple is steeper than this many times its height.
const RIPPLE_STEEPNESS = 15.0;

struct Level {
    // Across the plane, along it, and its normal.
    axes: mat3x3f,
    // Its distance from the origin.
    height: f32,
}

fn fill_level() -> Level {
    let angle = radians(fill.tilt);
    let up = vec3f(rotate2(vec2f(0.0, cos(angle.x)), angle.y), sin(angle.x));
    // A little past the box at each end, so that 0 leaves no sliver.
    let box_height = dot(abs(up), mesh.mesh_half_size) + 1e-5;
    let height = box_height * (fill.fill_percent / 50.0 - 1.0);

    // Sloshing tips the plane about its middle, which keeps about the same volume under it.
    let normal = normalize(up - vec3f(fill.slosh_slope.x, 0.0, fill.slosh_slope.y));
    // An image on the plane has its top away from the front, or upward once the plane is steep.
    let toward_bottom = select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, -1.0, 0.0), abs(up.y) < 0.7);
    let across = normalize(cross(normal, toward_bottom));
    let axes = mat3x3f(across, cross(normal, across), normal);

    // Full or empty, it is moved well clear of the mesh, so that no slosh brings it back.
    let is_cutting = fill.fill_percent > 0.0 && fill.fill_percent < 100.0;
    return Level(axes, select(100.0 * sign(height), height * dot(up, normal), is_cutting));
}

/// A point's place on the plane, and its height above it.
fn level_from_world(level: Level, point: vec3f) -> vec3f {
    return point * level.axes - vec3f(0.0, 0.0, level.height);
}

/// The ripples' slope along both axes of the plane, and their height.
fn ripples(place: vec2f) -> vec3f {
    // Four trains of waves. Their speeds are whole numbers, so nothing jumps when the phase wraps.
    const WAVES_X = vec4f(7.0, -6.0, 16.0, -21.0);
    const WAVES_Y = vec4f(3.0, 11.0, -10.0, -14.0);
    const SPEEDS = vec4f(2.0, -3.0, 4.0, 5.0);
    const SHARES = vec4f(0.32, 0.28, 0.24, 0.16);
    let angles = WAVES_X * place.x + WAVES_Y * place.y + SPEEDS * fill.slosh_phase;
    let slopes = SHARES * cos(angles);
    return fill.slosh_ripple * vec3f(dot(slopes, WAVES_X), dot(slopes, WAVES_Y), dot(SHARES, sin(angles)));
}

fn height_over_ripples(level: Level, point: vec3f) -> f32 {
    let on_level = level_from_world(level, point);
    if fill.slosh_ripple == 0.0 {
        return on_level.z;
    }
    return on_level.z - ripples(on_level.xy).z;
}

fn cap_normal(level: Level, point: vec3f) -> vec3f {
    return normalize(level.axes * vec3f(-ripples(level_from_world(level, point).xy).xy, 1.0));
}

/// The first point of a ray from `t` on that is under the highest ripple, or FAR.
fn leave_plane(level: Level, ray: Ray, t: f32) -> f32 {
    let height = level_from_world(level, ray.origin).z - fill.slosh_ripple;
    let rise = dot(ray.direction, level.axes[2]);
    if rise < 0.0 {
        return max(t, min(-height / rise, FAR));
    }
    return select(t, FAR, height + t * rise > 0.0);
}

/// Moves `t` on toward the ripples, in steps too short to pass through one.
fn approach_ripples(level: Level, ray: Ray, start: f32) -> f32 {
    let steepest = abs(dot(ray.direction, level.axes[2])) + RIPPLE_STEEPNESS * fill.slosh_ripple;
    var t = start;
    for (var round = 0; round < 16; round++) {
        let height = height_over_ripples(level, point_on(ray, t));
        if height < 1e-4 {
            break;
        }
        t += clamp(height / steepest, 1e-3, 0.25);
    }
    return t;
}
