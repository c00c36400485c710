//! The meshes that need no file.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::soup::{Corner, Soup};

pub fn named(name: &str) -> Option<Soup> {
    Some(match name {
        "knot" => sheet(400, 40, knot),
        "sphere" => lathe(64, |v| DVec2::new((PI * v).sin(), -(PI * v).cos())),
        "torus" => lathe(48, |v| DVec2::new(0.68, 0.0) + 0.32 * DVec2::from_angle(TAU * v)),
        "bottle" => bottle(),
        "cube" => cube(),
        _ => return None,
    })
}

/// A grid of quads over the unit square, bent by `surface`. Welding closes its seams.
fn sheet(columns: u32, rows: u32, surface: impl Fn(f64, f64) -> DVec3) -> Soup {
    let grid = |columns, rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let at =
        |(column, row)| surface(f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
    let quad = |(column, row)| {
        let first = row * (columns + 1) + column;
        halves([first, first + 1, first + columns + 2, first + columns + 1])
    };
    Soup {
        points: grid(columns + 1, rows + 1).map(at).collect(),
        triangles: grid(columns, rows).flat_map(quad).collect(),
    }
}

fn halves([a, b, c, d]: [u32; 4]) -> [[Corner; 3]; 2] {
    [[a, b, c], [a, c, d]].map(|triangle| triangle.map(Corner::from))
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

/// A round-shouldered flask with a lip.
fn bottle() -> Soup {
    #[rustfmt::skip]
    let mut outline = [
        [0.0, -1.0], [0.3, -1.0], [0.56, -1.0], [0.58, -0.8], [0.62, -0.3], [0.64, 0.1], [0.5, 0.38],
        [0.19, 0.47], [0.18, 0.7], [0.18, 0.76], [0.245, 0.875], [0.245, 1.0], [0.12, 1.0], [0.0, 1.0],
    ]
    .map(DVec2::from)
    .to_vec();
    // Cutting every corner again and again rounds the outline.
    for _ in 0..3 {
        let cuts = outline.windows(2).flat_map(|side| [0.25, 0.75].map(|share| side[0].lerp(side[1], share)));
        outline = outline.first().copied().into_iter().chain(cuts).chain(outline.last().copied()).collect();
    }
    let rows = outline.len() as u32 - 1;
    lathe(rows, |v| outline[(v * f64::from(rows)).round() as usize])
}

fn cube() -> Soup {
    let point = |index: u32| DVec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Soup { points: (0..8).map(point).collect(), triangles: faces.into_iter().flat_map(halves).collect() }
}
