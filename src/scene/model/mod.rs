//! A mesh made fit for shaders: read, centred, scaled, welded, shaded and sorted into a tree.

mod builtin;
mod columns;
mod formats;
mod normals;
mod orientation;
mod paint;
mod soup;
mod tree;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Vec2, Vec3};

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Files;
use columns::Columns;
pub use columns::Side;
pub use formats::ENDINGS as MESH_ENDINGS;
pub use orientation::Orientation;
use paint::{PackedTexture, Paint};
use soup::{Corner, Soup, positions};

/// Points in one cube of this size are one point, as are two that lie `WELD_SLACK` apart across its side.
const WELD_CELL: f32 = 1.0 / 262_144.0;
const WELD_SLACK: f32 = WELD_CELL / 16.0;

/// All that decides a `Model`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshRequest {
    /// A built-in mesh or a file.
    pub name: Arc<str>,
    pub orientation: Orientation,
}

/// `MeshCorner` in `lib/mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedCorner {
    position: Vec3,
    normal: u32,
}

#[derive(Default)]
pub struct Model {
    pub name: String,
    /// A point of the file, once it is stood upright, is at `(point - centre) * scale` in the world.
    pub centre: DVec3,
    pub scale: f64,
    pub half_size: Vec3,
    /// Of a ball around the origin that holds it all.
    pub radius: f32,
    pub closed: bool,
    /// Three to a triangle, in the order of the tree's leaves.
    pub corners: Arc<[PackedCorner]>,
    pub nodes: Arc<[tree::PackedNode]>,
    /// One for each corner, or none if the file has neither colours nor UVs.
    pub paints: Arc<[Paint]>,
    /// Whether any corner has a colour or a texture.
    pub painted: bool,
    pub textures: Arc<[PackedTexture]>,
    pub texels: Arc<[[u8; 4]]>,
    /// Why some of its looks are missing.
    pub unpainted: Option<String>,
    columns: OnceLock<Columns>,
}

/// A large mesh takes seconds.
pub fn load_mesh(
    MeshRequest { name, orientation }: &MeshRequest,
    files: &dyn Files,
) -> Result<Model, Diagnostic> {
    if name.is_empty() {
        return Ok(Model::default());
    }
    let mut soup = builtin::named(name).map_or_else(|| formats::read(name, files), Ok)?;
    orientation.apply(&mut soup);
    Model::new(name, soup).map_err(|cause| Location::of_file(name).error(cause))
}

impl Model {
    fn new(name: &str, soup: Soup) -> Result<Self, &'static str> {
        let Soup { points, mut triangles, textures } = soup;
        let used = triangles.iter().flatten().map(|corner| points[corner.point as usize]);
        let (low, high) = used.fold((DVec3::MAX, DVec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
        let (centre, scale) = (low.midpoint(high), 2.0 / (high - low).max_element());

        let points = weld(&mut triangles, points.len(), |index| ((points[index] - centre) * scale).as_vec3());
        triangles.retain(|[a, b, c]| a.point != b.point && b.point != c.point && c.point != a.point);
        if triangles.is_empty() {
            return Err("the file holds no triangles; points and lines cannot be cut");
        }
        let closed = is_closed(&triangles);
        if closed && volume(&points, &triangles) < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }

        let (normals, (nodes, order)) =
            rayon::join(|| normals::packed(&points, &triangles), || tree::build(&points, &triangles));
        let pack = |index: usize| {
            let (triangle, corner) = (order[index / 3] as usize, index % 3);
            let position = points[triangles[triangle][corner].point as usize];
            PackedCorner { position, normal: normals[triangle][corner] }
        };
        let paints = || order.iter().flat_map(|&index| triangles[index as usize].map(|corner| corner.paint));
        let painted = paints().any(|paint| !paint.is_bare());
        let has_uvs = paints().any(|paint| paint.uv != Vec2::ZERO);
        let (table, texels) = textures.pack();
        Ok(Self {
            name: name.to_owned(),
            centre,
            scale,
            half_size: ((high - low) * scale / 2.0).as_vec3(),
            radius: points.iter().map(|point| point.length()).fold(0.0, f32::max),
            closed,
            corners: (0..3 * order.len()).map(pack).collect(),
            nodes: nodes.into(),
            paints: if painted || has_uvs { paints().collect() } else { Arc::default() },
            painted,
            textures: table,
            texels,
            unpainted: textures.problem,
            columns: OnceLock::new(),
        })
    }

