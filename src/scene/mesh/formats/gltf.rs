//! glTF 2.0 and GLB: the default scene's meshes where its nodes put them, in their rest pose.

use base64::Engine;
use bytes::Bytes;
use glam::{DMat4, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic, buffer};

use super::super::soup::{Corner, Soup, check_size};
use crate::files::{FileError, decode};

/// Extensions that change how geometry is stored. Others, such as those for materials, do no harm.
const COMPRESSIONS: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
];

/// `read_beside` reads a file by its path from the glTF's folder.
pub fn read(bytes: &[u8], read_beside: impl Fn(&str) -> Result<Bytes, FileError>) -> Result<Soup, String> {
    let (document, blob) = parse(bytes)?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        buffer::Source::Bin => Ok(blob.clone()),
        buffer::Source::Uri(uri) => read_uri(uri, &read_beside),
    });
    let buffers: Vec<Bytes> = buffers.collect::<Result<_, _>>()?;

    let mut soup = Soup::default();
    for (mesh, world_from_mesh) in placed_meshes(&document)? {
        for primitive in mesh.primitives() {
            add_primitive(&mut soup, &primitive, world_from_mesh, &buffers)?;
        }
    }
    Ok(soup)
}

fn parse(bytes: &[u8]) -> Result<(Document, Bytes), String> {
    let unreadable = |error: gltf::Error| format!("cannot read it as glTF 2.0: {:.300}", error.to_string());
    let parsed = match bytes.starts_with(b"glTF") {
        true => Gltf::from_slice_without_validation(bytes),
        false => Gltf::from_slice_without_validation(decode(bytes).as_bytes()),
    };
    let Gltf { document, blob } = parsed.map_err(unreadable)?;
    let mut json = document.into_json();
    if let Some(extension) =
        json.extensions_required.iter().find(|name| COMPRESSIONS.contains(&name.as_str()))
    {
        return Err(format!("the mesh is compressed with {extension}; export it again without compression"));
    }
    // Only the shape is wanted, so nothing else should be able to fail.
    json.extensions_required.clear();
    json.animations.clear();
    json.materials.clear();
    json.textures.clear();
    json.meshes
        .iter_mut()
        .flat_map(|mesh| &mut mesh.primitives)
        .for_each(|primitive| primitive.material = None);
    Ok((Document::from_json(json).map_err(unreadable)?, blob.unwrap_or_default().into()))
}

fn read_uri(uri: &str, read_beside: impl Fn(&str) -> Result<Bytes, FileError>) -> Result<Bytes, String> {
    if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|data| data.split_once(',')) {
        let decoded = base64::engine::general_purpose::STANDARD.decode(encoded);
        return decoded.map(Bytes::from).map_err(|error| format!("an embedded buffer is damaged: {error}"));
    }
    if uri.split('/').next().is_some_and(|scheme| scheme.contains(':')) {
        return Err(FileError::Outside(uri.to_owned()).to_string());
    }
    read_beside(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
        .map_err(|error| error.to_string())
}

fn placed_meshes(document: &Document) -> Result<Vec<(gltf::Mesh<'_>, DMat4)>, String> {
    let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) else {
        return Ok(document.meshes().map(|mesh| (mesh, DMat4::IDENTITY)).collect());
    };
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, DMat4::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes().len()];
    let mut placed = Vec::new();
    while let Some((node, world_from_parent)) = waiting.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} has two parents, or is its own ancestor", node.index()));
        }
        let world_from_node =
            world_from_parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        // A skinned mesh is placed by its joints alone, and at rest those leave it where it is.
        let world_from_mesh = if node.skin().is_some() { DMat4::IDENTITY } else { world_from_node };
        placed.extend(node.mesh().map(|mesh| (mesh, world_from_mesh)));
        waiting.extend(node.children().map(|child| (child, world_from_node)));
    }
    Ok(placed)
}

fn add_primitive(
    soup: &mut Soup,
    primitive: &Primitive,
    world_from_mesh: DMat4,
    buffers: &[Bytes],
) -> Result<(), String> {
    const CUT_SHORT: &str = "a buffer is shorter than its accessors say";
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(()) };
    if !holds_vectors(&positions) {
        return Err("positions must be three floats each; export it again without quantisation".into());
    }
    check_size(positions.count().max(primitive.indices().map_or(0, |indices| indices.count())) / 3)?;
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|bytes| &bytes[..]));

    let mut corners = Vec::new();
    for position in reader.read_positions().ok_or(CUT_SHORT)? {
        let point = world_from_mesh.transform_point3(Vec3::from(position).into());
        corners.push(Corner::from(soup.add_point(point)?));
    }
    if primitive
        .get(&Semantic::Normals)
        .is_some_and(|normals| holds_vectors(&normals) && normals.count() == corners.len())
    {
        let for_normals = glam::DMat3::from_mat4(world_from_mesh).inverse().transpose();
        for (corner, normal) in corners.iter_mut().zip(reader.read_normals().ok_or(CUT_SHORT)?) {
            corner.normal = (for_normals * Vec3::from(normal).as_dvec3()).normalize_or_zero().as_vec3();
        }
    }
    if primitive.indices().is_some() {
        let indexed = reader
            .read_indices()
            .ok_or(CUT_SHORT)?
            .into_u32()
            .map(|index| corners.get(index as usize).copied());
        corners = indexed.collect::<Option<_>>().ok_or("an index is past the last vertex")?;
    }

    // A mirror turns the order of the corners round.
    let mirrored = world_from_mesh.determinant() < 0.0;
    for [a, b, c] in triangles(primitive.mode(), corners.len()) {
        soup.add_face(&if mirrored { [a, c, b] } else { [a, b, c] }.map(|index| corners[index]))?;
    }
    Ok(())
}

fn holds_vectors(accessor: &Accessor) -> bool {
    accessor.data_type() == DataType::F32 && accessor.dimensions() == Dimensions::Vec3
}

fn triangles(mode: Mode, corners: usize) -> impl Iterator<Item = [usize; 3]> {
    (2..corners).filter_map(move |last| match mode {
        Mode::Triangles if last % 3 == 2 => Some([last - 2, last - 1, last]),
        Mode::TriangleStrip if last % 2 == 0 => Some([last - 2, last - 1, last]),
        Mode::TriangleStrip => Some([last - 1, last - 2, last]),
        Mode::TriangleFan => Some([0, last - 1, last]),
        _ => None,
    })
}
