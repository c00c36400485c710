// The glass is the whole mesh, as a thin shell around the liquid that `cut` has traced into `geometry`.
// Each `vec4f` here is a layer, as in cut/studio.wgsl: light, and the share that comes through from behind.

#include "liquid.wgsl"

struct Glass {
    /// @color @default(0.9, 0.97, 0.95)
    glass_color: vec3f,
    /// How thick the glass looks at its outline. @range(0, 1) @default(0.4)
    glass_thickness: f32,
    /// How much of the top is covered by a lid, in percent of the height. @range(0, 50) @default(7.5)
    lid_percent: f32,
    /// @color @default(0.9, 0.7, 0.38)
    lid_color: vec3f,
    sample: u32,
}
@group(0) @binding(1) var<uniform> u: Glass;
@group(0) @binding(2) var geometry: texture_2d<f32>;
@group(0) @binding(3) var parts: texture_2d<f32>;

fn light_lid(ray: Ray, normal: vec3f) -> vec3f {
    let metal = reflection(reflect(ray.direction, normal), 0.5, vec2f(0.35, 1.0));
    let matt = ambient(normal) + LAMP * lamp_on(normal);
    return linear_from_srgb(u.lid_color) * (0.7 * metal + 0.3 * matt);
}

/// A tall window beside the eye, which draws the long highlight that says "glass".
fn window_light(direction: vec3f) -> vec3f {
    let aside = dot(direction, camera.camera_right);
    let bearing = atan2(-aside, -dot(direction, cross(UP, camera.camera_right)));
    let across = 1.0 - smoothstep(0.13, 0.17, abs(bearing - 1.15));
    let along = smoothstep(-0.75, 0.1, direction.y) * (1.0 - smoothstep(0.7, 0.8, direction.y));
    return across * along * along * vec3f(34.0, 32.0, 29.0);
}

/// What lies behind a glossy face, with the room mirrored over it.
fn glazed(behind: vec4f, ray: Ray, normal: vec3f, strength: f32) -> vec4f {
    let onward = reflect(ray.direction, normal);
    let mirrored = reflection(onward, 0.1, vec2f(0.0, 1.4)) + window_light(onward);
    return mix(behind, vec4f(mirrored, 0.0), strength * fresnel(abs(dot(normal, ray.direction))));
}

/// What a ray sees inside the glass: the liquid, or else what is seen through the `empty` part.
fn inside_glass(pixel: vec2i, ray: Ray, shell: Crossings, empty: vec4f) -> vec4f {
    let hit = textureLoad(geometry, pixel, 0);
    if hit.a == 0.0 {
        return empty;
    }
    let point = point_on(ray, hit.a);
    let light = through_liquid(ray.direction, point, hit.xyz);
    let is_on_glass = textureLoad(parts, pixel, 0).r;

    // The liquid climbs the glass a little, and that lip catches the light.
    let to_glass = abs(shell.t - hit.a) * abs(dot(ray.direction, hit.xyz));
    let to_lip = mix(min(to_glass.x, to_glass.y), -height_over_ripples(fill_level(), point), is_on_glass);
    let lip = (1.0 - smoothstep(0.004, 0.016, to_lip)) * 0.8 * clearness(0.3);
    // Ripples that lean toward the lamp let more of it in.
    let lean = mix(1.5 * exp(2.5 * dot(hit.xyz - fill_level().axes[2], toward_lamp())), 1.0, is_on_glass);
    return glazed(vec4f(lean * light + lip, 0.0), ray, hit.xyz, 0.3 * (1.0 - is_on_glass));
}

fn light_bottle(pixel: vec2i, ray: Ray, shell: Crossings) -> vec4f {
    let point = point_on(ray, shell.t.x);
    let normal = crossing_normal(ray, shell.triangles.x);
    if u.lid_percent > 0.0 && point.y > mesh.mesh_half_size.y * (1.0 - u.lid_percent / 50.0) {
        return vec4f(light_lid(ray, normal), 0.0);
    }
    let facing = abs(dot(normal, ray.direction));
    let grazing = 1.0 - facing;

    // Curved glass bends the view most near its outline.
    let bent = Ray(point, normalize(ray.direction - 0.6 * grazing * grazing * grazing * normal));
    let far_side = crossing_normal(ray, select(shell.triangles.x, shell.triangles.y, shell.count > 1));
    let empty = glazed(backdrop_layer(bent, caustic()), ray, far_side, 0.5);

    // There, too, a ray stays in the wall and never reaches the liquid.
    let in_wall = 1.0 - smoothstep(0.8 * u.glass_thickness, u.glass_thickness + 1e-3, facing);
    let inside = inside_glass(pixel, ray, shell, empty);
    let tint = pow(max(linear_from_srgb(u.glass_color), vec3f(1e-4)), vec3f(1.0 + 2.0 * in_wall));
    let behind = vec4f(tint, luminance(tint)) * mix(inside, 0.6 * empty + 0.15 * inside, in_wall);
    return glazed(behind, ray, normal, 1.0);
}

@compute @workgroup_size(8, 8)
fn glass(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(geometry);
    let pixel = vec2i(min(id.xy, size - 1));
    let ray = eye_ray(pixel, size, u.sample);
    let shell = mesh_crossings(ray, 0.0);
    var layer = backdrop_layer(ray, caustic());
    if shell.count > 0 {
        let bottle = light_bottle(pixel, ray, shell);
        layer = vec4f(tone_map(1.15 * bottle.rgb), bottle.w);
    }
    store_layer(pixel, layer);
}