    pub fn warnings(&self) -> Diagnostics {
        let open = "the mesh is open, or some faces are flipped; where it leaks, cuts have no walls or cap";
        let open = (!self.closed && !self.corners.is_empty()).then_some(open);
        let messages = self.unpainted.as_deref().into_iter().chain(open);
        messages.map(|message| Location::of_file(&self.name).warning(message)).collect()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.corners)
            + size_of_val(&*self.nodes)
            + size_of_val(&*self.paints)
            + size_of_val(&*self.texels)
    }

    pub fn triangle_count(&self) -> usize {
        self.corners.len() / 3
    }

    /// Worked out when they are first asked for.
    pub fn columns(&self) -> &Columns {
        let triangles =
            self.corners.as_chunks().0.iter().map(|triangle| triangle.map(|corner| corner.position));
        self.columns.get_or_init(|| Columns::of(triangles))
    }
}

/// Joins points that differ only by rounding, so that no ray slips between neighbours. Returns those in use.
fn weld(triangles: &mut [[Corner; 3]], count: usize, position: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
    let cell_of = |point: Vec3| (point / WELD_CELL).round().as_ivec3();
    let mut points = Vec::new();
    let mut by_cell = HashMap::<IVec3, u32>::with_capacity(count.min(triangles.len()));
    let mut welded = vec![None; count];
    for corner in triangles.as_flattened_mut() {
        let index = corner.point as usize;
        corner.point = *welded[index].get_or_insert_with(|| {
            let point = position(index);
            let (low, high) = (cell_of(point - WELD_SLACK), cell_of(point + WELD_SLACK));
            let rows = (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y)));
            let mut cells = rows.flat_map(|(x, y)| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)));
            cells.find_map(|cell| by_cell.get(&cell).copied()).unwrap_or_else(|| {
                by_cell.insert(cell_of(point), points.len() as u32);
                points.push(point);
                points.len() as u32 - 1
            })
        });
    }
    points
}

/// Whether each edge is run as often one way as the other, in which case the edges' hashes cancel out.
fn is_closed(triangles: &[[Corner; 3]]) -> bool {
    let scramble =
        |from: u32, to: u32| fastrand::Rng::with_seed(u64::from(from) << 32 | u64::from(to)).u64(..);
    let edges =
        triangles.iter().flat_map(|[a, b, c]| [(a.point, b.point), (b.point, c.point), (c.point, a.point)]);
    edges.fold(0u64, |sum, (a, b)| sum.wrapping_add(scramble(a, b)).wrapping_sub(scramble(b, a))) == 0
}

/// Negative for a mesh that is inside out.
fn volume(points: &[Vec3], triangles: &[[Corner; 3]]) -> f64 {
    let cones = triangles.iter().map(|triangle| positions(points, triangle));
    cones.map(|[a, b, c]| f64::from(a.dot(b.cross(c))) / 6.0).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_mesh_is_closed_and_faces_outward() {
        for name in ["knot", "sphere", "cube", "torus", "bottle", "vase"] {
            let soup = builtin::named(name).unwrap();
            let points: Vec<Vec3> = soup.points.iter().map(|point| point.as_vec3()).collect();
            assert!(volume(&points, &soup.triangles) > 0.0, "{name} is inside out");
            let model = Model::new(name, soup).unwrap();
            assert!(model.closed, "{name} is open");
            assert_eq!(model.half_size.max_element(), 1.0);
        }
    }

    #[test]
    fn a_missing_or_flipped_triangle_opens_a_mesh() {
        let mut triangles = builtin::named("cube").unwrap().triangles;
        assert!(is_closed(&triangles) && !is_closed(&triangles[1..]));
        triangles[0].swap(0, 1);
        assert!(!is_closed(&triangles));
    }

    #[test]
    fn points_weld_across_the_side_of_a_cell() {
        let side = 0.5 * WELD_CELL;
        let points = [Vec3::splat(side - 1e-8), Vec3::splat(side + 1e-8), Vec3::splat(side + 1e-4)];
        let mut triangles = [[0, 1, 2].map(Corner::from)];
        assert_eq!(weld(&mut triangles, 3, |index| points[index]), [points[0], points[2]]);
    }
}
