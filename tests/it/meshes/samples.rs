//! One block, written in every format. It is 4 by 2 by 3, with its centre at (12, 1, -1.5).

use base64::prelude::*;
use glam::DVec3;
use serde_json::{Value as Json, json};

use crate::cut::reference::{self, BLOCK_FACES, Triangle};

pub const LOW: [f64; 3] = [10.0, 0.0, -3.0];
pub const HIGH: [f64; 3] = [14.0, 2.0, 0.0];

pub fn triangles() -> Vec<Triangle> {
    reference::block(LOW, HIGH)
}

fn corners() -> impl Iterator<Item = [f64; 3]> {
    (0..8).map(|index: usize| [0, 1, 2].map(|axis| [LOW, HIGH][index >> axis & 1][axis]))
}

fn floats(triangles: &[Triangle]) -> Vec<u8> {
    triangles
        .iter()
        .flatten()
        .flat_map(DVec3::to_array)
        .flat_map(|number| (number as f32).to_le_bytes())
        .collect()
}

/// Quads, with no normals.
pub fn obj() -> String {
    let points = corners().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces =
        BLOCK_FACES.map(|face| format!("f{}\n", face.map(|index| format!(" {}/1", index + 1)).concat()));
    points.chain(["vt 0 0\n".to_owned()]).chain(faces).collect()
}

pub fn ascii_stl() -> String {
    let facet = |triangle: &Triangle| {
        let vertices = triangle.map(|p| format!("vertex {:e} {:e} {:e}\n", p.x, p.y, p.z)).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    format!("solid\n{}endsolid\n", triangles().iter().map(facet).collect::<String>())
}

/// Its header begins as a text file's does.
pub fn binary_stl(count: u32) -> Vec<u8> {
    let mut file = format!("{:80}", "solid block").into_bytes();
    file.extend(count.to_le_bytes());
    for triangle in triangles() {
        file.extend([&[0; 12][..], &floats(&[triangle]), &[0; 2]].concat());
    }
    file
}

fn ply_header(format: &str) -> String {
    let properties = "property double x\nproperty double y\nproperty double z\n";
    format!(
        "ply\nformat {format} 1.0\nelement vertex 8\n{properties}element face 6\nproperty list uchar uchar vertex_indices\nend_header\n"
    )
}

pub fn ascii_ply() -> String {
    let points = corners().map(|[x, y, z]| format!("{x} {y} {z}\n"));
    let faces = BLOCK_FACES.map(|[a, b, c, d]| format!("4 {a} {b} {c} {d}\n"));
    ply_header("ascii") + &points.chain(faces).collect::<String>()
}

pub fn strips_ply() -> String {
    let points: String = corners().map(|[x, y, z]| format!("{x} {y} {z}\n")).collect();
    let strips = BLOCK_FACES.map(|[a, b, c, d]| format!(" {b} {c} {a} {d} -1")).concat();
    format!(
        "{}{points}30{strips}\n",
        ply_header("ascii").replace("face 6", "tristrips 1").replace("uchar", "int")
    )
}

pub fn big_endian_ply() -> Vec<u8> {
    let points = corners().flatten().flat_map(f64::to_be_bytes);
    let faces = BLOCK_FACES.into_iter().flat_map(|[a, b, c, d]| [4, a, b, c, d].map(|index| index as u8));
    ply_header("binary_big_endian").bytes().chain(points).chain(faces).collect()
}

/// Two thirds of the block, which the nodes use twice.
pub fn gltf_buffer() -> Vec<u8> {
    floats(&reference::block([-0.25, -0.5, -0.75], [1.0, 0.5, 0.75]))
}

/// The parts overlap and one is mirrored, so they would cancel there if its faces were left inside out.
pub fn gltf(uri: Option<&str>) -> Json {
    let length = gltf_buffer().len();
    json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_materials_unheard_of"],
        "extensionsRequired": ["KHR_materials_unheard_of"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "translation": [12, 1, -1.5], "scale": [2, 2, 2], "children": [1, 2] },
            { "mesh": 0, "rotation": [1, 0, 0, 0] },
            { "mesh": 0, "scale": [-1, 1, 1] },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 36,
            "min": [-0.25, -0.5, -0.75], "max": [1, 0.5, 0.75],
        }],
        "bufferViews": [{ "buffer": 0, "byteLength": length }],
        "buffers": [{ "byteLength": length, "uri": uri }],
    })
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn embedded_gltf() -> Json {
    gltf(Some(&data_uri(&gltf_buffer())))
}

pub fn glb() -> Vec<u8> {
    let mut text = gltf(None).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunk = |name: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), name, bytes].concat();
    let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &gltf_buffer())].concat();
    [&b"glTF"[..], &2u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
}
