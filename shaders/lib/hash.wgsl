// Repeatable random numbers. They are made from integers, so every GPU gives the same ones.
//
//     let jitter = random2(hash2(vec2i(pixel.xy)));

/// Scrambles a number: neighbours give unrelated results, and no two give the same.
fn hash(value: u32) -> u32 {
    // A product carries bits upward only, so each round folds the high half back down.
    var bits = value + 0x3c6ef372u;
    bits = (bits ^ (bits >> 16u)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0xbb67ae85u;
    bits = (bits ^ (bits >> 14u)) * 0xa54ff53bu;
    return bits ^ (bits >> 16u);
}

/// A seed for a cell of a 2D grid.
fn hash2(cell: vec2i) -> u32 {
    return hash(u32(cell.x) + hash(u32(cell.y)));
}

/// A seed for a cell of a 3D grid.
fn hash3(cell: vec3i) -> u32 {
    return hash(u32(cell.x) + hash2(cell.yz));
}

/// A number from 0 up to, but never, 1.
fn random(seed: u32) -> f32 {
    // An f32 holds 24 bits exactly.
    return f32(hash(seed) >> 8u) / 16777216.0;
}

/// A point in the unit square.
fn random2(seed: u32) -> vec2f {
    return vec2f(random(seed), random(hash(seed)));
}

/// A point in the unit cube.
fn random3(seed: u32) -> vec3f {
    return vec3f(random(seed), random2(hash(seed)));
}

/// A point on the unit sphere, with no direction favoured.
fn random_direction(seed: u32) -> vec3f {
    let pick = random2(seed);
    let height = 2.0 * pick.x - 1.0;
    let angle = radians(360.0) * pick.y;
    return vec3f(sqrt(1.0 - height * height) * vec2f(cos(angle), sin(angle)), height);
}
