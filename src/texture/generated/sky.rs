//! An afternoon among hills, with enough in every direction for a reflection to show.

use std::f32::consts::TAU;

use glam::{Vec3, Vec3Swizzles, vec2, vec3};

use super::field::{clouds, ramp};
use crate::texture::layers::{cube_direction, panorama_direction};
use crate::texture::{Dimension, Image};

const SIDE: u32 = 256;
const HAZE: Vec3 = vec3(0.86, 0.85, 0.82);

/// A cube map, or else a panorama.
pub fn sky(dimension: Dimension) -> Image {
    match dimension {
        Dimension::Cube => {
            Image::paint([SIDE, SIDE, 6], dimension, |at| look(cube_direction(at, SIDE)).extend(1.0))
        }
        _ => Image::opaque([4 * SIDE, 2 * SIDE], |uv| look(panorama_direction(uv))),
    }
}

fn look(direction: Vec3) -> Vec3 {
    let mut color = air(direction);
    let bearing = direction.x.atan2(direction.z) / TAU;
    // From the farthest range to the nearest.
    for (peaks, height, tint) in [(9, 0.3, vec3(0.52, 0.6, 0.7)), (6, 0.16, vec3(0.33, 0.42, 0.42))] {
        let ridge = height * (clouds(vec2(bearing, 0.0), [peaks, 1], 5, peaks) - 0.25);
        let misty = tint.lerp(HAZE, 0.45 * ramp(0.1, -0.02, direction.y));
        color = color.lerp(misty, ramp(0.004, -0.004, direction.y - ridge));
    }
    color.lerp(ground(direction), ramp(-0.01, -0.02, direction.y))
}

fn air(direction: Vec3) -> Vec3 {
    let up = direction.y.max(0.0);
    let from_sun = direction.angle_between(vec3(0.5, 0.45, -0.75));
    let blue = vec3(0.2, 0.42, 0.8).lerp(HAZE, (1.0 - up).powi(4));
    let thickness = clouds(0.12 * direction.xz() / (up + 0.15), [10, 10], 6, 20);
    let cloud = Vec3::splat(0.98).lerp(vec3(0.68, 0.71, 0.78), ramp(0.56, 0.75, thickness));
    let glow = 0.5 * (-5.0 * from_sun).exp() + ramp(0.06, 0.03, from_sun);
    blue.lerp(cloud, ramp(0.5, 0.62, thickness) * ramp(0.0, 0.2, up)) + glow * vec3(1.0, 0.9, 0.7)
}

fn ground(direction: Vec3) -> Vec3 {
    let down = (-direction.y).max(0.0);
    let dryness = clouds(0.1 * direction.xz() / (down + 0.1), [14, 14], 6, 21);
    let field = vec3(0.17, 0.25, 0.11).lerp(vec3(0.48, 0.41, 0.26), ramp(0.35, 0.68, dryness));
    field.lerp(vec3(0.55, 0.6, 0.58), (1.0 - down).powi(12))
}
