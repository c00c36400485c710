//! PLY, binary and ASCII. It has one normal to a vertex, which cannot hold a hard edge, so those are not read.

use std::borrow::Cow;
use std::fmt::Display;

use glam::DVec3;
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use super::super::soup::{Corner, Soup, check_size};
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

pub fn read(bytes: &[u8]) -> Result<Soup, String> {
    let is_binary = bytes.windows(13).take(4096).any(|words| words == b"format binary");
    let bytes = if is_binary { Cow::from(bytes) } else { Cow::from(decode(bytes).into_bytes()) };
    let (parser, mut reader) = (Parser::<Element>::new(), Reader::new(&*bytes));
    let header = parser.read_header(&mut reader).map_err(unreadable)?;
    for (name, element) in &header.elements {
        check_size(if name == "face" { element.count } else { element.count / 3 })?;
    }
    let payload = parser.read_payload(&mut reader, &header).map_err(unreadable)?;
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

fn unreadable(error: impl Display) -> String {
    format!("cannot read it as PLY: {:.300}", error.to_string())
}
