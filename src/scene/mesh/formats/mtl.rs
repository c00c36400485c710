//! The materials of an OBJ file: each one's diffuse colour or texture.

use std::collections::HashMap;

use glam::DVec3;

use super::super::paint::{Coat, Textures, Wrap};
use super::{ReadBeside, lines, three_numbers};
use crate::files::{decode, folder_of};
use crate::picture;

#[derive(Default)]
pub struct Library(HashMap<String, Material>);

#[derive(Clone)]
struct Material {
    color: DVec3,
    /// The library's folder, and what follows `map_Kd`.
    map: Option<(String, String)>,
}

impl Library {
    /// Takes what follows `mtllib`: one name, which may have spaces in it, or several.
    pub fn add(&mut self, names: &str, read_beside: ReadBeside) -> Result<(), String> {
        for name in names.split_inclusive(".mtl ").map(str::trim) {
            if !name.to_lowercase().ends_with(".mtl") {
                return Err(format!("the name of the materials `{name:.200}` must end in .mtl"));
            }
            let bytes = read_beside(name).map_err(|error| format!("the colours are left out: {error}"))?;
            self.parse(&decode(&bytes), folder_of(name));
        }
        Ok(())
    }

    fn parse(&mut self, text: &str, folder: &str) {
        let mut name = String::new();
        for (keyword, rest) in lines(text).filter_map(|line| line.trim().split_once(char::is_whitespace)) {
            match (keyword.to_lowercase().as_str(), self.0.get_mut(&name)) {
                ("newmtl", _) => {
                    name = rest.split_whitespace().collect::<Vec<_>>().join(" ");
                    self.0.insert(name.clone(), Material { color: DVec3::ONE, map: None });
                }
                ("kd", Some(material)) => {
                    material.color = three_numbers(&mut rest.split_whitespace()).unwrap_or(material.color);
                }
                ("map_kd", Some(material)) => {
                    material.map = Some((folder.to_owned(), rest.trim().to_owned()))
                }
                _ => {}
            }
        }
    }

    /// A material's colour and coat. Exporters write any `Kd` beside a texture, even black, so a texture stands alone.
    pub fn look(&self, name: &str, read_beside: ReadBeside, textures: &mut Textures) -> (DVec3, Coat) {
        let Some(Material { color, map }) = self.0.get(name) else { return (DVec3::ONE, Coat::BARE) };
        let Some((folder, map)) = map else { return (*color, Coat::PLAIN) };
        let path = past_options(map);
        let wrap = if map.contains("-clamp on") { Wrap::Clamp } else { Wrap::Repeat };
        let read = |path: &str| read_beside(&format!("./{folder}/{path}"));
        let coat = textures.coat(path, [wrap; 2], || {
            // Paths are often those of the artist's own machine, with the file itself beside the mesh.
            let bytes = read(path).or_else(|_| read(path.rsplit(['/', '\\']).next().unwrap_or(path)));
            picture::decode(path, &bytes.map_err(|error| error.to_string())?)
        });
        (if coat == Coat::PLAIN { *color } else { DVec3::ONE }, coat)
    }
}

/// A texture's path, which follows any options such as `-s 2 2 1` and `-clamp on`.
fn past_options(mut map: &str) -> &str {
    let mut is_in_option = false;
    while let Some((word, rest)) = map.split_once(char::is_whitespace) {
        let is_argument = word.parse::<f64>().is_ok() || ["on", "off"].contains(&word);
        is_in_option = word.starts_with('-') || (is_in_option && is_argument);
        if !is_in_option {
            break;
        }
        map = rest.trim_start();
    }
    map
}
