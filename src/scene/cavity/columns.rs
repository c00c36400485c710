//! A closed mesh as a bundle of upright lines, each with the stretches of it that are inside.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// Columns along each side of the mesh's space, which runs from -1 to 1.
const SIDE: i32 = 128;
const PITCH: f32 = 2.0 / SIDE as f32;
/// Where a column stands in its square. Off the middle, it misses the edges of a tidy mesh.
const WITHIN: Vec2 = Vec2::new(0.4937, 0.5113);
const SAMPLES: u16 = 8192;
/// Steps of these lengths, which wrap, spread any number of points evenly through a cube.
const EVEN_STEPS: Vec3 = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5);

pub struct Columns(Vec<Vec<Range<f32>>>);

impl Columns {
    pub fn of(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let mut crossings = vec![Vec::new(); (SIDE * SIDE) as usize];
        for triangle in triangles {
            let [a, b, c] = triangle.map(Vec3::xz);
            for (column, at) in columns_in(a.min(b).min(c), a.max(b).max(c)) {
                let areas = [[b, c], [c, a], [a, b]].map(|[p, q]| (p - at).perp_dot(q - at));
                let total: f32 = areas.iter().sum();
                if let Some(index) = column.filter(|_| areas.iter().all(|area| area * total > 0.0)) {
                    let height = Vec3::from(areas).dot(triangle.map(|corner| corner.y).into()) / total;
                    crossings[index].push((height, total.signum() as i32));
                }
            }
        }
        Self(crossings.into_iter().map(stretches_inside).collect())
    }

    /// The volume that is deeper than `wall`, in the lowest `share` of the mesh's box. It is right to a few percent.
    pub fn cavity_volume(&self, half_size: Vec3, wall: f32, share: f32) -> f32 {
        let size =
            (2.0 * half_size * Vec3::new(1.0, share, 1.0) - wall * Vec3::new(2.0, 1.0, 2.0)).max(Vec3::ZERO);
        let points =
            (0..SAMPLES).map(|n| wall - half_size + size * (0.5 + f32::from(n) * EVEN_STEPS).fract());
        let deep = points.filter(|&point| self.holds_ball(point, wall)).count();
        size.element_product() * deep as f32 / f32::from(SAMPLES)
    }

    fn holds_ball(&self, centre: Vec3, radius: f32) -> bool {
        // A thin ball would slip between the columns.
        let radius = radius.max(0.75 * PITCH);
        columns_in(centre.xz() - radius, centre.xz() + radius).all(|(column, at)| {
            let half_chord = (radius * radius - at.distance_squared(centre.xz())).sqrt();
            let holds = |inside: &Range<f32>| {
                inside.start < centre.y - half_chord && centre.y + half_chord < inside.end
            };
            half_chord.is_nan() || column.is_some_and(|index| self.0[index].iter().any(holds))
        })
    }
}

/// The index and the place of each column in a rectangle. Those outside the mesh's space have no index.
fn columns_in(low: Vec2, high: Vec2) -> impl Iterator<Item = (Option<usize>, Vec2)> {
    let [first, last] = [((low + 1.0) / PITCH - WITHIN).ceil(), ((high + 1.0) / PITCH - WITHIN).floor()]
        .map(|end| end.as_ivec2());
    (first.y..=last.y).flat_map(move |row| (first.x..=last.x).map(move |x| (x, row))).map(|(x, row)| {
        let index = ((0..SIDE).contains(&x) && (0..SIDE).contains(&row)).then(|| (x + row * SIDE) as usize);
        (index, (IVec2::new(x, row).as_vec2() + WITHIN) * PITCH - 1.0)
    })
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

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;
    use crate::project::Builtin;
    use crate::scene::{MeshRequest, load_mesh};

    #[test]
    fn cavities_have_their_known_volumes() {
        let cases = [
            ("cube", 0.1, 0.8, 1.8 * 1.8 * 1.5),
            ("cube", 0.01, 1.0, 1.98f32.powi(3)),
            ("sphere", 0.2, 0.5, 2.0 / 3.0 * PI * 0.8f32.powi(3)),
            ("torus", 0.1, 1.0, 2.0 * PI * PI * 0.68 * 0.22 * 0.22),
            ("torus", 0.33, 1.0, 0.0),
        ];
        for (name, wall, share, expected) in cases {
            let model =
                load_mesh(&MeshRequest { name: name.into(), ..Default::default() }, &Builtin).unwrap();
            let volume = Columns::of(model.triangles()).cavity_volume(model.half_size, wall, share);
            assert!((volume - expected).abs() <= 0.04 * expected, "{name} holds {volume}, not {expected}");
        }
    }
}
