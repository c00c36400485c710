//! Normals for shading: the file's own, or else smooth across gentle edges and hard across sharp ones.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::soup::{Corner, positions};

/// The cosine of 35 degrees. Faces that meet at more keep a hard edge, as a chamfer should.
const CREASE: f32 = 0.819;
/// Where more faces meet, each keeps its own normal: comparing them all would take too long.
const MAX_FAN: usize = 1024;

/// A triangle as one of its corners sees it.
#[derive(Clone, Copy)]
struct Wedge {
    point: u32,
    normal: Vec3,
    weight: f32,
}

/// A normal for each corner of each triangle, as `corner_normal` in `lib/mesh.wgsl` reads it.
pub fn packed(points: &[Vec3], triangles: &[[Corner; 3]]) -> Vec<[u32; 3]> {
    let mut wedges: Vec<Wedge> = triangles.iter().flat_map(|triangle| wedges_of(points, triangle)).collect();
    wedges.par_sort_by_key(|wedge| wedge.point);
    let mut fans = vec![&wedges[..0]; points.len()];
    for fan in wedges.chunk_by(|a, b| a.point == b.point).filter(|fan| fan.len() <= MAX_FAN) {
        fans[fan[0].point as usize] = fan;
    }
    let shade = |triangle: &[Corner; 3]| {
        let [a, b, c] = positions(points, triangle);
        let flat = (b - a).cross(c - a).normalize_or(Vec3::Y);
        triangle.map(|corner| {
            // A file's normal may point inward, where its faces did or still do.
            let given = (corner.normal * corner.normal.dot(flat).signum()).try_normalize();
            pack(given.unwrap_or_else(|| {
                let gentle =
                    fans[corner.point as usize].iter().filter(|wedge| wedge.normal.dot(flat) > CREASE);
                gentle.map(|wedge| wedge.normal * wedge.weight).sum::<Vec3>().normalize_or(flat)
            }))
        })
    };
    triangles.par_iter().map(shade).collect()
}

/// Weighing by area keeps a large flat face flat beside a fillet; by angle, however the face was split.
fn wedges_of(points: &[Vec3], triangle: &[Corner; 3]) -> [Wedge; 3] {
    let at = positions(points, triangle);
    let (normal, area) = (at[1] - at[0]).cross(at[2] - at[0]).normalize_and_length();
    [0, 1, 2].map(|index| {
        let spread = (at[(index + 1) % 3] - at[index]).dot(at[(index + 2) % 3] - at[index]);
        Wedge { point: triangle[index].point, normal, weight: area * area.atan2(spread) }
    })
}

/// The sphere as an octahedron, whose lower half folds out to the corners of a square.
fn pack(normal: Vec3) -> u32 {
    let on_octahedron = normal / normal.abs().element_sum();
    let folded = (Vec2::ONE - on_octahedron.yx().abs()).copysign(normal.xy());
    let square = if normal.z < 0.0 { folded } else { on_octahedron.xy() };
    let [x, y] = (square * f32::from(i16::MAX)).round().to_array().map(|part| u32::from(part as i16 as u16));
    x | y << 16
}
