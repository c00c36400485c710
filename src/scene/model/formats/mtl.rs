//! The materials of an OBJ file: each one's diffuse colour or texture.

use std::collections::HashMap;

use glam::{Affine2, DVec3, Vec2};

use super::super::paint::{Coat, Textures};
use super::folder::MeshFolder;
use super::text::{joined, lines, number, three_numbers};
use crate::files::{decode, ends_in, folder_of};
use crate::picture;
use crate::texture::Wrap;

/// `None` until a file has been read.
#[derive(Default)]
pub struct Materials(Option<HashMap<String, Material>>);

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
    /// Takes all that it can from a file, and says what it could not.
    pub fn add(&mut self, file: &str, beside: MeshFolder) -> Result<(), String> {
        if !ends_in(file, &["mtl"]) {
            return Err(format!("the name of the materials `{file:.200}` must end in .mtl"));
        }
        let text = decode(&beside.read(file).map_err(|error| format!("the colours are left out: {error}"))?);
        // A model without materials comes with a file of comments, but only a failed export leaves nothing.
        if text.trim().is_empty() {
            return Err(format!("the colours are left out: `{file:.200}` is empty"));
        }
        let (materials, mut name, mut outcome) = (self.0.get_or_insert_default(), String::new(), Ok(()));
        for (row, line) in (1..).zip(lines(&text)) {
            let Some((keyword, rest)) = first_word(before(line, " # ").trim()) else { continue };
            match (keyword.to_lowercase().as_str(), materials.get_mut(&name)) {
                ("newmtl", _) => {
                    name = joined(&mut rest.split_whitespace());
                    materials.insert(name.clone(), Material { color: DVec3::ONE, map: None });
                }
                ("kd", Some(material)) => match diffuse(rest) {
                    Ok(color) => material.color = color,
                    Err(why) => {
                        outcome = outcome.and(Err(format!("the colour at {file}:{row} is left out: {why}")))
                    }
                },
                ("map_kd", Some(material)) => material.map = Some(TextureMap::parse(rest, folder_of(file))),
                _ => {}
            }
        }
        outcome
    }

    /// Takes what follows `usemtl`. Exporters write any `Kd` beside a texture, even black, so a texture stands alone.
    pub fn finish(&self, name: &str, beside: MeshFolder, textures: &mut Textures) -> Finish {
        let Some(materials) = self.0.as_ref().filter(|_| !name.is_empty()) else { return Finish::BARE };
        let Some(Material { color, map }) = materials.get(name).or(materials.get(before(name, " #"))) else {
            textures
                .problem
                .get_or_insert(format!("the material `{name:.200}` is in none of the .mtl files"));
            return Finish::BARE;
        };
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

/// One number stands for a grey.
fn diffuse(text: &str) -> Result<DVec3, String> {
    number(text).map(DVec3::splat).or_else(|_| three_numbers(&mut text.split_whitespace()))
}

fn before<'a>(text: &'a str, comment: &str) -> &'a str {
    text.split(comment).next().unwrap_or(text)
}

/// A word and what follows it, if anything does.
fn first_word(text: &str) -> Option<(&str, &str)> {
    text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
}
