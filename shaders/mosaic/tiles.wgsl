// Lays glass tiles in rings, each in the mean colour of the image under it. A mipmap level as coarse as
// a tile gives that mean in one lookup.

#include "lib/color.wgsl"
#include "lib/hash.wgsl"
#include "lib/sdf.wgsl"

struct Params {
    time: f32,
    resolution: vec2f,
    wants_alpha: u32,
    /// Tiles from top to bottom. @range(10, 150) @default(62)
    tiles: f32,
    /// What the rings run around, from the top left. @range(0, 1) @default(0.6, 0.41)
    centre: vec2f,
    /// How unevenly the tiles are cut, set and coloured. @range(0, 1) @default(0.6)
    handmade: f32,
    /// The mortar between the tiles. @color @default(0.09, 0.08, 0.08)
    mortar: vec3f,
    /// How much of the picture, from the left, shows the image as it is. @range(0, 1) @default(0)
    compare: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var source_sampler: sampler;

const TURN = radians(360.0);

/// The image, scaled to cover the picture, as a mean over a patch that is `width` pixels across.
fn image_at(pixel: vec2f, width: f32) -> vec4f {
    let size = vec2f(textureDimensions(source));
    let texels_per_pixel = min(size.x / u.resolution.x, size.y / u.resolution.y);
    let uv = 0.5 + (pixel - 0.5 * u.resolution) * texels_per_pixel / size;
    return textureSampleLevel(source, source_sampler, uv, log2(width * texels_per_pixel));
}

/// Lengths are in tiles.
struct Tile {
    middle: vec2f,
    /// The direction of its middle from the centre of the rings.
    angle: f32,
    half_size: vec2f,
    seed: u32,
}

fn tile_at(point: vec2f) -> Tile {
    let ring = round(length(point));
    let in_ring = max(round(TURN * ring), 1.0);
    let start = random(u32(ring));
    let place = floor(in_ring * fract(atan2(point.y, point.x) / TURN - start));
    let angle = TURN * (start + (place + 0.5) / in_ring);
    // Tiles are narrower where the ring is tight, to leave room at their inner corners.
    let half_size = vec2f(0.46, 0.46 - 0.2 / (ring + 1.0));
    return Tile(rotate2(vec2f(ring, 0.0), angle), angle, half_size, hash2(vec2i(vec2f(ring, place))));
}

/// How far a point is inside the tile's edge.
fn inset(tile: Tile, point: vec2f) -> f32 {
    let luck = u.handmade * (random3(tile.seed) - 0.5);
    let local = rotate2(point - tile.middle, 0.25 * luck.z - tile.angle);
    return 0.12 - sdf_rectangle(local, tile.half_size - 0.12 - 0.12 * abs(luck.xy));
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if pixel.x < u.compare * u.resolution.x {
        let image = image_at(pixel.xy, 1.0);
        return vec4f(image.rgb, select(1.0, image.a, u.wants_alpha != 0));
    }
    let tile_pixels = u.resolution.y / u.tiles;
    let point = (pixel.xy - u.centre * u.resolution) / tile_pixels;
    let tile = tile_at(point);
    let luck = u.handmade * (random3(hash(tile.seed)) - 0.5);
    let mean = image_at(u.centre * u.resolution + tile.middle * tile_pixels, 0.6 * tile_pixels);
    let glass = linear_from_srgb(mean.rgb) * exp2(1.2 * luck.z + 0.3 * luck.xyx);

    // Each tile leans its own way, and falls off at its edges.
    let inside = inset(tile, point);
    let nudge = vec2f(0.01, 0.0);
    let inward = (vec2f(inset(tile, point + nudge.xy), inset(tile, point + nudge.yx)) - inside) / nudge.x;
    let bevel = 1.0 - smoothstep(0.0, 0.16, inside);
    let normal = normalize(vec3f(0.4 * luck.xy - 0.7 * bevel * inward, 1.0));

    // The lamp goes round in half a minute, and so meets itself when the clock wraps.
    let lamp = rotate2(vec2f(-0.5, -0.4), TURN * fract(u.time / 30.0));
    let to_lamp = normalize(vec3f(lamp - point / u.tiles, 0.9));
    let gleam = pow(max(dot(normal, normalize(to_lamp + vec3f(0.0, 0.0, 1.0))), 0.0), 70.0);
    let lit = glass * (0.6 + 1.6 * max(dot(normal, to_lamp), 0.0)) + gleam * (0.06 + 2.0 * glass);

    let coverage = saturate(inside * tile_pixels + 0.5);
    if u.wants_alpha != 0 {
        return vec4f(srgb_from_linear(tone_map(lit)), coverage * mean.a);
    }
    let light = mix(linear_from_srgb(u.mortar), lit, coverage);
    return vec4f(srgb_from_linear(tone_map(light)), 1.0);
}
