//! The meshes that need no file.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec2};
use image::RgbImage;

use super::paint::Paint;
use super::soup::{Corner, Soup};
use crate::texture::Wrap;

pub fn named(name: &str) -> Option<Soup> {
    Some(match name {
        "knot" => sheet(400, 40, knot),
        "sphere" => lathe(64, |v| DVec2::new((PI * v).sin(), -(PI * v).cos())),
        "torus" => lathe(48, |v| DVec2::new(0.68, 0.0) + 0.32 * DVec2::from_angle(TAU * v)),
        "bottle" => bottle(),
        "vase" => vase(),
        "cube" => cube(),
        _ => return None,
    })
}

/// A grid of quads over the unit square, bent by `surface`. Welding closes its seams.
fn sheet(columns: u32, rows: u32, surface: impl Fn(f64, f64) -> DVec3) -> Soup {
    let grid = |columns, rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let place =
        |(column, row)| DVec2::new(f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
    let places: Vec<_> = grid(columns + 1, rows + 1).map(place).collect();
    // The square's second axis runs up, and a texture's down.
    let uv = |place: DVec2| Vec2::new(place.x as f32, 1.0 - place.y as f32);
    let corner = |point: u32| Corner { paint: Paint::bare(uv(places[point as usize])), ..point.into() };
    let quad = |(column, row)| {
        let first = row * (columns + 1) + column;
        halves([first, first + 1, first + columns + 2, first + columns + 1].map(corner))
    };
    Soup {
        points: places.iter().map(|place| surface(place.x, place.y)).collect(),
        triangles: grid(columns, rows).flat_map(quad).collect(),
        ..Soup::default()
    }
}

fn halves([a, b, c, d]: [Corner; 4]) -> [[Corner; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// Turns an outline of radii and heights about the y axis.
fn lathe(rows: u32, outline: impl Fn(f64) -> DVec2) -> Soup {
    sheet(128, rows, |u, v| {
        let (outline, around) = (outline(v), DVec2::from_angle(TAU * u));
        DVec3::new(outline.x * around.y, outline.y, outline.x * around.x)
    })
}

/// A thick trefoil that stands on two of its lobes.
fn knot(along: f64, around: f64) -> DVec3 {
    const THICKNESS: f64 = 0.76;
    let spine = |t: f64| {
        let flat =
            2.3 * DVec2::from_angle(-2.0 * t) - DVec2::from_angle(t) - 0.15 * DVec2::from_angle(-5.0 * t);
        DVec3::new(flat.y, flat.x, (3.0 * t).sin())
    };
    let t = TAU * along;
    let tangent = (spine(t + 1e-4) - spine(t - 1e-4)).normalize();
    let side = tangent.cross(DVec3::Z).normalize();
    let turn = DVec2::from_angle(TAU * around);
    spine(t) + THICKNESS * (turn.x * side + turn.y * side.cross(tangent))
}

/// A lathe whose outline is rounded from a few corners.
fn turned(corners: &[[f64; 2]]) -> Soup {
    let mut outline: Vec<_> = corners.iter().copied().map(DVec2::from).collect();
    // Cutting every corner again and again rounds it.
    for _ in 0..3 {
        let cuts = outline.windows(2).flat_map(|side| [0.25, 0.75].map(|share| side[0].lerp(side[1], share)));
        outline = outline.first().copied().into_iter().chain(cuts).chain(outline.last().copied()).collect();
    }
    let rows = outline.len() as u32 - 1;
    lathe(rows, |v| outline[(v * f64::from(rows)).round() as usize])
}

/// A round-shouldered flask with a lip.
#[rustfmt::skip]
fn bottle() -> Soup {
    turned(&[
        [0.0, -1.0], [0.3, -1.0], [0.56, -1.0], [0.58, -0.8], [0.62, -0.3], [0.64, 0.1], [0.5, 0.38],
        [0.19, 0.47], [0.18, 0.7], [0.18, 0.76], [0.245, 0.875], [0.245, 1.0], [0.12, 1.0], [0.0, 1.0],
    ])
}

/// A lidded jar of painted porcelain: the one built-in mesh with a texture.
fn vase() -> Soup {
    #[rustfmt::skip]
    let mut soup = turned(&[
        [0.0, -1.0], [0.3, -1.0], [0.47, -1.0], [0.38, -0.85], [0.5, -0.55], [0.72, -0.1], [0.74, 0.25], [0.55, 0.5],
        [0.3, 0.56], [0.3, 0.66], [0.42, 0.7], [0.3, 0.82], [0.03, 0.85], [0.12, 0.96], [0.06, 1.0], [0.0, 1.0],
    ]);
    let glaze = RgbImage::from_fn(1024, 512, |x, y| {
        let color = porcelain(TAU * (f64::from(x) + 0.5) / 1024.0, 1.0 - (f64::from(y) + 0.5) / 256.0);
        color.to_array().map(|part| part as u8).into()
    });
    let coat = soup.textures.coat("glaze", [Wrap::Repeat, Wrap::Clamp], || Ok(glaze.into()));
    for corner in soup.triangles.as_flattened_mut() {
        let down = 0.5 - 0.5 * soup.points[corner.point as usize].y as f32;
        corner.paint = Paint::new(corner.paint.uv.with_y(down), DVec3::ONE, coat);
    }
    soup
}

/// Cobalt on white, with gold rings: flowers on a vine round the belly, and petals above and below.
fn porcelain(bearing: f64, height: f64) -> DVec3 {
    let [white, cobalt, gold] =
        [[240.0, 238.0, 228.0], [24.0, 62.0, 150.0], [222.0, 168.0, 70.0]].map(DVec3::from);
    // Five repeats, in each of which `across` runs from -0.44 to 0.44.
    let across = 0.88 * ((bearing * 5.0 / TAU).fract() - 0.5);
    let flower = |middle: DVec2, size: f64| {
        let from_middle = DVec2::new(across.abs(), height) - middle;
        let petals = size * (0.62 + 0.38 * (4.0 * from_middle.to_angle()).cos().abs());
        let inside = petals - from_middle.length();
        inside.min((inside - 0.2 * size).abs() - 0.02 * size).min(from_middle.length() - 0.2 * size)
    };
    let vine = 0.012 - (height + 0.1 - 0.22 * (5.0 * bearing).cos()).abs() / 1.6;
    let scallops = |count: f64| (count * bearing).sin().abs();
    let shapes = [
        flower(DVec2::new(0.0, 0.04), 0.24),
        flower(DVec2::new(0.44, -0.17), 0.16),
        vine,
        -0.68 + 0.2 * scallops(7.5) - height,
        (height - 0.46 + 0.1 * scallops(10.0)).min(0.68 - height),
    ];
    let rings = [0.025 - (height + 0.86).abs(), 0.025 - (height - 0.69).abs(), height - 0.85];
    let covered =
        |depths: &[f64]| (0.5 + 200.0 * depths.iter().copied().fold(-1.0, f64::max)).clamp(0.0, 1.0);
    white.lerp(cobalt, covered(&shapes)).lerp(gold, covered(&rings))
}

fn cube() -> Soup {
    let point = |index: u32| DVec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles = faces.into_iter().flat_map(|face| halves(face.map(Corner::from))).collect();
    Soup { points: (0..8).map(point).collect(), triangles, ..Soup::default() }
}
