//! Triangles as a file gives them: in its units, with or without normals, joined or not.

use glam::{DVec2, DVec3, Vec3};

use super::paint::{Paint, Textures};

/// As many as fit the smallest storage buffer that a GPU may have, 128 MiB.
pub const MAX_TRIANGLES: usize = 2_750_000;
/// Splitting a concave face takes time that grows with the square of its corners, or faster.
const MAX_CONCAVE_CORNERS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub point: u32,
    /// Zero where the file gives none.
    pub normal: Vec3,
    pub paint: Paint,
}

impl From<u32> for Corner {
    fn from(point: u32) -> Self {
        Self { point, normal: Vec3::ZERO, paint: Paint::default() }
    }
}

#[derive(Debug, Default)]
pub struct Soup {
    /// In 64 bits, as a survey or a building may lie far from its origin.
    pub points: Vec<DVec3>,
    /// Anticlockwise, seen from outside.
    pub triangles: Vec<[Corner; 3]>,
    pub textures: Textures,
}

/// Refuses a mesh by a count that is known before its triangles are read.
pub fn check_size(triangles: usize) -> Result<(), String> {
    if triangles > MAX_TRIANGLES {
        return Err(format!(
            "the mesh has more than the limit of {MAX_TRIANGLES} triangles; decimate it first"
        ));
    }
    Ok(())
}

pub fn positions(points: &[Vec3], triangle: &[Corner; 3]) -> [Vec3; 3] {
    triangle.map(|corner| points[corner.point as usize])
}

/// The triangles of a strip, all facing the way of the first.
pub fn strip<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners
        .array_windows()
        .enumerate()
        .map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] })
}

impl Soup {
    pub fn add_point(&mut self, point: DVec3) -> Result<u32, String> {
        check_size(self.points.len() / 3)?;
        if !point.is_finite() {
            return Err(format!("the vertex {point} is not made of finite numbers"));
        }
        self.points.push(point);
        Ok(self.points.len() as u32 - 1)
    }

    /// Adds a polygon as triangles. A quad splits along its first and third corners, and a point or a line adds nothing.
    pub fn add_face(&mut self, corners: &[Corner]) -> Result<(), String> {
        check_size(self.triangles.len() + corners.len().saturating_sub(2))?;
        if corners.iter().any(|corner| corner.point as usize >= self.points.len()) {
            return Err(format!("a face uses a vertex past the last of {}", self.points.len()));
        }
        let mut rest = corners;
        let clipped;
        if corners.len() > 4 {
            clipped = self.clip_ears(corners)?;
            rest = &clipped;
        }
        self.triangles.extend((2..rest.len()).map(|last| [rest[0], rest[last - 1], rest[last]]));
        Ok(())
    }

    /// Takes triangles off a polygon until it is convex, and returns what is left.
    fn clip_ears(&mut self, corners: &[Corner]) -> Result<Vec<Corner>, String> {
        let mut outline = self.flatten(corners);
        let mut corners = corners.to_vec();
        let mut dents = dents_of(&outline);
        if !dents.is_empty() && corners.len() > MAX_CONCAVE_CORNERS {
            return Err(format!("a concave face has over {MAX_CONCAVE_CORNERS} corners; export triangles"));
        }
        let mut tip = 0;
        while !dents.is_empty() && corners.len() > 3 {
            let count = corners.len();
            let is_ear = |&tip: &usize| {
                let [a, b, c] = around(tip, count).map(|index| outline[index]);
                let covers = |&dent: &DVec2| {
                    ![a, b, c].contains(&dent)
                        && [[a, b], [b, c], [c, a]].iter().all(|&[p, q]| turn(p, q, dent) >= 0.0)
                };
                turn(a, b, c) > 0.0 && !dents.iter().any(covers)
            };
            // Only a face that crosses itself has no ear.
            let Some(ear) = (tip..count).chain(0..tip).find(is_ear) else { break };
            self.triangles.push(around(ear, count).map(|index| corners[index]));
            corners.remove(ear);
            outline.remove(ear);
            dents = dents_of(&outline);
            tip = ear;
        }
        Ok(corners)
    }

    /// A polygon in its own plane, where it runs anticlockwise.
    fn flatten(&self, corners: &[Corner]) -> Vec<DVec2> {
        let first = self.points[corners[0].point as usize];
        let spokes: Vec<DVec3> =
            corners.iter().map(|corner| self.points[corner.point as usize] - first).collect();
        let normal =
            spokes.windows(2).map(|pair| pair[0].cross(pair[1])).sum::<DVec3>().normalize_or(DVec3::Z);
        let across = normal.any_orthonormal_vector();
        spokes.iter().map(|spoke| DVec2::new(spoke.dot(across), spoke.dot(normal.cross(across)))).collect()
    }
}

fn around(index: usize, count: usize) -> [usize; 3] {
    [(index + count - 1) % count, index, (index + 1) % count]
}

/// Positive where the path through three points turns left.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - b)
}

fn dents_of(outline: &[DVec2]) -> Vec<DVec2> {
    let bends = (0..outline.len()).map(|index| around(index, outline.len()).map(|index| outline[index]));
    bends.filter(|&[a, b, c]| turn(a, b, c) < 0.0).map(|[_, dent, _]| dent).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_star_splits_into_triangles_that_all_face_its_way(radii in prop::collection::vec(0.1f64..1.0, 5..40)) {
            let step = std::f64::consts::TAU / radii.len() as f64;
            let spokes = radii.iter().enumerate().map(|(index, radius)| DVec2::from_angle(index as f64 * step) * radius);
            let mut soup = Soup { points: spokes.map(|spoke| spoke.extend(3.0)).collect(), ..Soup::default() };
            soup.add_face(&(0..radii.len() as u32).map(Corner::from).collect::<Vec<_>>()).unwrap();

            prop_assert_eq!(soup.triangles.len(), radii.len() - 2);
            for triangle in &soup.triangles {
                let [a, b, c] = triangle.map(|corner| soup.points[corner.point as usize].truncate());
                prop_assert!(turn(a, b, c) >= -1e-12);
            }
        }
    }
}
