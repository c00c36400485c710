// The lamp's light on the floor. One ray sets out for each texel of a map of the floor, and is counted where it really
// lands. Shadows are where few do, and caustics where the liquid gathers many.

#include "path.wgsl"
#include "cut/views.wgsl"

@group(0) @binding(0) var<storage, read_write> photons: array<array<atomic<u32>, 3>>;
@group(0) @binding(1) var floor_light: texture_storage_2d<rgba16float, write>;

struct Map {
    light_side: i32,
}
@group(0) @binding(2) var<uniform> map: Map;

const LIGHT_UNITS = 1024.0;

fn is_on_map(texel: vec2i) -> bool {
    return all(texel >= vec2i(0)) && all(texel < vec2i(map.light_side));
}

fn texel_width() -> f32 {
    return 2.0 * lattice.basin_radius / f32(map.light_side);
}

/// Shares a ray's light among the four nearest texels.
fn land(path: Path) {
    let place = (path.ray.origin.xz + lattice.basin_radius) / texel_width() - 0.5;
    for (var corner = 0u; corner < 4; corner++) {
        let texel = vec2i(floor(place)) + cube_corner(corner).xy;
        let nearness = 1.0 - abs(vec2f(texel) - place);
        let light = vec3u(path.strength * nearness.x * nearness.y * LIGHT_UNITS + 0.5);
        if is_on_map(texel) {
            let index = texel.x + texel.y * map.light_side;
            atomicAdd(&photons[index][0], light.r);
            atomicAdd(&photons[index][1], light.g);
            atomicAdd(&photons[index][2], light.b);
        }
    }
}

@compute @workgroup_size(8, 8)
fn cast_photons(@builtin(global_invocation_id) id: vec3u) {
    let aim = (vec2f(id.xy) + 0.5) * texel_width() - lattice.basin_radius;
    let start = vec3f(aim.x, lattice.floor_level, aim.y) + toward_lamp() * 5.0 / toward_lamp().y;
    var path = Path(Ray(start, -toward_lamp()), AIR, vec3f(1.0));
    var boundary: Boundary;
    for (var met = 0; met < MOST_BOUNDARIES; met++) {
        boundary = next_boundary(path);
        path = arrived(path, boundary);
        if ends_path(boundary) {
            break;
        }
        path = crossed(path, boundary);
    }
    if boundary.beyond == FLOOR {
        land(path);
    }
}

fn light_at(texel: vec2i) -> vec3f {
    let on_map = clamp(texel, vec2i(0), vec2i(map.light_side - 1));
    let index = on_map.x + on_map.y * map.light_side;
    return vec3f(vec3u(atomicLoad(&photons[index][0]), atomicLoad(&photons[index][1]), atomicLoad(&photons[index][2])));
}

/// The lamp has some width, which blurs all that it casts.
@compute @workgroup_size(8, 8)
fn gather_photons(@builtin(global_invocation_id) id: vec3u) {
    let blur = clamp(0.3 * views.light.softness / texel_width(), 0.7, 4.0);
    let reach = i32(2.0 * blur);
    var sum = vec4f(0.0);
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let weight = exp(-0.5 * f32(x * x + y * y) / (blur * blur));
            sum += weight * vec4f(light_at(vec2i(id.xy) + vec2i(x, y)), LIGHT_UNITS);
        }
    }
    textureStore(floor_light, id.xy, sum / sum.w);
}
