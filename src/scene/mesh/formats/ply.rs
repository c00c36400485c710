//! PLY, binary and ASCII. It has one normal to a vertex, which cannot hold a hard edge, so those are not read.

use std::borrow::Cow;

use glam::DVec3;
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{Payload, Property, PropertyAccess, PropertyAccessResult};

use super::super::soup::{Corner, Soup, check_size};
use crate::diagnostic::{Diagnostic, Location};
use crate::files::decode;

/// What we take from a vertex or a face.
struct Element {
    /// Not a number until the file gives it.
    position: DVec3,
    corners: Option<Vec<u32>>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { position: DVec3::NAN, corners: None }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = || match property {
            Property::Double(number) => number,
            _ => property.to_f32_lossy().map_or(f64::NAN, f64::from),
        };
        match name {
            "x" => self.position.x = number(),
            "y" => self.position.y = number(),
            "z" => self.position.z = number(),
            "vertex_indices" | "vertex_index" => self.corners = property.to_u32_list(),
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub fn read(path: &str, bytes: &[u8]) -> Result<Soup, Diagnostic> {
    let is_binary = bytes.windows(13).take(4096).any(|words| words == b"format binary");
    let as_text = || decode(bytes).replace("\r\n", "\n").replace('\r', "\n").into_bytes();
    let bytes = if is_binary { Cow::from(bytes) } else { Cow::from(as_text()) };
    let unreadable = |error: ParseError| unreadable(path, &bytes, &error);
    let whole_file = |cause: String| Location::of_file(path).error(cause);

    let (parser, mut reader) = (Parser::<Element>::new(), Reader::new(&*bytes));
    let header = parser.read_header(&mut reader).map_err(unreadable)?;
    for (name, element) in &header.elements {
        check_size(if name == "face" { element.count } else { element.count / 3 }).map_err(whole_file)?;
    }
    soup_of(&parser.read_payload(&mut reader, &header).map_err(unreadable)?).map_err(whole_file)
}

fn soup_of(payload: &Payload<Element>) -> Result<Soup, String> {
    let elements = |name: &str| payload.get(name).into_iter().flatten();
    let mut soup = Soup::default();
    for vertex in elements("vertex") {
        soup.add_point(vertex.position)?;
    }
    for face in elements("face") {
        let corners = face.corners.as_ref().ok_or("a face has no `vertex_indices`, or a negative one")?;
        soup.add_face(&corners.iter().copied().map(Corner::from).collect::<Vec<_>>())?;
    }
    Ok(soup)
}

/// The parser's message goes on to show its own insides, so only its first line is kept.
fn unreadable(path: &str, bytes: &[u8], error: &ParseError) -> Diagnostic {
    let line = error.line().unwrap_or(1).max(1);
    let source =
        bytes.split(|&byte| byte == b'\n').nth(line - 1).and_then(|source| str::from_utf8(source).ok());
    let source = format!("{:.200}", source.unwrap_or_default());
    let location = Location { line: line as u32, ..Location::of_span(path, &source, 0..source.len()) };
    let message = error.to_string().replacen(&format!("Line {line}: "), "", 1);
    location.error(format!("cannot read it as PLY: {:.200}", message.lines().next().unwrap_or_default()))
}
