// A pierced lantern in the mist. It teaches raymarching: the scene is one function that says how far away
// the nearest surface is, and each pixel's ray steps forward by that much until it arrives.

#include "lib/alpha.wgsl"
#include "lib/color.wgsl"
#include "lib/sdf.wgsl"

struct Params {
    time: f32,
    resolution: vec2f,
    wants_alpha: u32,
    /// How fine the lacework is. @range(4, 20) @default(13)
    lace: f32,
    /// How much of the shell is cut away. @range(0, 1) @default(0.42)
    openness: f32,
    /// Turns of the lantern in an hour. A whole number meets itself when the clock wraps.
    /// @range(0, 400) @default(60)
    spin: i32,
    /// How much of the light the air catches. @range(0, 2) @default(0.8)
    mist: f32,
    /// The flame. @color @default(1, 0.62, 0.27)
    flame: vec3f,
    /// The night around it. @color @default(0.1, 0.26, 0.42)
    night: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;

// The lantern is a shell of radius 1, with the flame at the origin.
const FLOOR = -1.25;
const FAR = 40.0;

/// The distance along the shell from a point to the nearest hole's edge, positive inside the hole.
fn hole(point: vec3f) -> f32 {
    let angle = radians(360.0) * fract(f32(u.spin) * u.time / 3600.0);
    let wave = u.lace * rotate3(normalize(point), normalize(vec3f(0.25, 1.0, 0.1)), angle);
    let gyroid = dot(sin(wave), cos(wave.yzx));
    return (abs(gyroid) - 1.3 * (1.0 - u.openness)) / (1.6 * u.lace);
}

fn lantern(point: vec3f) -> f32 {
    let shell = abs(sdf_sphere(point, 1.0)) - 0.018;
    return smooth_intersection(shell, hole(point), 0.025);
}

fn scene(point: vec3f) -> f32 {
    return min(lantern(point), point.y - FLOOR);
}

/// How far the ray gets before it meets the lantern, or `limit`.
fn march(origin: vec3f, direction: vec3f, limit: f32) -> f32 {
    var travelled = 0.0;
    for (var i = 0; i < 80 && travelled < limit; i++) {
        let clearance = lantern(origin + travelled * direction);
        if clearance < 0.001 {
            return travelled;
        }
        travelled += clearance;
    }
    return limit;
}

/// The distance grows fastest straight out from a surface.
fn normal_at(point: vec3f) -> vec3f {
    let nudge = vec2f(0.002, 0.0);
    let nearby = vec3f(scene(point + nudge.xyy), scene(point + nudge.yxy), scene(point + nudge.yyx));
    return normalize(nearby - scene(point));
}

/// The flame's light at a point. It has come in a straight line from the centre, so it needs no shadow ray.
fn flame_light(point: vec3f) -> vec3f {
    let radius = length(point);
    let blur = 0.004 + 0.004 * radius;
    let passes = select(smoothstep(-blur, blur, hole(point)), 1.0, radius < 0.995);
    let through_mist = exp(-0.45 * radius);
    return 22.0 * linear_from_srgb(u.flame) * passes * through_mist / (0.02 + radius * radius);
}

fn sky(direction: vec3f) -> vec3f {
    return linear_from_srgb(u.night) * (0.25 + 3.0 * pow(max(direction.y, 0.0), 2.0));
}

/// Where `coverage` is 0, only the flame's own light shows.
fn shade(point: vec3f, direction: vec3f, coverage: f32) -> vec3f {
    let normal = normal_at(point);
    let direct = flame_light(point) * max(dot(normal, -normalize(point)), 0.0);
    let open_sky = saturate(0.4 + 0.6 * scene(point + normal));
    let grazing = pow(1.0 - saturate(dot(normal, -direction)), 3.0);
    let gloss = (0.3 + 2.0 * grazing) * sky(reflect(direction, normal));
    let from_floor = 0.25 * linear_from_srgb(u.flame) * max(-normal.y, 0.0);
    return 0.2 * direct + coverage * (0.2 * from_floor + open_sky * (0.2 * sky(normal) + gloss));
}

/// The light that the mist sends along the ray, summed at even angles as seen from the flame.
fn beams(origin: vec3f, direction: vec3f, reach: f32, jitter: f32) -> vec3f {
    const SAMPLES = 12;
    let closest = -dot(origin, direction);
    let miss = max(length(origin + closest * direction), 0.01);
    let angles = atan((vec2f(0.0, reach) - closest) / miss);
    var sum = vec3f(0.0);
    for (var i = 0; i < SAMPLES; i++) {
        let past = miss * tan(mix(angles.x, angles.y, (f32(i) + jitter) / SAMPLES));
        sum += flame_light(origin + (closest + past) * direction) * (miss * miss + past * past);
    }
    return 0.014 * u.mist * sum * (angles.y - angles.x) / (miss * SAMPLES);
}

/// With how much of the background it covers.
fn light_through(pixel: vec2f, jitter: f32) -> vec4f {
    let screen = vec2f(1.0, -1.0) * (2.0 * pixel - u.resolution) / u.resolution.y;
    let tilt = -0.3;
    let eye = rotate3(vec3f(0.0, -0.27, 4.5), vec3f(1.0, 0.0, 0.0), tilt);
    let direction = rotate3(normalize(vec3f(screen, -2.6)), vec3f(1.0, 0.0, 0.0), tilt);

    let to_floor = min((FLOOR - eye.y) / min(direction.y, -1e-6), FAR);
    let reach = march(eye, direction, to_floor);
    let coverage = f32(reach < to_floor || u.wants_alpha == 0);
    let surface = shade(eye + reach * direction, direction, coverage);
    let misted = mix(surface, coverage * sky(direction), smoothstep(4.0, 0.5 * FAR, reach));
    return vec4f(tone_map(misted + beams(eye, direction, reach, jitter)), coverage);
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    // Several rays through each pixel smooth the edges.
    const RAYS = 3;
    let luck = random(hash2(vec2i(pixel.xy)));
    var sum = vec4f(0.0);
    for (var ray = 0; ray < RAYS; ray++) {
        let offset = rotate2(vec2f(0.3, 0.15), radians(360.0) * f32(ray) / RAYS);
        sum += light_through(pixel.xy + offset, (f32(ray) + luck) / RAYS);
    }
    let coverage = sum.a / RAYS;
    // A glow over nothing must end inside the picture, or the picture's edge would show.
    let glow = 1.0 - smoothstep(0.4, 1.0, length(2.0 * pixel.xy / u.resolution - 1.0));
    let color = straight_alpha(vec4f(srgb_from_linear(sum.rgb / RAYS) * mix(glow, 1.0, coverage), coverage));
    return vec4f(dither(color.rgb, pixel.xy), color.a);
}
