//! glTF 2.0 and GLB: the default scene at rest.

use glam::{DMat3, DMat4, DVec3};
use gltf::mesh::Mode;
use gltf::{Accessor, Primitive, Semantic};

use super::super::soup::{Corner, Soup, strip};
use super::folder::MeshFolder;
use document::GltfFile;
use pose::Pose;

mod document;
mod material;
mod pose;

pub fn read(bytes: &[u8], beside: MeshFolder) -> Result<Soup, String> {
    let file = GltfFile::read(bytes, beside)?;
    let mut soup = Soup::default();
    for pose in pose::poses(&file)? {
        for primitive in pose.mesh.primitives() {
            add_primitive(&mut soup, &file, &primitive, &pose)?;
        }
    }
    Ok(soup)
}

fn add_primitive(soup: &mut Soup, file: &GltfFile, primitive: &Primitive, pose: &Pose) -> Result<(), String> {
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(()) };
    let targets = || primitive.morph_targets();
    let positions = morphed(file, &positions, targets().map(|target| target.positions()), pose)?;
    // Normals that cannot be read are as good as none: they are worked out from the faces.
    let normals = primitive.get(&Semantic::Normals);
    let normals =
        normals.and_then(|it| morphed(file, &it, targets().map(|target| target.normals()), pose).ok());
    let normals = normals.filter(|normals| normals.len() == positions.len()).unwrap_or_default();
    let skin = skin(file, primitive, &pose.joints, positions.len())?;
    let triangles = triangles(file, primitive, positions.len())?;
    let paints = material::paints(file, pose.mesh.index(), primitive, positions.len(), &mut soup.textures);

    for instance in pose.instances.iter().filter(|_| !triangles.is_empty()) {
        let rigid = Placement::by(*instance);
        let mut corners = Vec::with_capacity(positions.len());
        for (index, position) in positions.iter().enumerate() {
            let placement = skin.get(index).copied().flatten().map_or(rigid, Placement::by);
            let point = soup.add_point(placement.points.transform_point3(*position))?;
            let normal = placement.normals * normals.get(index).copied().unwrap_or_default();
            let corner = Corner { point, normal: normal.normalize_or_zero().as_vec3(), paint: paints[index] };
            corners.push((corner, placement.mirrors));
        }
        for &[a, b, c] in &triangles {
            // A mirror turns the order of the corners round.
            let (_, is_mirrored) = corners[a];
            soup.add_face(&if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| corners[index].0))?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Placement {
    points: DMat4,
    normals: DMat3,
    mirrors: bool,
}

impl Placement {
    fn by(points: DMat4) -> Self {
        let linear = DMat3::from_mat4(points);
        Self { points, normals: linear.inverse().transpose(), mirrors: linear.determinant() < 0.0 }
    }
}

/// An attribute, plus each morph target by its weight.
fn morphed<'a>(
    file: &GltfFile,
    attribute: &Accessor,
    targets: impl Iterator<Item = Option<Accessor<'a>>>,
    pose: &Pose,
) -> Result<Vec<DVec3>, String> {
    let mut vectors: Vec<_> = file.items(attribute)?.into_iter().map(DVec3::from_array).collect();
    for (target, &weight) in targets.zip(pose.weights) {
        let Some(target) = target.filter(|_| weight != 0.0) else { continue };
        for (vector, shift) in vectors.iter_mut().zip(file.items(&target)?) {
            *vector += f64::from(weight) * DVec3::from_array(shift);
        }
    }
    Ok(vectors)
}

/// For each vertex that any joint moves, the mean of those joints by weight. Empty without a skin.
fn skin(
    file: &GltfFile,
    primitive: &Primitive,
    joints: &[DMat4],
    vertices: usize,
) -> Result<Vec<Option<DMat4>>, String> {
    if joints.is_empty() {
        return Ok(Vec::new());
    }
    let mut sums = vec![(DMat4::ZERO, 0.0); vertices];
    let set = |set| primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set)));
    for (indices, weights) in (0..).map_while(set) {
        let influences = file.items::<4>(&indices)?.into_iter().zip(file.items::<4>(&weights)?);
        for ((sum, total), (indices, weights)) in sums.iter_mut().zip(influences) {
            for (index, weight) in indices.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
                *sum += *joints.get(index as usize).ok_or("a vertex names a joint past the last")? * weight;
                *total += weight;
            }
        }
    }
    Ok(sums.into_iter().map(|(sum, total)| (total > 0.0).then(|| sum / total)).collect())
}

fn triangles(file: &GltfFile, primitive: &Primitive, vertices: usize) -> Result<Vec<[usize; 3]>, String> {
    let indices: Vec<usize> = match primitive.indices() {
        Some(indices) => file.items(&indices)?.into_iter().map(|[index]| index as usize).collect(),
        None => (0..vertices).collect(),
    };
    if indices.iter().any(|&index| index >= vertices) {
        return Err("an index is past the last vertex".into());
    }
    Ok(match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => strip(&indices).collect(),
        Mode::TriangleFan => indices.windows(2).skip(1).map(|edge| [indices[0], edge[0], edge[1]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    })
}
