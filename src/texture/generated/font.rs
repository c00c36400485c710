//! A font in 16 by 16 cells, by Latin-1 code from the top left, with the channels that Shadertoy's has.
//!
//! Red is coverage. Alpha is 0.5 plus the distance to the outline in cells, so below 0.5 inside. Green and blue
//! are the way in which that distance grows, to the right and down.

use ab_glyph::{Font, FontRef, OutlineCurve, Point, PxScale, ScaleFont};
use glam::{Vec2, Vec4, vec2};
use rayon::prelude::*;

use crate::texture::{Dimension, Image};

const CELLS: u32 = 16;
/// In texels, as are the font's height and its baseline.
const CELL: usize = 64;
const HEIGHT: f32 = 54.0;
const BASELINE: f32 = 47.0;

/// For the codes from 0 and from 128, at which Latin-1 has no letters.
const SYMBOLS: &str = "◀▶◄►■□▲▼●○◆◇◐◑◢◣←↑→↓↔↕↖↗↘↙⇐⇒•…‹›";
const GREEK: &str = "αβγδεθλμξπρστφψωΓΔΘΛΠΣΦΨΩ∞ƒ∘∫∂∇√";

pub fn atlas() -> Image {
    let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is built in");
    let letters = SYMBOLS.chars().chain(' '..='\u{7f}').chain(GREEK.chars()).chain('\u{a0}'..='ÿ');
    let cells: Vec<_> =
        letters.collect::<Vec<_>>().into_par_iter().map(|letter| cell(&font, letter)).collect();
    let side = CELL as u32;
    Image::paint([CELLS * side, CELLS * side, 1], Dimension::Flat, |at| {
        cells[(at.y / side * CELLS + at.x / side) as usize][(at.y % side * side + at.x % side) as usize]
    })
}

fn cell(font: &FontRef, letter: char) -> Vec<Vec4> {
    let (scaled, id) = (font.as_scaled(PxScale::from(HEIGHT)), font.glyph_id(letter));
    let origin = vec2((CELL as f32 - scaled.h_advance(id)) / 2.0, BASELINE);
    let glyph = font.outline_glyph(id.with_scale_and_position(HEIGHT, (origin.x, origin.y)));
    // The first glyph is the box that stands for missing ones.
    let Some((glyph, outline)) = glyph.zip(font.outline(id)).filter(|_| id.0 != 0) else {
        return vec![Vec4::new(0.0, 0.5, 0.5, 1.0); CELL * CELL];
    };
    let mut coverage = vec![0.0; CELL * CELL];
    let corner = glyph.px_bounds().min;
    glyph.draw(|x, y, covered| {
        if let Some(index) = index(corner.x as i32 + x as i32, corner.y as i32 + y as i32) {
            coverage[index] = covered;
        }
    });
    let scale = vec2(scaled.h_scale_factor(), -scaled.v_scale_factor());
    let place = |point: &Point| origin + scale * vec2(point.x, point.y);
    let nearest = nearest_points(outline.curves.iter().flat_map(|curve| match curve {
        OutlineCurve::Line(a, b) => along([a, a, b, b].map(place)),
        OutlineCurve::Quad(a, b, c) => {
            let [a, b, c] = [a, b, c].map(place);
            along([a, b.lerp(a, 1.0 / 3.0), b.lerp(c, 1.0 / 3.0), c])
        }
        OutlineCurve::Cubic(a, b, c, d) => along([a, b, c, d].map(place)),
    }));
    let texel = |index: usize| {
        let (offset, sign) = (centre(index) - nearest[index], if coverage[index] > 0.5 { -1.0 } else { 1.0 });
        let slope = 0.5 + 0.5 * sign * offset.normalize_or_zero();
        Vec4::new(coverage[index], slope.x, slope.y, 0.5 + sign * offset.length() / CELL as f32)
    };
    (0..CELL * CELL).map(texel).collect()
}

/// Points on a cubic Bézier curve, several to a texel.
fn along([a, b, c, d]: [Vec2; 4]) -> impl Iterator<Item = Vec2> {
    let count = (6.0 * (a.distance(b) + b.distance(c) + c.distance(d))).ceil() as u32;
    (0..count).map(move |step| {
        let (t, s) = (step as f32 / count as f32, 1.0 - step as f32 / count as f32);
        s * s * s * a + 3.0 * s * t * (s * b + t * c) + t * t * t * d
    })
}

/// For each texel, the nearest of the points. Those beside a point take it, and hand it on in two sweeps.
fn nearest_points(points: impl Iterator<Item = Vec2>) -> Vec<Vec2> {
    let mut nearest = vec![(f32::MAX, Vec2::MAX); CELL * CELL];
    let offer = |nearest: &mut [(f32, Vec2)], x, y, point: Vec2| {
        let (across, down) = (x as f32 + 0.5 - point.x, y as f32 + 0.5 - point.y);
        let squared = across * across + down * down;
        if let Some(index) = index(x, y).filter(|&index| squared < nearest[index].0) {
            nearest[index] = (squared, point);
        }
    };
    for point in points {
        for (x, y) in [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)] {
            offer(&mut nearest, (point.x + x) as i32, (point.y + y) as i32, point);
        }
    }
    let sweep = (0..CELL * CELL).map(|from| (from, 1));
    for (from, onward) in sweep.clone().chain(sweep.rev().map(|(from, _)| (from, -1))) {
        let (x, y, point) = ((from % CELL) as i32, (from / CELL) as i32, nearest[from].1);
        for (across, down) in [(1, 0), (-1, 1), (0, 1), (1, 1)] {
            offer(&mut nearest, x + onward * across, y + onward * down, point);
        }
    }
    nearest.into_iter().map(|(_, point)| point).collect()
}

fn index(x: i32, y: i32) -> Option<usize> {
    ((x as usize) < CELL && (y as usize) < CELL).then(|| y as usize * CELL + x as usize)
}

fn centre(index: usize) -> Vec2 {
    vec2((index % CELL) as f32, (index / CELL) as f32) + 0.5
}
