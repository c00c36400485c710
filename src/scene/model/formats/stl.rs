//! STL, binary and ASCII. Its normals are only those of the faces, and often wrong, so they are not read.

use glam::Vec3;

use super::super::soup::{Corner, Soup, check_size};
use super::text::{read_lines, three_numbers};
use crate::diagnostic::{Diagnostic, Location};
use crate::files::decode;

/// A comment of 80 bytes, then the number of triangles.
const HEADER_BYTES: usize = 84;
/// A normal, three vertices and two spare bytes.
const TRIANGLE_BYTES: usize = 50;

pub fn read(path: &str, bytes: &[u8]) -> Result<Soup, Diagnostic> {
    match bytes.split_first_chunk::<HEADER_BYTES>() {
        // Binary files may begin with `solid` too, but their count ends in a byte too small for text.
        // In UTF-16 every other byte is zero, so that goes by its byte-order mark.
        Some((&[.., a, b, c, d @ ..b'\t'], body)) if encoding_rs::Encoding::for_bom(bytes).is_none() => {
            binary(u32::from_le_bytes([a, b, c, d]) as usize, body)
                .map_err(|cause| Location::of_file(path).error(cause))
        }
        _ => ascii(path, &decode(bytes)),
    }
}

fn binary(count: usize, body: &[u8]) -> Result<Soup, String> {
    let records = body.as_chunks::<TRIANGLE_BYTES>().0;
    // An exporter that streams its triangles leaves the count at zero.
    let count = if count == 0 { records.len() } else { count };
    check_size(count)?;
    if records.len() < count {
        return Err(format!("the file is cut short: it holds {} of its {count} triangles", records.len()));
    }
    let mut soup = Soup::default();
    for record in &records[..count] {
        let vertices: [Vec3; 3] = bytemuck::pod_read_unaligned(&record[12..48]);
        let [a, b, c] = vertices.map(|vertex| soup.add_point(vertex.into()).map(Corner::from));
        soup.add_face(&[a?, b?, c?])?;
    }
    Ok(soup)
}

/// Exporters differ in how they spell, space and break the keywords, so little but `vertex` is relied on.
fn ascii(path: &str, text: &str) -> Result<Soup, Diagnostic> {
    let (mut soup, mut face, mut is_whole) = (Soup::default(), Vec::new(), false);
    read_lines(path, text, |words| {
        let mut is_in_name = false;
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") && !is_in_name {
                face.push(soup.add_point(three_numbers(words)?)?.into());
                is_whole = false;
            } else if ["facet", "endloop", "endfacet", "endsolid", "end"].into_iter().any(is) {
                soup.add_face(&face)?;
                face.clear();
                is_whole = !is("facet") || is_whole;
            } else if is("normal") {
                is_whole = false;
            }
            is_in_name = (is_in_name || is("solid") || is("endsolid")) && !is("facet");
        }
        Ok(())
    })?;
    if !is_whole {
        return Err(
            Location::of_file(path).error("the file is cut short, or is not STL: its last facet has no end")
        );
    }
    Ok(soup)
}
