//! Mesh files, told apart by their endings.

use super::soup::Soup;
use crate::diagnostic::{Diagnostic, Location};
use crate::files::{self, Files};
use folder::{MAX_FILE_BYTES, MeshFolder};

mod folder;
mod gltf;
mod mtl;
mod obj;
mod ply;
mod stl;
mod text;

/// How the name of a mesh ends.
pub const ENDINGS: [&str; 5] = ["gltf", "glb", "obj", "stl", "ply"];

/// The first bytes of archives that people rename or forget to unpack.
const ARCHIVES: [(&[u8], &str); 3] =
    [(b"\x1f\x8b\x08", "gzip"), (b"PK\x03\x04", "zip"), (b"\x28\xb5\x2f\xfd", "zstd")];

pub fn read(path: &str, project: &dyn Files) -> Result<Soup, Diagnostic> {
    let whole_file = |cause: String| Location::of_file(path).error(cause);
    let bytes = files::join("", path).and_then(|path| project.read(&path, MAX_FILE_BYTES));
    let bytes = bytes.map_err(|error| whole_file(error.to_string()))?;
    if let Some((_, archive)) = ARCHIVES.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(whole_file(format!("the file is compressed with {archive}; unpack it first")));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(whole_file("this is a Git LFS pointer and not the mesh; run `git lfs pull`".into()));
    }
    let folder = MeshFolder { files: project, path: files::folder_of(path) };
    match path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "obj" => obj::read(path, &bytes, folder),
        "stl" => stl::read(path, &bytes),
        "ply" => ply::read(path, &bytes),
        "gltf" | "glb" => gltf::read(&bytes, folder).map_err(whole_file),
        _ => Err(whole_file(format!("the name of a mesh must end in one of .{}", ENDINGS.join(", .")))),
    }
}
