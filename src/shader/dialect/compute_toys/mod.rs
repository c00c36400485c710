//! compute.toys: compute entry points that run in order, over a prelude, with sliders and images in a JSON file.

mod directives;
mod includes;
mod older;
mod passes;
mod settings;

use self::directives::Directives;
use self::settings::Settings;
use super::file::{File, Unit};
use super::reader::Dialect;
use crate::diagnostic::Diagnostics;
use crate::shader::endings::Language;
use crate::shader::source::Edit;
use crate::shader::text::Text;
use crate::shader::wgsl::with_constants_written_out;

pub(super) const DIALECT: Dialect =
    Dialect { language: Language::Wgsl, ending: "wgsl", recognises, units, manifest: Some(passes::manifest) };

/// The prelude's private variables, each with what fills it. A shader that names none is bound nothing for them.
const PRIVATE: [(&str, &str); 3] = [
    ("mouse", "read_mouse__();"),
    ("dispatch", "dispatch.id = dispatch__;"),
    ("_keyboard", "read_keyboard__();"),
];

fn recognises(text: &Text) -> bool {
    let has_directive = ["storage", "workgroup_count", "dispatch_once", "dispatch_count"]
        .into_iter()
        .any(|directive| text.has(&["#", directive]));
    // Ordinary WGSL declares its own `screen`: as a variable, as a parameter, or in an include.
    let is_parameter = |run: &[&str]| run[..2] == ["screen", ":"] && run[2].starts_with("texture");
    let may_declare = text.has(&["var", "screen"])
        || text.words.windows(3).any(is_parameter)
        || text.has(&[".", "wgsl", "\""]);
    let is_texture = |run: &[&str]| run[0].starts_with("texture") && run[1..] == ["(", "screen"];
    let uses_screen = text.words.windows(3).any(is_texture);
    has_directive || (text.has(&["@", "workgroup_size"]) && uses_screen && !may_declare)
}

fn units(file: &File) -> Result<Vec<Unit>, Diagnostics> {
    let (source, directives) = Directives::read(file)?;
    let source = source.edited(&directives.edits);
    let source = source.edited(&older::respellings(&Text::new(&source.text, Language::Wgsl)));
    let (text, settings) = (Text::new(&source.text, Language::Wgsl), Settings::read(file)?);
    let start: String = PRIVATE.iter().filter(|(name, _)| text.has(&[name])).map(|(_, fill)| *fill).collect();
    let mut edits: Vec<_> = entry_bodies(&text).map(|at| Edit::insertion(at, &*start)).collect();
    let prelude =
        include_str!("prelude.wgsl").split_inclusive('\n').filter(|line| older::is_wanted(line, &text));
    let prelude = prelude.collect::<String>().replace("PASS_FORMAT", settings.pass_format());
    edits.push(Edit::insertion(source.text.len(), format!("\n{prelude}{}", settings.custom(&text))));
    Ok(vec![Unit::Wgsl(with_constants_written_out(source.edited(&edits)))])
}

/// Where the statements of each entry point begin.
fn entry_bodies(text: &Text) -> impl Iterator<Item = usize> {
    let mut is_entry = false;
    text.words.windows(2).zip(text.tokens.iter().skip(1)).filter_map(move |(pair, token)| {
        is_entry |= pair == ["@", "compute"];
        (token.is(b'{') && std::mem::take(&mut is_entry)).then_some(token.end)
    })
}
