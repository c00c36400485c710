//! Reads the part of a glTF file that bears on its shape, and the numbers and images in its buffers.

use base64::Engine;
use bytes::Bytes;
use gltf::accessor::{DataType, Item, Iter};
use gltf::json::validation::{Error, Validate};
use gltf::json::{Path, Root};
use gltf::{Accessor, Document, Glb, buffer};
use serde_json::{Value as Json, json};

use super::super::super::soup::check_size;
use super::super::folder::MeshFolder;
use crate::files::{FileError, decode, ends_in};

/// Extensions that change how geometry is stored. Others, such as those for materials, do no harm.
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
const SHAPE: [&str; 8] =
    ["accessors", "buffers", "bufferViews", "meshes", "nodes", "scene", "scenes", "skins"];
const ATTRIBUTES: [&str; 6] = ["POSITION", "NORMAL", "JOINTS_", "WEIGHTS_", "TEXCOORD_", "COLOR_"];
/// Those that the specification gives a buffer's file. Any other file may be private, and the API would
/// give its bytes back as vertices.
const BUFFER_ENDINGS: [&str; 3] = ["bin", "glbin", "glbuf"];

pub struct GltfFile<'a> {
    pub document: Document,
    /// The whole file, unchecked.
    pub json: Json,
    buffers: Vec<Bytes>,
    beside: MeshFolder<'a>,
}

impl<'a> GltfFile<'a> {
    pub fn read(bytes: &[u8], beside: MeshFolder<'a>) -> Result<Self, String> {
        let (text, blob) = match bytes {
            [b'g', b'l', b'T', b'F', 1, ..] => return Err(too_old()),
            [b'g', b'l', b'T', b'F', ..] => {
                let Glb { json, bin, .. } = Glb::from_slice(bytes).map_err(unreadable)?;
                (decode(&json), Bytes::from(bin.unwrap_or_default().into_owned()))
            }
            _ => (decode(bytes), Bytes::new()),
        };
        // Some exporters pad the text with zeros.
        let json: Json = serde_json::from_str(text.trim_end_matches('\0')).map_err(unreadable)?;
        let document = shape_of(json.clone())?;
        let buffers = document.buffers().map(|buffer| match buffer.source() {
            buffer::Source::Bin => Ok(blob.clone()),
            buffer::Source::Uri(uri) => read_uri(uri, |name| read_buffer(name, beside)),
        });
        Ok(Self { buffers: buffers.collect::<Result<_, _>>()?, document, json, beside })
    }

    /// The file that an item of `images` holds or names.
    pub fn image_bytes(&self, image: &Json) -> Result<Bytes, String> {
        if let Some(uri) = image["uri"].as_str() {
            return read_uri(uri, |name| self.beside.read(name).map_err(|error| error.to_string()));
        }
        let embedded = || {
            let view = self.document.views().nth(image["bufferView"].as_u64()? as usize)?;
            let buffer = &self.buffers[view.buffer().index()];
            Some(buffer.slice_ref(buffer.get(view.offset()..)?.get(..view.length())?))
        };
        embedded().ok_or("its bytes are not in the file".into())
    }

    /// An accessor's items, each of `N` numbers, whatever type they are stored as.
    pub fn items<const N: usize>(&self, accessor: &Accessor) -> Result<Vec<[f64; N]>, String> {
        check_size(accessor.count() / 3)?;
        if accessor.dimensions().multiplicity() != N {
            return Err(format!("accessor {} must have {N} numbers to an item", accessor.index()));
        }
        if accessor.count() == 0 || (accessor.view().is_none() && accessor.sparse().is_none()) {
            return Ok(vec![[0.0; N]; accessor.count()]);
        }
        match accessor.data_type() {
            DataType::I8 => self.stored_as(accessor, i8::MAX),
            DataType::U8 => self.stored_as(accessor, u8::MAX),
            DataType::I16 => self.stored_as(accessor, i16::MAX),
            DataType::U16 => self.stored_as(accessor, u16::MAX),
            DataType::U32 => self.stored_as(accessor, u32::MAX),
            DataType::F32 => self.stored_as(accessor, 1f32),
        }
    }

