//! Wavefront OBJ: vertices, normals and faces. Materials, groups, lines and curves are passed over.

use glam::Vec3;

use super::super::soup::{Corner, Soup};
use super::{read_lines, three_numbers};
use crate::diagnostic::Diagnostic;
use crate::files::decode;

pub fn read(path: &str, bytes: &[u8]) -> Result<Soup, Diagnostic> {
    let mut text = decode(bytes);
    // A backslash joins a line to the next.
    if text.contains('\\') {
        text = text.replace("\\\r\n", " ").replace("\\\n", " ");
    }
    let (mut soup, mut normals, mut face) = (Soup::default(), Vec::new(), Vec::new());
    read_lines(path, &text, |words| {
        match words.next() {
            Some("v") => drop(soup.add_point(three_numbers(words)?)?),
            // A normal that cannot be read is as good as none: it is worked out from the faces.
            Some("vn") => normals.push(three_numbers(words).unwrap_or_default().as_vec3()),
            Some("f") => {
                face.clear();
                for word in words {
                    face.push(corner(word, soup.points.len(), &normals)?);
                }
                if face.len() < 3 {
                    return Err("a face needs at least three vertices".into());
                }
                soup.add_face(&face)?;
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(soup)
}

/// From `vertex`, `vertex/uv`, `vertex//normal` or `vertex/uv/normal`.
fn corner(word: &str, points: usize, normals: &[Vec3]) -> Result<Corner, String> {
    let mut parts = word.split('/');
    let point = parts.next().and_then(|part| index(part, points));
    let point =
        point.ok_or_else(|| format!("`{word:.40}` is none of the {points} vertices above this line"))?;
    let normal = parts.nth(1).and_then(|part| index(part, normals.len()));
    Ok(Corner { point: point as u32, normal: normal.map_or(Vec3::ZERO, |normal| normals[normal]) })
}

/// Indices count from 1, or back from the latest when negative.
fn index(word: &str, count: usize) -> Option<usize> {
    let number: isize = word.parse().ok()?;
    let index =
        if number < 0 { count.checked_add_signed(number) } else { number.unsigned_abs().checked_sub(1) };
    index.filter(|&index| index < count)
}
