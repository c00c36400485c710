// The liquid is `cut`'s solid. Light bends into it, is soaked up and scattered on its way, and bends out.

#include "cut/level.wgsl"
#include "cut/studio.wgsl"

struct Liquid {
    /// The liquid, where it is one unit deep. @color @default(0.98, 0.6, 0.12)
    color: vec3f,
    /// How much light it scatters: 0 is clear, and 1 is like juice. @range(0, 1) @default(0.2)
    cloudiness: f32,
    /// How much it bends light. Water is 1.33. @range(1, 2) @default(1.33)
    refraction: f32,
}
@group(0) @binding(0) var<uniform> liquid: Liquid;

// A ray that is mirrored back in this often is given up.
const BOUNCES = 3;

/// The share of light that is left after some depth of liquid.
fn clearness(depth: f32) -> vec3f {
    return pow(max(linear_from_srgb(liquid.color), vec3f(0.002)), vec3f(depth));
}

/// The lamp's light that the liquid gathers into the middle of its shadow.
fn caustic() -> vec3f {
    return 0.5 * (1.0 - liquid.cloudiness) * clearness(0.9);
}

/// All that is around the bottle.
fn surroundings(ray: Ray) -> vec3f {
    let lights = reflection(ray.direction, 0.25, vec2f(0.25, 0.5 * saturate(4.0 * ray.direction.y)));
    return backdrop(ray, caustic()) + lights;
}

struct Exit {
    normal: vec3f,
    t: f32,
    is_level: bool,
}

/// Where a ray in the liquid comes to the glass or to the level.
fn way_out(ray: Ray) -> Exit {
    let level = fill_level();
    let ahead = mesh_crossings(ray, 1e-3);
    let rise = dot(ray.direction, level.axes[2]);
    let to_level = -height_over_ripples(level, ray.origin) / rise;
    if ahead.count == 0 {
        return Exit(-ray.direction, 0.0, false);
    }
    if rise > 0.0 && to_level > 1e-3 && to_level < ahead.t.x {
        return Exit(-cap_normal(level, point_on(ray, to_level)), to_level, true);
    }
    return Exit(crossing_normal(ray, ahead.triangles.x), ahead.t.x, false);
}

/// The lamp's light that is scattered at a point. It comes from the lamp's side, and from above.
fn glow_at(point: vec3f) -> vec3f {
    let depth = clamp(-height_over_ripples(fill_level(), point), 0.0, 1.0 - point.y);
    let travelled = max(0.55 - 0.7 * dot(point * vec3f(1.0, 0.0, 1.0), toward_lamp()) + 0.9 * depth, 0.3);
    return 1.5 * LAMP * clearness(travelled) * exp(-1.1 * travelled);
}

/// The light that comes out of the liquid where a ray meets it.
fn through_liquid(direction: vec3f, point: vec3f, normal: vec3f) -> vec3f {
    var ray = Ray(point, refract(direction, normal, 1.0 / liquid.refraction));
    var light = vec3f(0.0);
    var left = vec3f(1.0);
    for (var bounce = 0; bounce < BOUNCES; bounce++) {
        let exit = way_out(ray);
        let scattered = 1.0 - exp(-4.0 * liquid.cloudiness * exit.t);
        light += left * scattered * clearness(0.25 * exit.t) * glow_at(point_on(ray, 0.35 * exit.t));
        left *= (1.0 - scattered) * clearness(exit.t);

        // Past a certain slant no light gets out, and the level is a mirror from below. In the curve of the glass that
        // would be a thin, harsh stripe, so there the ray bends only as far as lets it out.
        let slant = length(cross(ray.direction, exit.normal));
        let bending = select(mix(liquid.refraction, 1.0, sqrt(slant)), liquid.refraction, exit.is_level);
        let onward = Ray(point_on(ray, exit.t), refract(ray.direction, exit.normal, bending));
        let escapes = 1.0 - fresnel(-dot(onward.direction, exit.normal));
        light += left * escapes * 2.5 * surroundings(onward);
        left *= 1.0 - escapes;
        ray = Ray(onward.origin, reflect(ray.direction, exit.normal));
        if escapes > 0.9 {
            break;
        }
    }
    return light + 0.5 * left * glow_at(ray.origin);
}
