//! Shadertoy's `mainImage`, with the `#iChannel` and `#iUniform` lines that editors' plug-ins add to it.

mod export;
mod folder;
mod stock;

use serde_json::json;

pub use self::folder::unpack;
use super::file::{File, Unit};
use super::implied::{Implied, Lone};
use super::reader::Dialect;
use crate::diagnostic::{Diagnostics, Location};
use crate::shader::endings::Language;
use crate::shader::glsl::{CHANNELS, EPILOGUE};
use crate::shader::source::Edit;
use crate::shader::text::Text;
use crate::shader::tokens::{Token, line_end};

pub(super) const DIALECT: Dialect = Dialect {
    language: Language::Glsl,
    ending: "glsl",
    recognises: |_| true,
    units,
    manifest: Some(manifest),
};

/// The target of a shader that reads its own last frame.
const FEEDBACK: &str = "last_frame";

fn units(file: &File) -> Result<Vec<Unit>, Diagnostics> {
    let source = file.glsl_source()?;
    let text = Text::new(&source.text, Language::Glsl);
    let mut edits = Vec::new();
    for line in text.lines() {
        let replacement = match directive(&text, line) {
            Some(channel) if CHANNELS.contains(&channel) => String::new(),
            Some("iUniform") => uniform(text.whole[line[1].end..line[line.len() - 1].end].trim()),
            _ => continue,
        };
        edits.push(Edit { range: line[0].start..line_end(text.whole, line[0].start), text: replacement });
    }
    edits.push(Edit::insertion(source.text.len(), EPILOGUE));
    Ok(vec![Unit::glsl(source.edited(&edits), file.host(&[]))])
}

fn directive<'a>(text: &Text<'a>, line: &[Token]) -> Option<&'a str> {
    line.get(1).filter(|_| line[0].is(b'#')).map(|word| word.text(text.whole))
}

/// The declaration that `float gain = 1.0 in { 0.0, 4.0 } step 0.5` stands for.
fn uniform(line: &str) -> String {
    let (line, step) = line.split_once(" step ").map_or((line, None), |(line, step)| (line, Some(step)));
    let (line, range) = line.split_once(" in ").map_or((line, None), |(line, range)| (line, Some(range)));
    let mut annotations = String::from("@param");
    annotations.extend(range.map(|range| format!(" @range({})", range.replace(['{', '}'], ""))));
    annotations.extend(step.map(|step| format!(" @step({step})")));
    if line.starts_with("color3") {
        annotations.push_str(" @color");
    }
    format!("/// {annotations}\nuniform {};", line.replace("color3", "vec3"))
}

fn manifest(lone: &Lone) -> Result<Implied, Diagnostics> {
    let text = &lone.file.text;
    let (mut manifest, mut bind, mut feedback) = (Implied::new(), json!({}), None);
    for line in text.lines() {
        let Some(channel) = directive(text, line).filter(|word| CHANNELS.contains(word)) else { continue };
        let rest = line[1].end..line_end(text.whole, line[1].end);
        let mut parts = text.whole[rest.clone()].split(['"', '\'']);
        let (setting, value) = (parts.next().unwrap_or_default().trim(), parts.next().unwrap_or_default());
        let file = value.trim_start_matches("file://");
        match setting {
            "::WrapMode" => bind[channel]["wrap"] = value.to_lowercase().into(),
            "::MagFilter" => bind[channel]["filter"] = value.to_lowercase().into(),
            "" if value == "self" => {
                feedback = Some(FEEDBACK);
                manifest.declare("targets", FEEDBACK, json!({ "format": "rgba32float" }));
                bind[channel]["from"] = FEEDBACK.into();
            }
            "" if let Some(path) = lone.beside(file).filter(|path| Language::of(path).is_none()) => {
                manifest.chosen_image(lone, channel, channel, &path, json!({}));
                bind[channel]["from"] = channel.into();
            }
            "" => {
                let message = "a channel here is \"self\", or an image beside the shader";
                let error = Location::of_span(lone.file.path, text.whole, rest).error(message);
                return Err(error
                    .note("nothing is fetched; for buffers, list the passes in an `effect.toml`")
                    .into());
            }
            _ => {}
        }
    }
    if let Some(channels) = bind.as_object_mut() {
        channels.retain(|channel, keys| keys.get("from").is_some() && lone.uses(channel));
    }
    manifest.finish(json!({ "shader": lone.file.name(), "bind": bind }), feedback);
    Ok(manifest)
}
