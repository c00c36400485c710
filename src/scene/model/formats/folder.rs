//! Where a mesh finds the files that it names.

use bytes::Bytes;

use crate::files::{self, FileError, Files};

/// Room for the most triangles in the wordiest format, ASCII STL.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// A folder that stands for `..`. An upload puts there what the mesh names outside its folder, so that two meshes
/// that both name `../textures/x.png` each keep their own.
const UP: &str = "_up";

#[derive(Clone, Copy)]
pub struct MeshFolder<'a> {
    pub files: &'a dyn Files,
    pub path: &'a str,
}

impl MeshFolder<'_> {
    pub fn read(self, name: &str) -> Result<Bytes, FileError> {
        let read = |name: &str| self.files.read(&files::join(self.path, name)?, MAX_FILE_BYTES);
        let inside: Vec<_> =
            name.split(['/', '\\']).map(|part| if part == ".." { UP } else { part }).collect();
        match inside.contains(&UP).then(|| read(&inside.join("/"))) {
            None | Some(Err(FileError::Missing(_) | FileError::Outside(_))) => read(name),
            Some(found) => found,
        }
    }
}
