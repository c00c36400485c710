//! Thresholds for dithering: however many of the lowest are taken, they are evenly spread.

use glam::Vec3;
use rayon::prelude::*;

use super::field::random;
use crate::texture::{Dimension, Image};

/// Shaders divide by Shadertoy's size, so the tile is repeated up to that.
const BLUE_SIDE: u32 = 1024;
const TILE: usize = 64;
/// How far, in texels, a point keeps others away.
const REACH: usize = 7;

/// The ordered matrix of 8 by 8.
pub fn bayer() -> Image {
    Image::paint([8, 8, 1], Dimension::Flat, |at| {
        let pair = |bit: u32| 2 * ((at.x ^ at.y) >> bit & 1) + (at.y >> bit & 1);
        Vec3::splat((16 * pair(0) + 4 * pair(1) + pair(2)) as f32 / 64.0).extend(1.0)
    })
}

/// Four unrelated channels.
pub fn blue_noise() -> Image {
    let channels: Vec<_> = (0..4).into_par_iter().map(ranks).collect();
    Image::paint([BLUE_SIDE, BLUE_SIDE, 1], Dimension::Flat, |at| {
        let index = at.y as usize % TILE * TILE + at.x as usize % TILE;
        [0, 1, 2, 3].map(|channel| channels[channel][index]).into()
    })
}

/// The order, from 0 to 1, in which a tile fills if each point goes where it is least crowded.
fn ranks(seed: u32) -> Vec<f32> {
    let count = TILE * TILE;
    // The faint unevenness breaks ties, which would otherwise make a lattice.
    let mut crowding: Vec<f32> = (0..count).map(|index| 0.01 * random(index as u32, 0, seed)).collect();
    let mut free: Vec<usize> = (0..count).collect();
    let mut ranks = vec![0.0; count];
    let falloff: Vec<f32> =
        (0..=2 * REACH).map(|at| (-(at.abs_diff(REACH).pow(2) as f32) / 6.0).exp()).collect();
    while let Some(emptiest) = (0..free.len()).min_by_key(|&place| crowding[free[place]].to_bits()) {
        let point = free.swap_remove(emptiest);
        ranks[point] = 1.0 - free.len() as f32 / count as f32;
        for (row, down) in falloff.iter().enumerate() {
            for (column, across) in falloff.iter().enumerate() {
                let [x, y] = [point % TILE + column, point / TILE + row].map(|at| (at + TILE - REACH) % TILE);
                crowding[y * TILE + x] += across * down;
            }
        }
    }
    ranks
}
