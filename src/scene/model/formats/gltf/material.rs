//! A primitive's base colour: its material's factor and texture, and its vertices' colours. Viewers show a mesh whose
//! material is malformed, so this takes what it can from the plain JSON, and refuses nothing.

use glam::{DAffine2, DVec2, DVec3};
use gltf::{Accessor, Primitive, Semantic};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::super::super::paint::{Coat, Paint, Textures};
use super::document::GltfFile;
use crate::picture;
use crate::texture::Wrap;

const CLAMP_TO_EDGE: u64 = 33071;
const MIRRORED_REPEAT: u64 = 33648;

/// For each vertex of a primitive of the mesh numbered `mesh`.
pub fn paints(
    file: &GltfFile,
    mesh: usize,
    primitive: &Primitive,
    count: usize,
    textures: &mut Textures,
) -> Vec<Paint> {
    let material =
        item(file, "materials", &file.json["meshes"][mesh]["primitives"][primitive.index()]["material"]);
    let (model, factor, used) = match material.pointer("/extensions/KHR_materials_pbrSpecularGlossiness") {
        Some(older) => (older, "diffuseFactor", "diffuseTexture"),
        None => (&material["pbrMetallicRoughness"], "baseColorFactor", "baseColorTexture"),
    };
    let [red, green, blue, _] = parsed(&model[factor]).unwrap_or([1.0; 4]);

    let uvs = uvs(file, primitive, &model[used]);
    let colors = primitive.get(&Semantic::Colors(0)).map_or(Vec::new(), |colors| colors_of(file, &colors));
    let plain = if material.is_null() && colors.is_empty() { Coat::BARE } else { Coat::PLAIN };
    let coat = texture(file, &model[used], textures).unwrap_or(plain);
    let paint = |vertex: usize| {
        let light = DVec3::new(red, green, blue) * colors.get(vertex).unwrap_or(&DVec3::ONE);
        Paint::new(uvs.get(vertex).copied().unwrap_or_default().as_vec2(), light.map(srgb_from_linear), coat)
    };
    (0..count).map(paint).collect()
}

/// The item of a top-level list that an index names, or null.
fn item<'a>(file: &'a GltfFile, list: &str, index: &Json) -> &'a Json {
    &file.json[list][parsed(index).unwrap_or(usize::MAX)]
}

fn parsed<T: DeserializeOwned>(json: &Json) -> Option<T> {
    T::deserialize(json).ok()
}

fn uvs(file: &GltfFile, primitive: &Primitive, used: &Json) -> Vec<DVec2> {
    let transform = &used["extensions"]["KHR_texture_transform"];
    let set = parsed(&transform["texCoord"]).or(parsed(&used["texCoord"])).unwrap_or(0);
    let placed = DAffine2::from_scale_angle_translation(
        parsed::<[f64; 2]>(&transform["scale"]).map_or(DVec2::ONE, DVec2::from),
        -parsed(&transform["rotation"]).unwrap_or(0.0),
        parsed::<[f64; 2]>(&transform["offset"]).map_or(DVec2::ZERO, DVec2::from),
    );
    let uvs = primitive.get(&Semantic::TexCoords(set)).and_then(|uvs| file.items::<2>(&uvs).ok());
    uvs.into_iter().flatten().map(|uv| placed.transform_point2(uv.into())).collect()
}

fn colors_of(file: &GltfFile, colors: &Accessor) -> Vec<DVec3> {
    let opaque = file.items::<3>(colors).into_iter().flatten();
    let with_alpha =
        file.items::<4>(colors).into_iter().flatten().map(|[red, green, blue, _]| [red, green, blue]);
    opaque.chain(with_alpha).map(DVec3::from).collect()
}

fn texture(file: &GltfFile, used: &Json, textures: &mut Textures) -> Option<Coat> {
    let texture = item(file, "textures", &used["index"]);
    // Newer kinds of image, such as WebP, are named in extensions.
    let in_extension = || texture["extensions"].as_object()?.values().find_map(|it| it.get("source"));
    let source = texture.get("source").or_else(in_extension)?;
    let sampler = item(file, "samplers", &texture["sampler"]);
    let wrap = ["wrapS", "wrapT"].map(|axis| match sampler[axis].as_u64() {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let image = item(file, "images", source);
    let path = image["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
    let name = path.map_or_else(|| format!("images/{source}"), str::to_owned);
    Some(textures.coat(&name, wrap, || picture::decode(&name, &file.image_bytes(image)?)))
}

fn srgb_from_linear(light: f64) -> f64 {
    if light <= 0.0031308 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}
