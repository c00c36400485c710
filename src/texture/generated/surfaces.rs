//! Materials that tile. Each gives the colour at a place in the unit square.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};

use super::field::{bumps, cell, clouds, ramp, random};

/// A speckle of about a texel, to multiply by.
fn grit(uv: Vec2, strength: f32) -> f32 {
    1.0 + strength * (bumps(uv, [256, 256], 99) - 0.5)
}

/// `uv`, pushed about so that straight borders wander.
fn warp(uv: Vec2, cells: u32, reach: f32) -> Vec2 {
    uv + reach * (vec2(clouds(uv, [cells; 2], 3, 7), clouds(uv, [cells; 2], 3, 8)) - 0.5)
}

pub fn checker(uv: Vec2) -> Vec3 {
    Vec3::splat(((8.0 * uv).as_uvec2().element_sum() % 2) as f32)
}

/// Grey and smooth, to serve as a height field.
pub fn haze(uv: Vec2) -> Vec3 {
    Vec3::splat(0.5 + 1.5 * (clouds(uv, [4, 4], 5, 22) - 0.5))
}

pub fn stone(uv: Vec2) -> Vec3 {
    let (slab, mottle) = (cell(warp(uv, 6, 0.14), 4, 1), clouds(uv, [5, 5], 6, 1));
    let color = vec3(0.33, 0.31, 0.29).lerp(vec3(0.72, 0.67, 0.58), ramp(0.25, 0.75, mottle));
    let crack = ramp(0.035, 0.0, slab.margin) * ramp(0.35, 0.6, bumps(uv, [7, 7], 2));
    color * (0.92 + 0.16 * slab.random_value) * (1.0 - 0.6 * crack) * grit(uv, 0.3)
}

pub fn wood(uv: Vec2) -> Vec3 {
    let rings = (14.0 * uv.y + 5.0 * clouds(uv, [2, 4], 3, 3)).fract();
    let late_growth = ramp(0.1, 0.85, rings) * ramp(1.0, 0.85, rings);
    let fibres = clouds(uv, [6, 96], 3, 4);
    let color = vec3(0.72, 0.49, 0.27).lerp(vec3(0.42, 0.23, 0.11), 0.8 * late_growth);
    color * (0.65 + 0.45 * fibres + 0.25 * bumps(uv, [2, 5], 5))
}

pub fn rust(uv: Vec2) -> Vec3 {
    let (decay, flakes) = (clouds(uv, [4, 4], 7, 5), clouds(uv, [20, 20], 4, 6));
    let steel = vec3(0.4, 0.44, 0.46) * (0.8 + 0.4 * clouds(uv, [48, 3], 3, 9));
    let stained = steel.lerp(vec3(0.6, 0.42, 0.25), ramp(0.36, 0.5, decay));
    let crust = vec3(0.24, 0.11, 0.07).lerp(vec3(0.68, 0.33, 0.12), ramp(0.3, 0.75, flakes));
    stained.lerp(crust * grit(uv, 0.5), ramp(0.46, 0.51, decay))
}

/// Grey, and brighter where higher, so that it serves as a height map too.
pub fn pebbles(uv: Vec2) -> Vec3 {
    let pebble = cell(warp(uv, 8, 0.04), 11, 10);
    let inside = ramp(0.0, 0.45, pebble.margin) * ramp(1.0, 0.0, pebble.offset.length());
    Vec3::splat(0.06 + inside.sqrt() * (0.5 + 0.35 * pebble.random_value)) * grit(uv, 0.14)
}

pub fn lichen(uv: Vec2) -> Vec3 {
    let rock = vec3(0.2, 0.19, 0.17).lerp(vec3(0.48, 0.45, 0.39), ramp(0.3, 0.7, clouds(uv, [8, 8], 5, 11)));
    let (patch, lobe) = (cell(warp(uv, 16, 0.09), 6, 12), cell(uv, 72, 15));
    let outward = patch.offset.length() / (0.25 + 0.4 * patch.random_value);
    let tint = vec3(0.42, 0.52, 0.3).lerp(vec3(0.76, 0.66, 0.26), ramp(0.3, 0.7, clouds(uv, [3, 3], 2, 13)));
    let growth = tint * (0.7 + 0.3 * outward) * (0.7 + 0.4 * ramp(0.0, 0.4, lobe.margin));
    rock.lerp(growth, ramp(1.05, 0.9, outward)) * grit(uv, 0.25)
}

pub fn tiles(uv: Vec2) -> Vec3 {
    const ACROSS: f32 = 6.0;
    let (tile, within) = ((uv * ACROSS).as_uvec2(), (uv * ACROSS).fract());
    let from_edge = within.min(1.0 - within).min_element() + 0.03 * (clouds(uv, [24, 24], 2, 16) - 0.5);
    let clay = vec3(0.66, 0.38, 0.25).lerp(vec3(0.8, 0.66, 0.48), random(tile.x, tile.y, 17));
    let worn = clay * (0.65 + 0.55 * clouds(uv, [10, 10], 5, 18)) * (0.8 + 0.2 * ramp(0.02, 0.1, from_edge));
    vec3(0.25, 0.23, 0.2).lerp(worn, ramp(0.018, 0.032, from_edge)) * grit(uv, 0.16)
}

pub fn stars(uv: Vec2) -> Vec3 {
    let haze = vec3(0.09, 0.07, 0.18) * ramp(0.35, 0.85, clouds(uv, [3, 3], 5, 19));
    // Many faint stars and a few bright ones, each with its radius in the unit square.
    let shine = [(64, 0.0016), (20, 0.0026), (6, 0.005)].map(|(count, radius)| {
        let star = cell(uv, count, count);
        let tint = vec3(1.0, 0.82, 0.65)
            .lerp(vec3(0.7, 0.82, 1.0), 0.5 + 0.5 * (40.0 * TAU * star.random_value).sin());
        tint * 1.4
            * star.random_value.powi(3)
            * (-(star.offset.length() / count as f32 / radius).powi(2)).exp()
    });
    haze + shine.iter().sum::<Vec3>()
}
