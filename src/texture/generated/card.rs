//! A test card: colours, greys, edges and fine detail, and an arrow to tell which way is up.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};

use super::field::ramp;
use crate::texture::Image;

/// In squares of the grid, which are the unit of all lengths here.
const SIZE: Vec2 = vec2(16.0, 9.0);
const TEXELS: f32 = 60.0;
const RADIUS: f32 = 4.0;

const BARS: [[f32; 3]; 6] =
    [[1.0, 1.0, 0.0], [0.0, 1.0, 1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];

pub fn test_card() -> Image {
    Image::opaque((SIZE * TEXELS).as_uvec2().to_array(), |uv| {
        let place = (uv - 0.5) * SIZE;
        let from_rim = place.length() - RADIUS;
        let color = if from_rim < 0.0 { disc(place) } else { backdrop(place, uv) };
        color.lerp(Vec3::ONE, within(from_rim.abs() - 0.04))
    })
}

/// How much of a texel lies inside a shape, from its distance to the shape's edge.
fn within(distance: f32) -> f32 {
    ramp(1.0, -1.0, distance * TEXELS)
}

fn backdrop(place: Vec2, uv: Vec2) -> Vec3 {
    let wash = vec3(0.12 + 0.55 * uv.x, 0.5 - 0.35 * uv.y, 0.65 - 0.4 * uv.x);
    let from_line = (place - place.round()).abs().min_element();
    // A star of spokes on each side shows where detail is lost.
    let spokes = vec2(place.x.abs() - 6.0, place.y);
    let sharpness = spokes.length() * TEXELS / 24.0;
    let star = Vec3::splat(0.5 + (sharpness * (12.0 * spokes.to_angle()).sin()).clamp(-0.45, 0.45));
    wash.lerp(Vec3::splat(0.85), within(from_line - 0.017)).lerp(star, within(spokes.length() - 1.0))
}

fn disc(place: Vec2) -> Vec3 {
    let across = 0.5 + place.x / (2.0 * RADIUS);
    match place.y {
        ..-2.0 => {
            let arrow = (0.8 * place.x.abs() - 0.6 * (place.y + 3.6)).max(place.y + 2.4);
            Vec3::splat(0.1).lerp(vec3(1.0, 0.6, 0.15), within(arrow))
        }
        ..0.0 => 0.85 * Vec3::from(BARS[(across * BARS.len() as f32) as usize % BARS.len()]),
        ..1.0 => Vec3::splat((across * 8.0).floor() / 7.0),
        ..2.0 => Vec3::splat(0.5 + 0.5 * (TAU * 4.0 * 16f32.powf(across)).sin()),
        ..3.0 => 0.5 + 0.5 * (TAU * (across - vec3(0.0, 1.0, 2.0) / 3.0)).map(f32::cos),
        _ => Vec3::splat(across),
    }
}
