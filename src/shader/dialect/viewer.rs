//! `void main`, as the Book of Shaders, glslViewer and glslsandbox write it.

use serde_json::{Value as Json, json};

use super::file::{File, Unit};
use super::implied::{Implied, Lone, Phase};
use super::reader::{Dialect, has_void_main};
use crate::diagnostic::Diagnostics;
use crate::shader::endings::Language;
use crate::shader::glsl::{Host, MOUSE};
use crate::shader::text::Text;
use crate::shader::tokens::line_end;

pub(super) const DIALECT: Dialect = Dialect {
    language: Language::Glsl,
    ending: "frag",
    recognises: has_void_main,
    units,
    manifest: Some(manifest),
};

const DEFINES: [&str; 3] = ["GLSLVIEWER", "GL_OES_standard_derivatives", "GL_EXT_shader_texture_lod"];

/// Those that the engine would not know by their names.
const INPUTS: [(&str, &str); 7] = [
    ("u_delta", "inputs__.iTimeDelta"),
    ("u_date", "inputs__.iDate"),
    ("v_color", "vec4(1)"),
    ("v_normal", "vec3(0, 0, 1)"),
    ("v_position", "vec4(2.0 * frag_coord__.xy / inputs__.iResolution.xy - 1.0, 0, 1)"),
    ("surfaceSize", "(inputs__.iResolution.xy / inputs__.iResolution.y)"),
    ("surfacePosition", "((frag_coord__.xy - 0.5 * inputs__.iResolution.xy) / inputs__.iResolution.y)"),
];

/// The last frame's picture.
const FEEDBACK: [&str; 2] = ["backbuffer", "u_backbuffer"];

const MAX_BUFFERS: usize = 16;

/// A texture that the same file draws, with a macro defined.
struct Buffer {
    texture: String,
    define: String,
}

fn buffers(text: &Text) -> impl Iterator<Item = Buffer> {
    let numbered = |(texture, define)| {
        (0..MAX_BUFFERS)
            .map(move |n| Buffer { texture: format!("{texture}{n}"), define: format!("{define}_{n}") })
    };
    let all = [("u_buffer", "BUFFER"), ("u_doubleBuffer", "DOUBLE_BUFFER")].into_iter().flat_map(numbered);
    all.filter(|buffer| text.has(&[&buffer.texture]) && text.has(&[&buffer.define]))
}

fn units(file: &File) -> Result<Vec<Unit>, Diagnostics> {
    let source = file.glsl_source()?;
    let mut host = Host { defines: DEFINES.map(String::from).into(), ..file.host(&INPUTS) };
    // glslsandbox's runs from 0 to 1.
    host.inputs.push(("mouse".to_owned(), format!("({MOUSE} / vec4(inputs__.iResolution.xy, 1, 1))")));
    let sizes = file.text.after("sampler2D");
    host.inputs
        .extend(sizes.map(|name| (format!("{name}Resolution"), format!("vec2(textureSize({name}, 0))"))));

    let for_buffer = |Buffer { define, .. }| {
        let mut host = Host { entry: Some(define.clone()), ..host.clone() };
        host.defines.push(define);
        host
    };
    let hosts = [host.clone()].into_iter().chain(buffers(&file.text).map(for_buffer));
    Ok(hosts.map(|host| Unit::glsl(source.clone(), host)).collect())
}

fn manifest(lone: &Lone) -> Result<Implied, Diagnostics> {
    let (mut manifest, mut images) = (Implied::new(), lone.textures());
    for Buffer { texture, define } in buffers(&lone.file.text) {
        images.shift_remove(&*texture);
        let size = buffer_size(remark(&lone.file.text, &texture));
        manifest.declare("targets", &texture, json!({ "format": "rgba32float", "size": size }));
        manifest.pass(Phase::Step, json!({ "shader": lone.file.name(), "entry": define, "target": texture }));
    }
    let feedback = FEEDBACK.into_iter().find(|name| images.shift_remove(name));
    if let Some(name) = feedback {
        manifest.declare("targets", name, json!({ "format": "rgba8unorm" }));
    }
    for name in images {
        let named = lone.beside(remark(&lone.file.text, name));
        manifest.chosen_image(lone, name, name, named.as_deref().unwrap_or("test_card"), json!({}));
    }
    manifest.finish(json!({ "shader": lone.file.name(), "entry": "main" }), feedback);
    Ok(manifest)
}

/// The comment after a sampler's declaration, which can give an image's file or a buffer's size.
fn remark<'a>(text: &Text<'a>, name: &str) -> &'a str {
    let declaration = text.find(&["sampler2D", name]);
    let rest =
        declaration.map(|at| text.tokens[at].end).map_or("", |at| &text.whole[at..line_end(text.whole, at)]);
    rest.split_once("//").map_or("", |(_, comment)| comment.trim())
}

/// From `512x256`, or a share of the picture such as `0.5`.
fn buffer_size(remark: &str) -> Json {
    let sides = remark.split_once('x').and_then(|(x, y)| Some([x.parse::<u32>().ok()?, y.parse().ok()?]));
    let share = remark.parse::<f64>().ok().filter(|share| share.is_normal()).unwrap_or(1.0);
    sides.map_or_else(
        || json!(["width", "height"].map(|side| format!("max(1, {side} * {share})"))),
        Json::from,
    )
}
