// A ball under a blue sky, with a bug: see hunt.md.

struct Params { resolution: vec2f }
@group(0) @binding(0) var<uniform> u: Params;

fn scene(point: vec3f) -> f32 {
    return min(distance(point, vec3f(0, 1, 0)) - 1, point.y);
}

fn normal_at(point: vec3f) -> vec3f {
    let e = vec2f(0.001, 0);
    let near = vec3f(scene(point + e.xyy), scene(point + e.yxy), scene(point + e.yyx));
    let slope = near - scene(point);
    return normalize(slope);
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let screen = (2 * pixel.xy - u.resolution) / u.resolution.y;
    let eye = vec3f(0, 1.2, 4);
    let ray = normalize(vec3f(screen.x, -screen.y, -2));

    var travelled = 0.0;
    for (var i = 0; i < 60; i++) {
        let clearance = scene(eye + travelled * ray);
        if clearance < 0.001 { break; }
        travelled += clearance;
    }

    let point = eye + travelled * ray;
    let light = 0.6 + 0.4 * dot(normal_at(point), normalize(vec3f(1, 2, 1)));
    let paint = select(vec3f(0.6), vec3f(0.95, 0.45, 0.25), scene(point) < point.y);
    let sky = mix(vec3f(0.85, 0.9, 0.95), vec3f(0.2, 0.45, 0.9), saturate(2 * ray.y));
    return vec4f(mix(paint * light, sky, smoothstep(4, 24, travelled)), 1);
}
