//! A closed mesh as a bundle of upright lines, each with the stretches of it that are inside.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// Columns along each side of the mesh's space, which runs from -1 to 1.
const SIDE: i32 = 128;
const PITCH: f32 = 2.0 / SIDE as f32;
/// Where a column stands in its square. Off the middle, it misses the edges of a tidy mesh.
const WITHIN: Vec2 = Vec2::new(0.4937, 0.5113);

#[derive(Clone, Copy)]
pub enum Side {
    Inside,
    Outside,
}

pub struct Columns(Vec<Vec<Range<f32>>>);

impl Columns {
    pub fn of(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let mut crossings = vec![Vec::new(); (SIDE * SIDE) as usize];
        for triangle in triangles {
            let [a, b, c] = triangle.map(Vec3::xz);
            for (column, at) in columns_in(a.min(b).min(c), a.max(b).max(c)) {
                let areas = [[b, c], [c, a], [a, b]].map(|[p, q]| (p - at).perp_dot(q - at));
                let total: f32 = areas.iter().sum();
                if areas.iter().all(|area| area * total > 0.0) {
                    let height = Vec3::from(areas).dot(triangle.map(|corner| corner.y).into()) / total;
                    crossings[column].push((height, total.signum() as i32));
                }
            }
        }
        Self(crossings.into_iter().map(stretches_inside).collect())
    }

    /// Whether all of a ball is on one side of the surface.
    pub fn has_ball(&self, side: Side, centre: Vec3, radius: f32) -> bool {
        // A thin ball would slip between the columns.
        let radius = radius.max(0.75 * PITCH);
        let (low, high) = (centre.xz() - radius, centre.xz() + radius);
        if matches!(side, Side::Inside) && low.abs().max(high.abs()).max_element() > 1.0 {
            return false;
        }
        columns_in(low, high).all(|(column, at)| {
            let half_chord = (radius * radius - at.distance_squared(centre.xz())).sqrt();
            let (bottom, top) = (centre.y - half_chord, centre.y + half_chord);
            let mut stretches = self.0[column].iter();
            half_chord.is_nan()
                || match side {
                    Side::Inside => stretches.any(|inside| inside.start < bottom && top < inside.end),
                    Side::Outside => stretches.all(|inside| top < inside.start || inside.end < bottom),
                }
        })
    }
}

/// The index and the place of each column in a rectangle.
fn columns_in(low: Vec2, high: Vec2) -> impl Iterator<Item = (usize, Vec2)> {
    let first = ((low + 1.0) / PITCH - WITHIN).ceil().as_ivec2().max(IVec2::ZERO);
    let last = ((high + 1.0) / PITCH - WITHIN).floor().as_ivec2().min(IVec2::splat(SIDE - 1));
    let column = |x, row| ((x + row * SIDE) as usize, (IVec2::new(x, row).as_vec2() + WITHIN) * PITCH - 1.0);
    (first.y..=last.y).flat_map(move |row| (first.x..=last.x).map(move |x| column(x, row)))
}

/// Where the winding number is not zero, from the height and the direction of each crossing.
fn stretches_inside(mut crossings: Vec<(f32, i32)>) -> Vec<Range<f32>> {
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut stretches, mut winding, mut start) = (Vec::new(), 0, 0.0);
    for (height, turn) in crossings {
        if winding == 0 {
            start = height;
        }
        winding += turn;
        if winding == 0 {
            stretches.push(start..height);
        }
    }
    stretches
}
