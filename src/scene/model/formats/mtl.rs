//! The materials of an OBJ file: each one's diffuse colour or texture.

use std::collections::HashMap;

use glam::{Affine2, DVec3, Vec2};

use super::super::paint::{Coat, Textures};
use super::folder::MeshFolder;
use super::text::{lines, three_numbers};
use crate::files::{decode, ends_in, folder_of};
use crate::picture;
use crate::texture::Wrap;

#[derive(Default)]
pub struct Materials(HashMap<String, Material>);

struct Material {
    color: DVec3,
    map: Option<TextureMap>,
}

/// What follows `map_Kd`.
struct TextureMap {
    /// That of the .mtl file, from the mesh's.
    folder: String,
    path: String,
    wrap: Wrap,
    placement: Affine2,
}

/// What a material gives to the corners of its faces.
#[derive(Clone, Copy)]
pub struct Finish {
    pub color: DVec3,
    pub coat: Coat,
    /// From a corner's `vt` to its place on the texture, both with v running upward.
    pub placement: Affine2,
}

impl Finish {
    pub const BARE: Self = Self { color: DVec3::ONE, coat: Coat::BARE, placement: Affine2::IDENTITY };
}

impl Materials {
    /// Takes what follows `mtllib`: one name, which may have spaces in it, or several.
    pub fn add(&mut self, names: &str, beside: MeshFolder) -> Result<(), String> {
        for name in names.split_inclusive(".mtl ").map(str::trim) {
            if !ends_in(name, &["mtl"]) {
                return Err(format!("the name of the materials `{name:.200}` must end in .mtl"));
            }
            let bytes = beside.read(name).map_err(|error| format!("the colours are left out: {error}"))?;
            let text = decode(&bytes);
            // A model without materials comes with a file of comments, but only a failed export leaves nothing.
            if text.trim().is_empty() {
                return Err(format!("the colours are left out: `{name:.200}` is empty"));
            }
            self.parse(&text, folder_of(name));
        }
        Ok(())
    }

    fn parse(&mut self, text: &str, folder: &str) {
        let mut name = String::new();
        for (keyword, rest) in lines(text).filter_map(|line| first_word(line.trim())) {
            match (keyword.to_lowercase().as_str(), self.0.get_mut(&name)) {
                ("newmtl", _) => {
                    name = rest.split_whitespace().collect::<Vec<_>>().join(" ");
                    self.0.insert(name.clone(), Material { color: DVec3::ONE, map: None });
                }
                ("kd", Some(material)) => {
                    material.color = three_numbers(&mut rest.split_whitespace()).unwrap_or(material.color);
                }
                ("map_kd", Some(material)) => material.map = Some(TextureMap::parse(rest, folder)),
                _ => {}
            }
        }
    }

    /// Exporters write any `Kd` beside a texture, even black, so a texture stands alone.
    pub fn finish(&self, name: &str, beside: MeshFolder, textures: &mut Textures) -> Finish {
        let Some(Material { color, map }) = self.0.get(name) else { return Finish::BARE };
        let Some(TextureMap { folder, path, wrap, placement }) = map else {
            return Finish { color: *color, coat: Coat::PLAIN, ..Finish::BARE };
        };
        let read = |path: &str| beside.read(&format!("./{folder}/{path}"));
        // Files of materials in different folders may each have a texture of one name.
        let name = if folder.is_empty() { path.clone() } else { format!("{folder}/{path}") };
        let coat = textures.coat(&name, [*wrap; 2], || {
            // Paths are often those of the artist's own machine, with the file itself beside the mesh.
            let bytes = read(path).or_else(|_| read(path.rsplit(['/', '\\']).next().unwrap_or(path)));
            picture::decode(path, &bytes.map_err(|error| error.to_string())?)
        });
        Finish { color: if coat == Coat::PLAIN { *color } else { DVec3::ONE }, coat, placement: *placement }
    }
}

impl TextureMap {
    /// Options such as `-s 2 2 1` and `-clamp on` come first, and then the path, which may have spaces in it.
    fn parse(mut text: &str, folder: &str) -> Self {
        let (mut wrap, mut scale, mut offset) = (Wrap::Repeat, Vec2::ONE, Vec2::ZERO);
        while let Some((option, rest)) = first_word(text).filter(|(word, _)| word.starts_with('-')) {
            let takes_word = ["-blendu", "-blendv", "-cc", "-clamp", "-colorspace", "-imfchan", "-type"];
            let mut numbers = Vec::new();
            text = rest;
            if let Some((word, rest)) = first_word(text).filter(|_| takes_word.contains(&option)) {
                if (option, word) == ("-clamp", "on") {
                    wrap = Wrap::Clamp;
                }
                text = rest;
            }
            while let Some((Ok(number), rest)) = first_word(text).map(|(word, rest)| (word.parse(), rest)) {
                numbers.push(number);
                text = rest;
            }
            let given_or = |default| Vec2::from([0, 1].map(|axis| *numbers.get(axis).unwrap_or(&default)));
            match option {
                "-s" => scale = given_or(1.0),
                "-o" => offset = given_or(0.0),
                _ => {}
            }
        }
        let placement = Affine2::from_scale_angle_translation(scale, 0.0, offset);
        Self { folder: folder.to_owned(), path: text.to_owned(), wrap, placement }
    }
}

/// A word and what follows it, if anything does.
fn first_word(text: &str) -> Option<(&str, &str)> {
    text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
}
