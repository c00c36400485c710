// A raymarcher of ordinary size for the reload benchmark: a ring of pillars around a twisted arch.
// The benchmark supplies `clock()`, and the three numbers that colour the middle of the picture.

const FAR = 24.0;
const SIDE = 512.0;

struct Surface {
    distance: f32,
    material: f32,
}

fn closer(a: Surface, b: Surface) -> Surface {
    if b.distance < a.distance {
        return b;
    }
    return a;
}

fn turned(p: vec2f, angle: f32) -> vec2f {
    return mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * p;
}

fn melt(a: f32, b: f32, reach: f32) -> f32 {
    let overlap = max(reach - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / (4.0 * reach);
}

fn slab(p: vec2f, half_size: vec2f) -> f32 {
    let outside = abs(p) - half_size;
    return length(max(outside, vec2f(0.0))) + min(max(outside.x, outside.y), 0.0);
}

fn pillars(p: vec3f) -> f32 {
    let sector = 0.7853982;
    let nearest = turned(p.xz, -round(atan2(p.z, p.x) / sector) * sector) - vec2f(2.4, 0.0);
    let shaft = slab(vec2f(length(nearest), p.y), vec2f(0.14, 1.1)) - 0.02;
    let lamp = distance(vec3f(nearest, p.y), vec3f(0.0, 0.0, 1.3)) - 0.2;
    return melt(shaft, lamp, 0.15);
}

fn arch(p: vec3f) -> f32 {
    let section = vec2f(length(p.xy - vec2f(0.0, 0.4)) - 1.1, p.z);
    return 0.7 * slab(turned(section, 1.5 * atan2(p.y - 0.4, p.x) + clock()), vec2f(0.2, 0.08)) - 0.03;
}

fn world(p: vec3f) -> Surface {
    let pebble = distance(p, vec3f(0.0, 0.25, 0.3)) - 0.35;
    let ground = Surface(melt(p.y, pebble, 0.3), 0.0);
    return closer(ground, closer(Surface(pillars(p), 1.0), Surface(arch(p), 2.0)));
}

fn trace(origin: vec3f, direction: vec3f) -> Surface {
    var travelled = 0.05;
    for (var i = 0; i < 80; i++) {
        let found = world(origin + travelled * direction);
        if found.distance < 0.001 * travelled || travelled > FAR {
            return Surface(travelled, found.material);
        }
        travelled += found.distance;
    }
    return Surface(FAR, 0.0);
}

fn normal(p: vec3f) -> vec3f {
    let nudge = vec2f(0.002, 0.0);
    let ahead = vec3f(world(p + nudge.xyy).distance, world(p + nudge.yxy).distance, world(p + nudge.yyx).distance);
    return normalize(ahead - world(p).distance);
}

fn sunlit(p: vec3f, sun: vec3f) -> f32 {
    var narrowest = 1.0;
    var travelled = 0.04;
    for (var i = 0; i < 24 && travelled < 5.0; i++) {
        let clearance = world(p + travelled * sun).distance;
        narrowest = min(narrowest, 10.0 * clearance / travelled);
        travelled += clamp(clearance, 0.03, 0.4);
    }
    return saturate(narrowest);
}

fn openness(p: vec3f, outward: vec3f) -> f32 {
    var open = 1.0;
    for (var reach = 0.05; reach < 0.3; reach += 0.05) {
        open -= 0.3 * (1.0 - world(p + reach * outward).distance / reach);
    }
    return saturate(open);
}

fn sky(direction: vec3f) -> vec3f {
    return mix(vec3f(0.9, 0.8, 0.7), vec3f(0.25, 0.45, 0.85), sqrt(saturate(direction.y)));
}

fn shade(origin: vec3f, direction: vec3f) -> vec3f {
    let hit = trace(origin, direction);
    let p = origin + hit.distance * direction;
    let outward = normal(p);
    let sun = normalize(vec3f(-0.5, 0.7, 0.5));
    let paint = 0.45 + 0.3 * sin(1.9 * hit.material + vec3f(0.9, 0.3, -0.4));
    let direct = saturate(dot(outward, sun)) * sunlit(p, sun);
    let glint = pow(saturate(dot(reflect(direction, outward), sun)), 24.0) * direct;
    let lit = paint * (direct * vec3f(1.1, 1.0, 0.8) + 0.4 * sky(outward) * openness(p, outward)) + glint;
    return mix(lit, sky(direction), smoothstep(6.0, FAR, hit.distance));
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = 2.0 * pixel.xy / SIDE - 1.0;
    let direction = normalize(vec3f(at.x, -at.y - 0.35, -1.7));
    var color = sqrt(shade(vec3f(0.3, 1.9, 5.2), direction));
    if length(at) < 0.1 {
        color = vec3f(@R@, @G@, @B@);
    }
    return vec4f(color, 1.0);
}
