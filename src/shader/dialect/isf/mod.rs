//! The Interactive Shader Format, versions 1 and 2: GLSL after a comment in JSON that lists its inputs and passes.

mod header;
mod inputs;
mod passes;

use self::header::Header;
use super::file::{File, Unit};
use super::reader::{Dialect, is_not_shadertoy};
use crate::diagnostic::Diagnostics;
use crate::files::FileError;
use crate::shader::endings::{Language, VERTEX, stem};
use crate::shader::glsl::Host;
use crate::shader::source::{Edit, Part, Source};
use crate::shader::text::Text;

pub(super) const DIALECT: Dialect =
    Dialect { language: Language::Glsl, ending: "fs", recognises, units, manifest: Some(passes::manifest) };

const INPUTS: [(&str, &str); 5] = [
    ("RENDERSIZE", "inputs__.iResolution.xy"),
    ("TIME", "inputs__.iTime"),
    ("TIMEDELTA", "inputs__.iTimeDelta"),
    ("FRAMEINDEX", "inputs__.iFrame"),
    ("DATE", "inputs__.iDate"),
];

const PRELUDE: &str = include_str!("prelude.glsl");

fn recognises(text: &Text) -> bool {
    header::find(text.whole).is_some() && is_not_shadertoy(text)
}

fn units(file: &File) -> Result<Vec<Unit>, Diagnostics> {
    let source = Source::load(file.path, file.files)?;
    let header = Header::read(file.path, &source.text)?;
    let mut host = file.host(&INPUTS);
    host.inputs.extend(header.images().into_iter().flat_map(image_inputs));
    let declarations = inputs::declarations(&header)?;
    let placed =
        declarations.iter().map(|(name, text)| Part::Added(text.clone().into(), header.place_of(name)));
    let rest = [Part::Added(PRELUDE.into(), 0..0), Part::Kept(0..source.text.len())];
    let fragment = source.rearranged(&placed.chain(rest).collect::<Vec<_>>());

    let Some(path) = vertex_path(file) else { return Ok(vec![Unit::glsl(fragment, host)]) };
    let declarations: String = declarations.iter().map(|(_, text)| &**text).collect();
    let text = [&declarations, PRELUDE, include_str!("vertex.glsl")].concat();
    let vertex = Source::load(&path, file.files)?.edited(&[Edit::insertion(0, text)]);
    Ok(vec![
        Unit::glsl(fragment, Host { vertex: Some(vertex.clone()), ..host.clone() }),
        Unit::glsl(vertex, Host { is_vertex: true, entry: Some("vertex".to_owned()), ..host }),
    ])
}

/// Hosts declare these for each image, and some shaders have come to rely on them.
fn image_inputs(name: &str) -> [(String, String); 3] {
    let size = format!("vec2(textureSize({name}, 0))");
    [
        (format!("_{name}_imgRect"), format!("vec4(0, 0, {size})")),
        (format!("_{name}_imgSize"), size),
        (format!("_{name}_flip"), "false".to_owned()),
    ]
}

fn vertex_path(file: &File) -> Option<String> {
    let stem = stem(file.path)?;
    let paths = [VERTEX.to_owned(), VERTEX.to_uppercase()].map(|ending| format!("{stem}.{ending}"));
    paths.into_iter().find(|path| !matches!(file.files.read(path, 0), Err(FileError::Missing(_))))
}
