// Follows each pixel's ray through the glass and the liquid, and adds up the light that joins it on the way: the room
// mirrored in each boundary, foam, and the glow of cloudy liquid. What the vessel's paint will colour is kept apart,
// for paint.wgsl.

#include "room.wgsl"
#include "lib/noise.wgsl"

struct Shading {
    /// How white foam is. @range(0, 1) @default(0.7)
    foam: f32,
    sample: u32,
    wants_alpha: u32,
}
@group(0) @binding(0) var<uniform> u: Shading;
// The normal and the distance, where the vessel is the first thing seen. A click drills there.
@group(0) @binding(1) var geometry: texture_storage_2d<rgba32float, write>;
@group(0) @binding(2) var plain_light: texture_storage_2d<rgba32float, write>;
@group(0) @binding(3) var painted_light: texture_storage_2d<rgba32float, write>;
@group(0) @binding(4) var paint_spots: texture_storage_2d<rgba32float, write>;

fn matt(normal: vec3f, lamp_share: f32) -> vec3f {
    let bounce = 0.5 * linear_from_srgb(room.floor_color);
    return LAMP * saturate(dot(normal, toward_lamp())) * lamp_share + mix(bounce, 1.5 * SKYLIGHT, 0.5 + 0.5 * normal.y);
}

/// Light that cloudy liquid scatters toward the eye. It is brightest on the lamp's side.
fn glow(path: Path, boundary: Boundary) -> vec3f {
    let depth = min(boundary.t, 4.0);
    let middle = point_on(path.ray, 0.35 * depth) - pose.now.shift;
    let from_lamp = clamp(0.3 * depth * (1.0 - dot(middle, toward_lamp())), 0.0, 1.0) + 0.45;
    return (1.0 - unscattered(path, boundary)) * LAMP * clearness(from_lamp + 0.2 * depth);
}

fn foam_on(path: Path, boundary: Boundary) -> f32 {
    if path.medium + boundary.beyond != AIR + WATER {
        return 0.0;
    }
    // Thin foam is not pale but patchy.
    let froth = liquid_at(path.ray.origin).y / WET;
    let bubbles = noise3(vec3f(38.0, 8.0, 38.0) * path.ray.origin + 6.0 * surface.time * UP);
    return u.foam * smoothstep(0.35, 1.3, froth * (1.0 + 1.2 * bubbles));
}

/// The columns are the light that its gloss mirrors, and the light that it would scatter if it were white.
fn opaque_shell(path: Path, normal: vec3f, mirrored: vec3f) -> mat2x3f {
    let position = path.ray.origin;
    let is_lit = distance_to_wall(Ray(position + 0.01 * normal, toward_lamp()), false, FAR) == FAR;
    // A surface that has other wall close in front of it sees less of the room.
    let in_front = local_from_world(pose.now, position + 0.1 * normal);
    let openness = saturate(0.35 + 6.5 * vessel_contact(in_front, 0.0).distance);
    let bent = refract(path.ray.direction, normal, 1.0 / GLASS_REFRACTION);
    let gloss = mirrored_share(1.0 / GLASS_REFRACTION, -dot(path.ray.direction, normal), -dot(bent, normal));
    return mat2x3f(gloss * mirrored, (1.0 - gloss) * matt(normal, f32(is_lit))) * openness;
}

/// A film too thin to have a surface still darkens the floor. A puddle is too shallow for true caustics, so its ripples
/// lighten the floor where they are level.
fn wet_floor(position: vec3f) -> vec3f {
    let film = liquid_at(position + vec3f(0.0, 0.5 * lattice.cell_size, 0.0)).x;
    let slope = ripple_slope(0.7 * position).xz;
    let gathered = min(surface.ripples, 1.0) * smoothstep(WET, 2.0 * WET, film) * (exp(-dot(slope, slope)) - 0.3);
    return clearness(0.45 * film) * (1.0 - 0.25 * smoothstep(0.0, WET, film)) * (1.0 + 0.45 * gathered);
}

/// The room as a boundary mirrors it. Deep in a path, much else would be in the way of the lights.
fn mirrored_room(path: Path, boundary: Boundary, met: i32, travelled: f32, spread: f32) -> vec3f {
    let mirror = Ray(path.ray.origin, reflect(path.ray.direction, boundary.normal));
    return min(room_along(mirror, travelled, 3.0 * spread), vec3f(select(2.0, 200.0, met < 3)));
}

