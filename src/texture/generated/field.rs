//! Random fields that repeat across the unit square, so that what is painted with them tiles.

use glam::{Vec2, vec2};

/// From 0 to 1, and unrelated to its neighbours.
pub fn random(x: u32, y: u32, seed: u32) -> f32 {
    (stir(x ^ stir(y ^ stir(seed ^ 0x51ed_270b))) >> 8) as f32 / (1 << 24) as f32
}

fn stir(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

/// 0 at `from`, 1 at `to`, and smooth between. It may fall as well as rise.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

/// Smooth noise from 0 to 1, with `cells` bumps along each axis.
pub fn bumps(uv: Vec2, [columns, rows]: [u32; 2], seed: u32) -> f32 {
    let (x, y) = (uv.x.rem_euclid(1.0) * columns as f32, uv.y.rem_euclid(1.0) * rows as f32);
    let (across, down) = (ramp(0.0, 1.0, x.fract()), ramp(0.0, 1.0, y.fract()));
    let corner = |right, below| random((x as u32 + right) % columns, (y as u32 + below) % rows, seed);
    let row = |below| corner(0, below) * (1.0 - across) + corner(1, below) * across;
    row(0) * (1.0 - down) + row(1) * down
}

/// Bumps upon bumps, mostly from 0.25 to 0.75.
pub fn clouds(uv: Vec2, cells: [u32; 2], octaves: u32, seed: u32) -> f32 {
    let (mut sum, mut weights, mut weight) = (0.0, 0.0, 1.0);
    for octave in 0..octaves {
        // The shift keeps the octaves' grids from lining up.
        let shifted = uv + 0.137 * octave as f32;
        sum += weight * bumps(shifted, [cells[0] << octave, cells[1] << octave], 16 * seed + octave);
        weights += weight;
        weight *= 0.6;
    }
    sum / weights
}

/// The nearest of some scattered points. Lengths are in the points' spacing.
pub struct VoronoiCell {
    /// From the point.
    pub offset: Vec2,
    /// How much farther the next nearest is: 0 on the border between two.
    pub margin: f32,
    /// From 0 to 1, and the same all over the cell.
    pub random_value: f32,
}

pub fn cell(uv: Vec2, count: u32, seed: u32) -> VoronoiCell {
    let place = uv * count as f32;
    let (mut nearest, mut distances) =
        (VoronoiCell { offset: Vec2::ZERO, margin: 0.0, random_value: 0.0 }, [f32::MAX; 2]);
    for neighbour in 0..9 {
        let corner = place.floor() + vec2((neighbour % 3 - 1) as f32, (neighbour / 3 - 1) as f32);
        let [x, y] = [corner.x, corner.y].map(|along| along.rem_euclid(count as f32) as u32);
        let offset = place - corner - 0.15 - 0.7 * vec2(random(x, y, seed), random(x, y, seed + 1));
        let distance = offset.length();
        if distance < distances[0] {
            nearest = VoronoiCell { offset, margin: 0.0, random_value: random(x, y, seed + 2) };
        }
        distances = [distance.min(distances[0]), distance.max(distances[0]).min(distances[1])];
    }
    VoronoiCell { margin: distances[1] - distances[0], ..nearest }
}
