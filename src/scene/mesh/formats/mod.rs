//! Mesh files, told apart by their endings.

use bytes::Bytes;
use glam::DVec3;

use super::soup::Soup;
use crate::diagnostic::{Diagnostic, Location};
use crate::files::{self, FileError, Files};

mod gltf;
mod mtl;
mod obj;
mod ply;
mod stl;

/// How the name of a mesh ends.
pub const ENDINGS: [&str; 5] = ["gltf", "glb", "obj", "stl", "ply"];

/// Room for the most triangles in the wordiest format, ASCII STL.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// The first bytes of archives that people rename or forget to unpack.
const ARCHIVES: [(&[u8], &str); 3] =
    [(b"\x1f\x8b\x08", "gzip"), (b"PK\x03\x04", "zip"), (b"\x28\xb5\x2f\xfd", "zstd")];

/// Reads a file by its path from the mesh's folder.
type ReadBeside<'a> = &'a dyn Fn(&str) -> Result<Bytes, FileError>;

pub fn read(path: &str, project: &dyn Files) -> Result<Soup, Diagnostic> {
    let read_in = |folder: &str, name: &str| project.read(&files::join(folder, name)?, MAX_FILE_BYTES);
    let whole_file = |cause: String| Location::of_file(path).error(cause);
    let bytes = read_in("", path).map_err(|error| whole_file(error.to_string()))?;
    if let Some((_, archive)) = ARCHIVES.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(whole_file(format!("the file is compressed with {archive}; unpack it first")));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(whole_file("this is a Git LFS pointer and not the mesh; run `git lfs pull`".into()));
    }
    let read_beside = |name: &str| read_in(files::folder_of(path), name);
    match path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "obj" => obj::read(path, &bytes, &read_beside),
        "stl" => stl::read(path, &bytes),
        "ply" => ply::read(path, &bytes),
        "gltf" | "glb" => gltf::read(&bytes, &read_beside).map_err(whole_file),
        _ => Err(whole_file(format!("the name of a mesh must end in one of .{}", ENDINGS.join(", .")))),
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(if text.contains('\n') { '\n' } else { '\r' })
}

/// Hands `read` the words of each line of a text file, and says on which line it failed.
fn read_lines(
    path: &str,
    text: &str,
    mut read: impl FnMut(&mut dyn Iterator<Item = &str>) -> Result<(), String>,
) -> Result<(), Diagnostic> {
    let mut start = 0;
    for line in lines(text) {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        read(&mut words)
            .map_err(|cause| Location::of_span(path, text, start..start + line.len()).error(cause))?;
        start += line.len() + 1;
    }
    Ok(())
}

/// Some exporters put commas between numbers.
fn number(word: &str) -> Result<f64, String> {
    word.trim_end_matches(',').parse().map_err(|_| format!("`{word:.40}` is not a number"))
}

fn three_numbers(words: &mut dyn Iterator<Item = &str>) -> Result<DVec3, String> {
    let mut next = || number(words.next().ok_or("expected three numbers")?);
    Ok(DVec3::new(next()?, next()?, next()?))
}

/// The triangles of a strip, all facing the way of the first.
fn strip<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners
        .array_windows()
        .enumerate()
        .map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] })
}