/// The room at the end of a path. Where alpha is wanted, what lies behind the picture takes its place, and `w` is the
/// share of that which comes through. Alpha cannot tint or bend, so the room stays for as much as the light is
/// coloured, or has been turned from the way of the eye's ray.
fn room_at_end(path: Path, boundary: Boundary, eye_way: vec3f, travelled: f32, spread: f32) -> vec4f {
    let is_on_floor = boundary.beyond == FLOOR;
    let strength = path.strength * select(vec3f(1.0), wet_floor(path.ray.origin), is_on_floor);
    let light = strength * min(room_along(path.ray, travelled, spread), vec3f(4.0));
    if u.wants_alpha == 0 {
        return vec4f(light, 0.0);
    }
    let shares = strength * select(vec3f(1.0), floor_shade(path.ray.origin), is_on_floor);
    let clear = min(least(shares), 1.0) * smoothstep(0.5, 0.85, dot(path.ray.direction, eye_way));
    return vec4f(light * saturate(1.0 - clear / (shares + 1e-9)), clear);
}

struct Seen {
    light: vec3f,
    // The share of what is behind the picture that comes through.
    clear: f32,
    // Light that has yet to take the paint's colour, at this spot.
    painted: vec3f,
    spot: vec4f,
    first: Boundary,
}

/// A place on the mesh, and how wide the pixel is there.
fn spot_at(position: vec3f, footprint: f32) -> vec4f {
    return vec4f(local_from_world(pose.now, position), footprint);
}

/// `spread` is how wide the ray's pixel is, one unit along it.
fn follow(ray: Ray, spread: f32) -> Seen {
    var path = Path(ray, AIR, vec3f(1.0));
    var seen = Seen();
    var boundary: Boundary;
    var mirrored: vec3f;
    var travelled = 0.0;
    var is_stained = false;
    var before_stain: vec3f;
    for (var met = 0; met < MOST_BOUNDARIES; met++) {
        boundary = next_boundary(path);
        if met == 0 {
            seen.first = boundary;
        }
        seen.light += path.strength * glow(path, boundary);
        if boundary.beyond == SKY {
            break;
        }
        path = arrived(path, boundary);
        travelled += boundary.t;
        mirrored = mirrored_room(path, boundary, met, travelled, spread);
        if ends_path(boundary) {
            break;
        }
        let foam = foam_on(path, boundary);
        seen.light += path.strength * foam * matt(normalize(boundary.normal + 1.1 * UP), 1.0);
        path.strength *= 1.0 - foam;

        // What does not get through is mirrored, and is taken to see only the room.
        let onward = crossed(path, boundary);
        seen.light += (path.strength - onward.strength) * mirrored;
        path = onward;
        // Glass is stained with the mesh's colours, on the side toward the eye.
        if met == 0 && boundary.beyond == SHELL {
            is_stained = true;
            before_stain = seen.light;
            seen.light = vec3f(0.0);
            seen.spot = spot_at(path.ray.origin, travelled * spread);
        }
    }

    if boundary.beyond == SHELL && media.shell == OPAQUE {
        let shell = opaque_shell(path, boundary.normal, mirrored);
        seen.light += path.strength * shell[0];
        seen.painted = path.strength * shell[1];
        seen.spot = spot_at(path.ray.origin, travelled * spread);
    } else {
        let end = room_at_end(path, boundary, ray.direction, travelled, spread);
        seen.light += end.rgb;
        seen.clear = end.w;
    }
    if is_stained {
        return Seen(before_stain, seen.clear, seen.light, seen.spot, seen.first);
    }
    return seen;
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(geometry);
    let pixel = min(id.xy, size - 1);
    let seen = follow(eye_ray(vec2i(pixel), size, u.sample), pixel_width_at(1.0, f32(size.y)));
    textureStore(plain_light, pixel, vec4f(seen.light, seen.first.t));
    textureStore(painted_light, pixel, vec4f(seen.painted, seen.clear));
    textureStore(paint_spots, pixel, seen.spot);
    let hit = vec4f(seen.first.normal, seen.first.t);
    textureStore(geometry, pixel, select(vec4f(0.0), hit, seen.first.beyond == SHELL));
}