    /// `unit` stands for 1 in a normalised accessor.
    fn stored_as<T: Item + Copy + Into<f64>, const N: usize>(
        &self,
        accessor: &Accessor,
        unit: T,
    ) -> Result<Vec<[f64; N]>, String> {
        let rows = Iter::<Row<T, N>>::new(accessor.clone(), |buffer| Some(&self.buffers[buffer.index()][..]));
        let rows = rows.ok_or("a buffer is shorter than its accessors say")?;
        let unit = if accessor.normalized() { unit.into() } else { 1.0 };
        Ok(rows.take(accessor.count()).map(|Row(row)| row.map(|number| number.into() / unit)).collect())
    }
}

struct Row<T, const N: usize>([T; N]);

impl<T: Item + Copy, const N: usize> Item for Row<T, N> {
    fn from_slice(bytes: &[u8]) -> Self {
        Self(std::array::from_fn(|index| T::from_slice(&bytes[index * size_of::<T>()..])))
    }

    fn zero() -> Self {
        Self([T::zero(); N])
    }
}

/// The library is stricter than viewers are, so it is shown nothing that the shape does not need.
fn shape_of(mut json: Json) -> Result<Document, String> {
    let version = json["asset"]["version"].to_string();
    if version.trim_start_matches('"').starts_with(['0', '1']) || json["meshes"].is_object() {
        return Err(too_old());
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    if let Some(extension) = required.filter_map(Json::as_str).find(|name| COMPRESSIONS.contains(name)) {
        return Err(format!("the mesh is compressed with {extension}; export it again without compression"));
    }
    let members = json.as_object_mut().ok_or_else(|| unreadable("it is not a JSON object"))?;
    members.retain(|name, _| SHAPE.contains(&name.as_str()));
    members.insert("asset".into(), json!({ "version": "2.0" }));
    for scene in objects(members.get_mut("scenes")) {
        scene.entry("nodes").or_insert(json!([]));
    }
    for node in objects(members.get_mut("nodes")) {
        node.remove("camera");
    }
    for primitive in objects(members.get_mut("meshes")).flat_map(|mesh| objects(mesh.get_mut("primitives"))) {
        primitive.remove("material");
        if let Some(Json::Object(attributes)) = primitive.get_mut("attributes") {
            attributes.retain(|name, _| ATTRIBUTES.iter().any(|start| name.starts_with(start)));
        }
    }

    let root: Root = serde_path_to_error::deserialize(json).map_err(unreadable)?;
    let mut mistake = None;
    // What may be missing is bounds, which are not read, and data, which then counts as zeros.
    root.validate(&root, Path::new, &mut |path, error| {
        if error != Error::Missing {
            mistake.get_or_insert_with(|| format!("{}: {error}", path()));
        }
    });
    mistake
        .map_or_else(|| Ok(Document::from_json_without_validation(root)), |mistake| Err(unreadable(mistake)))
}

fn objects(list: Option<&mut Json>) -> impl Iterator<Item = &mut serde_json::Map<String, Json>> {
    list.and_then(Json::as_array_mut).into_iter().flatten().filter_map(Json::as_object_mut)
}

fn too_old() -> String {
    "this is glTF 1.0; export it again as glTF 2.0".into()
}

fn unreadable(cause: impl std::fmt::Display) -> String {
    format!("cannot read it as glTF: {cause}")
}

fn read_uri(uri: &str, read: impl Fn(&str) -> Result<Bytes, String>) -> Result<Bytes, String> {
    if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|data| data.split_once(',')) {
        let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
        return decoded.map(Bytes::from).map_err(|error| format!("an embedded buffer is damaged: {error}"));
    }
    if uri.split('/').next().is_some_and(|scheme| scheme.contains(':')) {
        return Err(FileError::Outside(uri.to_owned()).to_string());
    }
    read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}

fn read_buffer(name: &str, beside: MeshFolder) -> Result<Bytes, String> {
    if !ends_in(name, &BUFFER_ENDINGS) {
        return Err(format!("the name of the buffer `{name}` must end in .bin; rename it, or export a .glb"));
    }
    beside.read(name).map_err(|error| error.to_string())
}
