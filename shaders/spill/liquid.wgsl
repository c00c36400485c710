// The liquid's surface, as the picture sees it: where the blurred fill crosses WET.

#include "bricks.wgsl"
#include "vessel.wgsl"

struct Surface {
    /// Waves too fine for the solver, which are only drawn. They grow with the liquid's speed. @range(0, 3) @default(1)
    ripples: f32,
    time: f32,
}
@group(2) @binding(5) var<uniform> surface: Surface;
@group(2) @binding(6) var bricks: texture_3d<f32>;
@group(2) @binding(7) var brick_sampler: sampler;

// Under a half, so that the blur does not melt thin jets away.
const WET = 0.2;
const MOST_STRIDES = 192;

/// In cells from the centre of the first, which is how texels are counted.
fn place_of(position: vec3f) -> vec3f {
    return point_from_position(position) - 0.5;
}

/// The fill; and the foam and the speed, each times the fill.
fn liquid_at(position: vec3f) -> vec3f {
    let place = place_of(position);
    let tile = tile_of(vec3i(floor(place)));
    let texel = vec3f(brick_corner(slot_of(tile))) + place - vec3f(TILE * tile) + 0.5;
    return textureSampleLevel(bricks, brick_sampler, texel / vec3f(textureDimensions(bricks)), 0.0).xyz;
}

/// On a coarse grid the fill spreads through a wall that is thinner than a cell, and must not show outside it.
fn fill_at(position: vec3f) -> f32 {
    let fill = liquid_at(position).x;
    if field.wall_padding > 0.0 && fill > 0.5 * WET {
        let local = local_from_world(pose.now, position);
        return select(fill, 0.0, vessel_contact(local, field.wall_padding).distance < -0.3 * field.wall);
    }
    return fill;
}

/// The slope of a few trains of waves, each shorter than the last and bent by it, so that no pattern shows.
fn ripple_slope(position: vec3f) -> vec3f {
    var slope = vec3f(0.0);
    var wave = vec3f(9.0, 2.0, 5.0);
    for (var train = 0; train < 7; train++) {
        let phase = dot(wave, position + 0.025 * slope) + 1.6 * sqrt(length(wave)) * surface.time;
        slope += normalize(wave) * cos(phase);
        wave = 1.27 * vec3f(-0.74 * wave.x + 0.67 * wave.z, -wave.y, -0.67 * wave.x - 0.74 * wave.z);
    }
    return slope;
}

/// Points out of the liquid.
fn liquid_normal(position: vec3f) -> vec3f {
    var falling = vec3f(0.0, 1e-6, 0.0);
    for (var side = 0u; side < 6; side++) {
        let aside = vec3f(side_step(side));
        falling -= aside * liquid_at(position + 0.8 * lattice.cell_size * aside).x;
    }
    let speed = liquid_at(position).z / WET;
    let steepness = surface.ripples * mix(0.008, 0.06, saturate(speed));
    return normalize(normalize(falling) + steepness * ripple_slope(position));
}

/// Where a ray enters and leaves a box. It enters after it leaves if it misses.
fn box_span(ray: Ray, low: vec3f, high: vec3f) -> vec2f {
    let t_per_unit = 1.0 / select(ray.direction, vec3f(1e-12), abs(ray.direction) < vec3f(1e-12));
    let to_low = (low - ray.origin) * t_per_unit;
    let to_high = (high - ray.origin) * t_per_unit;
    return vec2f(-least(-min(to_low, to_high)), least(max(to_low, to_high)));
}

/// How many cells a ray can go without missing the surface: through a whole block or tile if that sleeps.
fn safe_stride(position: vec3f, direction: vec3f, fill: f32) -> f32 {
    let place = place_of(position);
    let tile = tile_of(vec3i(floor(place)));
    let block = block_of(tile);
    if (block.awake & tile_bit(tile)) != 0 {
        return mix(0.6, 2.0, saturate(max(1.0 - 20.0 * fill, 2.0 * fill - 1.0)));
    }
    let size = vec3f(TILE * select(vec3i(1), BLOCK, block.awake == 0));
    let low = floor(place / size) * size;
    return box_span(Ray(place, direction), low, low + size).y + 0.02;
}

/// Closes in on the surface, which a ray is known to cross between two distances.
fn pin_surface(ray: Ray, span: vec2f, fills: vec2f) -> f32 {
    var ends = span;
    var errors = fills - WET;
    var t = span.y;
    for (var round = 0; round < 4; round++) {
        t = mix(ends.x, ends.y, clamp(errors.x / (errors.x - errors.y + 1e-9), 0.02, 0.98));
        let error = fill_at(point_on(ray, t)) - WET;
        let is_past = error * errors.y > 0.0;
        ends = select(vec2f(t, ends.y), vec2f(ends.x, t), is_past);
        errors = select(vec2f(error, errors.y), vec2f(errors.x, error), is_past);
    }
    return t;
}

/// How far a ray goes before it enters or leaves the liquid, or FAR if that is past `limit`.
fn distance_to_surface(ray: Ray, is_inside: bool, limit: f32) -> f32 {
    let span = box_span(ray, lattice.lattice_corner, position_from_point(vec3f(lattice.blocks * BLOCK * TILE)));
    let end = min(span.y, limit);
    // The last two places looked at, and their fills. The first is where the ray starts, on its own side.
    var ts = vec2f(max(span.x, 0.0)) + vec2f(0.0, 0.2 * lattice.cell_size);
    var fills = vec2f(WET + select(-0.02, 0.02, is_inside));
    var is_across = false;
    for (var strides = 0; strides < MOST_STRIDES && ts.x < end && !is_across; strides++) {
        ts.y = min(ts.y, end);
        let position = point_on(ray, ts.y);
        fills.y = fill_at(position);
        is_across = (fills.y > WET) != is_inside;
        if !is_across {
            ts = ts.y + vec2f(0.0, safe_stride(position, ray.direction, fills.y) * lattice.cell_size);
            fills.x = fills.y;
        }
    }
    if !is_across {
        return FAR;
    }
    return pin_surface(ray, ts, fills);
}
