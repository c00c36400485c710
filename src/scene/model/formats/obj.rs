//! Wavefront OBJ: vertices with their colours, normals and UVs, faces, and materials. Groups, lines and curves are
//! passed over.

use std::mem::take;

use glam::{DVec3, Vec2, Vec3};

use super::super::paint::{Coat, Paint};
use super::super::soup::{Corner, Soup};
use super::folder::MeshFolder;
use super::mtl::{Finish, Materials};
use super::text::{joined, number, read_lines, three_numbers};
use crate::diagnostic::Diagnostic;
use crate::files::decode;

/// All that a face can name.
#[derive(Default)]
struct Vertices {
    /// One for each point.
    colors: Vec<Option<DVec3>>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
}

/// Of what the lines above a face have given.
#[derive(Clone, Copy, Default)]
struct Counts {
    points: usize,
    normals: usize,
    uvs: usize,
}

pub fn read(path: &str, bytes: &[u8], beside: MeshFolder) -> Result<Soup, Diagnostic> {
    let text = decode(bytes);
    // Vertices are read first, since a face may name one that is further down.
    let (mut soup, mut vertices, mut materials) =
        (Soup::default(), Vertices::default(), Materials::default());
    read_lines(path, &text, |words| {
        match words.next() {
            Some("v") => {
                soup.add_point(three_numbers(words)?)?;
                vertices.colors.push(color(words));
            }
            // A normal that cannot be read is as good as none: it is worked out from the faces.
            Some("vn") => vertices.normals.push(three_numbers(words).unwrap_or_default().as_vec3()),
            Some("vt") => vertices.uvs.push(uv(words)),
            // One name, which may have spaces in it, or several.
            Some("mtllib") => {
                for file in joined(words).split_inclusive(".mtl ") {
                    if let Err(cause) = materials.add(file.trim(), beside) {
                        soup.textures.problem.get_or_insert(cause);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    })?;

    let (mut above, mut face, mut finish) = (Counts::default(), Vec::new(), Finish::BARE);
    // A backslash at the end of a face's line joins the next to it.
    let mut goes_on = false;
    read_lines(path, &text, |words| {
        match if take(&mut goes_on) { Some("f") } else { words.next() } {
            Some("v") => above.points += 1,
            Some("vn") => above.normals += 1,
            Some("vt") => above.uvs += 1,
            Some("usemtl") => finish = materials.finish(&joined(words), beside, &mut soup.textures),
            Some("f") => {
                for word in words.inspect(|word| goes_on = word.ends_with('\\')).filter(|word| *word != "\\")
                {
                    face.push(vertices.corner(word.trim_end_matches('\\'), above, finish)?);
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

/// Scanners write one after the position, from 0 to 1 or to 255.
fn color(words: &mut dyn Iterator<Item = &str>) -> Option<DVec3> {
    let mut words = words.peekable();
    words.peek()?;
    three_numbers(&mut words).ok().map(|color| if color.max_element() > 1.0 { color / 255.0 } else { color })
}

fn uv(words: &mut dyn Iterator<Item = &str>) -> Vec2 {
    let mut next = || words.next().and_then(|word| number(word).ok()).unwrap_or_default() as f32;
    Vec2::new(next(), next())
}

impl Vertices {
    /// From `vertex`, `vertex/uv`, `vertex//normal` or `vertex/uv/normal`.
    fn corner(
        &self,
        word: &str,
        above: Counts,
        Finish { color, coat, placement }: Finish,
    ) -> Result<Corner, String> {
        let mut parts = word.split('/');
        let mut next = |above| index(parts.next()?, above);
        let point = next(above.points).filter(|&point| point < self.colors.len());
        let point =
            point.ok_or_else(|| format!("`{word:.40}` is none of the {} vertices", self.colors.len()))?;
        let uv = next(above.uvs).and_then(|uv| self.uvs.get(uv)).map(|&uv| placement.transform_point2(uv));
        // The file's v runs upward.
        let uv = uv.map_or(Vec2::ZERO, |uv| uv.with_y(1.0 - uv.y));
        let normal =
            next(above.normals).and_then(|normal| self.normals.get(normal)).copied().unwrap_or_default();
        let paint = match self.colors[point] {
            Some(own) => Paint::new(uv, own * color, if coat == Coat::BARE { Coat::PLAIN } else { coat }),
            None => Paint::new(uv, color, coat),
        };
        Ok(Corner { point: point as u32, normal, paint })
    }
}

/// Indices count from 1, or back from the latest when negative.
fn index(word: &str, above: usize) -> Option<usize> {
    let number: isize = word.parse().ok()?;
    if number < 0 { above.checked_add_signed(number) } else { number.unsigned_abs().checked_sub(1) }
}
