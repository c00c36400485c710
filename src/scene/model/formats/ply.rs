//! PLY, binary and ASCII. It has one normal to a vertex, which cannot hold a hard edge, so those are not read.

use glam::{DVec3, Vec2};
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Payload, Property, PropertyAccess, PropertyAccessResult, PropertyType,
    ScalarType,
};

use super::super::paint::{Coat, Paint};
use super::super::soup::{Corner, Soup, check_size, strip};
use super::text::{self, number, read_lines};
use crate::diagnostic::{Diagnostic, Location};
use crate::files::decode;

const END_OF_HEADER: &str = "end_header";

/// What we take from a vertex, a face or a list of strips.
struct Element {
    /// Not a number until the file gives it.
    position: DVec3,
    /// Likewise, and in the file's own units.
    color: DVec3,
    /// An index of -1, which ends a strip, is `u32::MAX` here.
    corners: Option<Vec<u32>>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { position: DVec3::NAN, color: DVec3::NAN, corners: None }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = || match property {
            Property::Double(number) => number,
            _ => property.to_f32_lossy().map_or(f64::NAN, f64::from),
        };
        match (name, &property) {
            ("x", _) => self.position.x = number(),
            ("y", _) => self.position.y = number(),
            ("z", _) => self.position.z = number(),
            ("red" | "diffuse_red", _) => self.color.x = number(),
            ("green" | "diffuse_green", _) => self.color.y = number(),
            ("blue" | "diffuse_blue", _) => self.color.z = number(),
            ("vertex_indices" | "vertex_index", Property::ListInt(indices)) => {
                self.corners = Some(indices.iter().map(|index| index.cast_unsigned()).collect());
            }
            ("vertex_indices" | "vertex_index", _) => self.corners = property.to_u32_list(),
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub fn read(path: &str, bytes: &[u8]) -> Result<Soup, Diagnostic> {
    let whole_file = |cause: String| Location::of_file(path).error(cause);
    let find =
        |word: &str| bytes.windows(word.len()).take(1 << 20).position(|found| found == word.as_bytes());
    let binary_from =
        find("binary_").zip(find(END_OF_HEADER)).filter(|(format, end)| format < end).map(|(_, end)| {
            bytes[end..]
                .iter()
                .position(|&byte| byte == b'\n')
                .map_or(bytes.len(), |newline| end + newline + 1)
        });
    let header = header(path, &decode(&bytes[..binary_from.unwrap_or(bytes.len())]))?;
    for (name, element) in &header.elements {
        check_size(if name == "face" { element.count } else { element.count / 3 }).map_err(whole_file)?;
    }
    let payload = match binary_from.filter(|_| header.encoding != Encoding::Ascii) {
        Some(start) => {
            let payload = Parser::new().read_payload(&mut Reader::new(&bytes[start..]), &header);
            payload.map_err(|error| whole_file(unreadable(&error)))?
        }
        None => ascii(path, &decode(bytes), &header)?,
    };
    soup_of(&payload, white(&header)).map_err(whole_file)
}

/// Exporters leave all sorts of lines here, so any that declares nothing is shown to the parser as a comment.
fn header(path: &str, text: &str) -> Result<Header, Diagnostic> {
    let end =
        text::lines(text).position(|line| line.trim() == END_OF_HEADER).map_or(usize::MAX, |last| last + 1);
    let lines: Vec<_> = text::lines(text).take(end).collect();
    let tidy = |line: &&str| match line.split_whitespace().next() {
        Some("format" | "element" | "property" | END_OF_HEADER) => format!("{}\n", line.trim()),
        _ => "comment\n".to_owned(),
    };
    let tidied: String = ["ply\n".to_owned()].into_iter().chain(lines.iter().skip(1).map(tidy)).collect();
    Parser::<Element>::new().read_header(&mut Reader::new(tidied.as_bytes())).map_err(|error| {
        let line = error.line().unwrap_or(1).clamp(1, lines.len());
        let source = format!("{:.200}", lines[line - 1]);
        Location { line: line as u32, ..Location::of_span(path, &source, 0..source.len()) }
            .error(unreadable(&error))
    })
}

/// The library takes no blank line, and no number such as `.5` or `nan`, all of which viewers do.
fn ascii(path: &str, text: &str, header: &Header) -> Result<Payload<Element>, Diagnostic> {
    let mut payload: Payload<Element> =
        header.elements.keys().map(|name| (name.clone(), Vec::new())).collect();
    let mut expected =
        header.elements.values().flat_map(|kind| std::iter::repeat_n(kind, kind.count)).peekable();
    let (mut is_past_header, mut numbers) = (false, Vec::new());
    read_lines(path, text, |words| {
        let Some(kind) = expected.peek().filter(|_| is_past_header) else {
            is_past_header |= words.next() == Some(END_OF_HEADER);
            return Ok(());
        };
        for word in words {
            numbers.push(number(word)?);
        }
        if let Some(element) = element(kind, &numbers) {
            payload[&kind.name].push(element);
            numbers.clear();
            expected.next();
        }
        Ok(())
    })?;
    expected.next().map_or(Ok(payload), |kind| {
        Err(Location::of_file(path).error(format!("the file is cut short: a `{}` is missing", kind.name)))
    })
}

/// `None` until there are enough numbers.
fn element(kind: &ElementDef, mut numbers: &[f64]) -> Option<Element> {
    let mut element = Element::new();
    for (name, property) in &kind.properties {
        let first = *numbers.split_off_first()?;
        let value = match property.data_type {
            PropertyType::Scalar(_) => Property::Double(first),
            PropertyType::List(..) => Property::ListInt(
                numbers.split_off(..first as usize)?.iter().map(|&item| item as i32).collect(),
            ),
        };
        element.set_property(name, value);
    }
    Some(element)
}

/// The number that stands for a full channel of colour.
fn white(header: &Header) -> f64 {
    let mut properties = header.elements.values().flat_map(|element| &element.properties);
    match properties.find(|(name, _)| name.ends_with("red")).map(|(_, red)| &red.data_type) {
        Some(PropertyType::Scalar(ScalarType::Float | ScalarType::Double)) => 1.0,
        Some(PropertyType::Scalar(ScalarType::UShort)) => 65535.0,
        _ => 255.0,
    }
}

fn soup_of(payload: &Payload<Element>, white: f64) -> Result<Soup, String> {
    let elements = |name: &str| payload.get(name).into_iter().flatten();
    let mut soup = Soup::default();
    for vertex in elements("vertex") {
        soup.add_point(vertex.position)?;
    }
    let corner = |point: u32, face_color: DVec3| {
        let own = payload.get("vertex").and_then(|vertices| vertices.get(point as usize)).map(|it| it.color);
        let color = own.into_iter().chain([face_color]).find(|color| color.is_finite());
        let paint = color.map(|color| Paint::new(Vec2::ZERO, color / white, Coat::PLAIN));
        Corner { paint: paint.unwrap_or_default(), ..point.into() }
    };
    for face in elements("face") {
        let corners = face.corners.as_ref().ok_or("a face has no `vertex_indices`, or a negative one")?;
        soup.add_face(&corners.iter().map(|&point| corner(point, face.color)).collect::<Vec<_>>())?;
    }
    let strips = elements("tristrips").flat_map(|strips| &strips.corners);
    for triangle in strips.flat_map(|corners| corners.split(|&corner| corner == u32::MAX)).flat_map(strip) {
        soup.add_face(&triangle.map(|point| corner(point, DVec3::NAN)))?;
    }
    Ok(soup)
}

/// The parser's message goes on to show its own insides, so only its first line is kept.
fn unreadable(error: &ParseError) -> String {
    let message = error.to_string().replacen(&format!("Line {}: ", error.line().unwrap_or(1)), "", 1);
    format!("cannot read it as PLY: {:.200}", message.lines().next().unwrap_or_default())
}
