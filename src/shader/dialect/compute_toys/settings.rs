//! What the site keeps beside the code: sliders, images and the passes' precision.

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Location};
use crate::files::FileError;
use crate::shader::dialect::file::File;
use crate::shader::dialect::reader::is_name;
use crate::shader::endings::stem;
use crate::shader::text::Text;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub name: String,
    pub profile: Option<Profile>,
    uniforms: Vec<Slider>,
    pub textures: Vec<Texture>,
    float32_enabled: Option<bool>,
    /// The site's own dump has the three above in here.
    body: Option<Box<Settings>>,
}

#[derive(Deserialize)]
pub struct Profile {
    pub username: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Slider {
    name: String,
    value: Option<f32>,
    min_range: Option<f32>,
    max_range: Option<f32>,
}

#[derive(Deserialize)]
pub struct Texture {
    pub img: String,
}

impl Settings {
    /// From `NAME.json` or `NAME.wgsl.json`. A shader runs without them.
    pub(super) fn read(file: &File) -> Result<Self, Diagnostic> {
        for path in [stem(file.path).unwrap_or(file.path), file.path].map(|start| format!("{start}.json")) {
            let text = match file.files.text(&path) {
                Err(FileError::Missing(_)) => continue,
                found => found.map_err(|error| Location::of_file(&path).error(error))?,
            };
            let mut whole: Self = serde_json::from_str(&text).map_err(|error| {
                let (line, column) = (error.line() as u32, error.column().max(1) as u32);
                let message = format!("these are not the settings of a compute.toys shader: {error}");
                Location { line, column, ..Location::of_file(&path) }.error(message)
            })?;
            return Ok(match whole.body.take() {
                Some(body) => Self { name: whole.name, profile: whole.profile, ..*body },
                None => whole,
            });
        }
        Ok(Self::default())
    }

    pub fn pass_format(&self) -> &'static str {
        if self.float32_enabled == Some(true) { "rgba32float" } else { "rgba16float" }
    }

    /// The declaration of `custom`: the listed sliders, then any other member that the code reads.
    pub fn custom(&self, text: &Text) -> String {
        let read = text.words.windows(3).filter(|run| run[..2] == ["custom", "."]).map(|run| run[2]);
        let listed = self.uniforms.iter().map(|slider| slider.name.trim());
        let names: indexmap::IndexSet<_> = listed.chain(read).filter(|name| is_name(name)).collect();
        let member = |name: &str| {
            let slider = self.uniforms.iter().find(|slider| slider.name.trim() == name);
            let value = slider.and_then(|slider| slider.value).unwrap_or(0.5);
            let low = slider.and_then(|slider| slider.min_range).unwrap_or(0.0);
            let high = slider.and_then(|slider| slider.max_range).unwrap_or(1.0);
            let (low, high) = (low.min(high).min(value), low.max(high).max(value));
            let range = if low < high { format!("@range({low}, {high})") } else { String::new() };
            format!("/// {range} @default({value})\n{name}: f32,\n")
        };
        let members: String = names.into_iter().map(member).collect();
        format!(
            "struct Custom {{\n{members}_none: f32 }}\n@group(0) @binding(0) var<uniform> custom: Custom;\n"
        )
    }
}
