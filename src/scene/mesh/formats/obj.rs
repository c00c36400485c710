//! Wavefront OBJ: vertices, normals and faces. Materials, groups, lines and curves are passed over.

use std::mem::take;

use glam::Vec3;

use super::super::soup::{Corner, Soup};
use super::{read_lines, three_numbers};
use crate::diagnostic::Diagnostic;
use crate::files::decode;

pub fn read(path: &str, bytes: &[u8]) -> Result<Soup, Diagnostic> {
    let text = decode(bytes);
    // Vertices are read first, since a face may name one that is further down.
    let (mut soup, mut normals) = (Soup::default(), Vec::new());
    read_lines(path, &text, |words| {
        match words.next() {
            Some("v") => drop(soup.add_point(three_numbers(words)?)?),
            // A normal that cannot be read is as good as none: it is worked out from the faces.
            Some("vn") => normals.push(three_numbers(words).unwrap_or_default().as_vec3()),
            _ => {}
        }
        Ok(())
    })?;

    let (mut above, mut face) = (Above::default(), Vec::new());
    // A backslash at the end of a face's line joins the next to it.
    let mut goes_on = false;
    read_lines(path, &text, |words| {
        match if take(&mut goes_on) { Some("f") } else { words.next() } {
            Some("v") => above.points += 1,
            Some("vn") => above.normals += 1,
            Some("f") => {
                for word in words.inspect(|word| goes_on = word.ends_with('\\')).filter(|word| *word != "\\")
                {
                    face.push(corner(word.trim_end_matches('\\'), above, soup.points.len(), &normals)?);
                }
                if !goes_on {
                    soup.add_face(&face)?;
                    face.clear();
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(soup)
}

/// How many there are above a line.
#[derive(Clone, Copy, Default)]
struct Above {
    points: usize,
    normals: usize,
}

/// From `vertex`, `vertex/uv`, `vertex//normal` or `vertex/uv/normal`.
fn corner(word: &str, above: Above, points: usize, normals: &[Vec3]) -> Result<Corner, String> {
    let mut parts = word.split('/');
    let point = parts.next().and_then(|part| index(part, above.points)).filter(|&point| point < points);
    let point = point.ok_or_else(|| format!("`{word:.40}` is none of the {points} vertices"))?;
    let normal = parts.nth(1).and_then(|part| normals.get(index(part, above.normals)?));
    Ok(Corner { point: point as u32, normal: normal.copied().unwrap_or_default() })
}

/// Indices count from 1, or back from the latest when negative.
fn index(word: &str, above: usize) -> Option<usize> {
    let number: isize = word.parse().ok()?;
    if number < 0 { above.checked_add_signed(number) } else { number.unsigned_abs().checked_sub(1) }
}
