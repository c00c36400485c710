//! The files that file parameters name: which the project has, and taking in new ones.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use image::ImageFormat;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use utoipa::ToSchema;

use super::{Builtin, Error, Project, disk};
use crate::files::{self, Tracked, ends_in};
use crate::params::is_within;
use crate::scene::{MESH_ENDINGS, MeshRequest, load_mesh};
use crate::{sound, video};

/// Of one upload.
pub const MAX_UPLOAD_BYTES: u64 = 256 << 20;

const MESHES: &str = "meshes";
/// The endings of what a mesh may name, besides images.
const MESH_PARTS: [&str; 2] = ["bin", "mtl"];

/// One kind of file that a parameter can name.
#[derive(Serialize, ToSchema)]
pub struct Assets {
    /// `image`, `mesh`, `sound` or `video`.
    pub kind: &'static str,
    /// Where uploads land, from the project's root.
    pub folder: &'static str,
    /// Without their dots.
    pub endings: Vec<&'static str>,
    /// From the project's root.
    pub files: Vec<String>,
}

/// With no files listed yet.
fn kinds() -> [Assets; 4] {
    let images =
        ImageFormat::all().filter(ImageFormat::reading_enabled).flat_map(ImageFormat::extensions_str);
    let kind = |kind, folder, endings| Assets { kind, folder, endings, files: Vec::new() };
    [
        kind("image", "images", images.copied().collect()),
        kind("mesh", MESHES, MESH_ENDINGS.into()),
        kind("sound", "sounds", sound::ENDINGS.into()),
        kind("video", "videos", video::ENDINGS.into()),
    ]
}

pub(super) fn folders() -> impl Iterator<Item = &'static str> {
    kinds().into_iter().map(|assets| assets.folder)
}

/// Where an upload goes.
#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Filing {
    /// In the folder for its kind. Only the last part of its name counts.
    #[default]
    Kind,
    /// The same, in a new folder of its own, where the files that it names have room.
    Folder,
    /// At its name, which is the path of a file that a mesh lacks.
    Path,
}

/// A file on its way in. Nothing of it stays unless it is finished.
pub struct Upload {
    project: Project,
    draft: NamedTempFile,
    folder: &'static str,
    name: String,
    filing: Filing,
}

impl Project {
    /// The project's own files of each kind, then the built-in ones.
    pub fn assets(&self) -> [Assets; 4] {
        // The folders around a lone shader are not searched.
        let depth = if self.lone.is_some() { 1 } else { disk::MAX_DEPTH };
        let uploaded = folders().flat_map(|folder| disk::files_under(&self.root, folder, disk::MAX_DEPTH));
        let builtin = Builtin::source_paths().map(String::from);
        let paths: IndexSet<_> =
            uploaded.chain(disk::files_under(&self.root, "", depth)).chain(builtin).collect();
        kinds().map(|assets| Assets {
            files: paths.iter().filter(|path| ends_in(path, &assets.endings)).cloned().collect(),
            ..assets
        })
    }

    /// The paths in its folder at which a mesh looks for a file and finds none. Those may name more. Takes seconds.
    pub fn lacking_for(&self, mesh: &str) -> Vec<String> {
        let (files, folder) = (Tracked::new(Arc::new(self.clone())), files::folder_of(mesh));
        // Whatever else is wrong with it is told when it is used.
        let _ = load_mesh(&MeshRequest { name: mesh.into(), ..Default::default() }, &files);
        let found = files.found();
        files.asked().into_iter().filter(|path| is_within(path, folder) && !found.contains(path)).collect()
    }

    pub fn begin_upload(&self, name: &str, filing: Filing) -> Result<Upload, Error> {
        let folder = match filing {
            Filing::Path => check_mesh_part(name).map(|()| MESHES)?,
            Filing::Kind | Filing::Folder => folder_for(name)?,
        };
        let place = self.place(folder)?;
        let draft = std::fs::create_dir_all(&place).and_then(|()| disk::draft(&place.join("upload")));
        let draft = draft.map_err(|error| Error::cannot("write in", folder.as_ref(), &error))?;
        Ok(Upload { project: self.clone(), draft, folder, name: name.to_owned(), filing })
    }
}

fn folder_for(name: &str) -> Result<&'static str, Error> {
    let kind = kinds().into_iter().find(|assets| ends_in(name, &assets.endings));
    kind.map(|assets| assets.folder).ok_or_else(|| {
        let endings = kinds().map(|assets| assets.endings).concat().join(", .");
        Error::Refused(format!("`{name:.100}` cannot be uploaded; its name must end in one of .{endings}"))
    })
}

fn check_mesh_part(path: &str) -> Result<(), Error> {
    let [images, ..] = kinds();
    let is_part = ends_in(path, &MESH_PARTS) || ends_in(path, &images.endings);
    let is_plain = files::join("", path)? == path && path.split('/').all(disk::is_plain_name);
    if is_part && is_plain && is_within(path, MESHES) {
        return Ok(());
    }
    let endings = MESH_PARTS.join(" or .");
    Err(Error::Refused(format!(
        "`{path:.100}` is not the path of an image or a .{endings} file in `{MESHES}`"
    )))
}

impl Upload {
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let written = self.draft.as_file_mut().write_all(bytes);
        written.map_err(|error| Error::cannot("write in", self.folder.as_ref(), &error))
    }

    /// Gives its path: the first that is free, or that holds the same bytes already.
    pub fn finish(self) -> Result<String, Error> {
        let Self { project, draft, folder, name, filing } = self;
        let (stem, ending) = disk::safe_stem_and_ending(&name);
        let numbered = disk::numbered(&stem).map(|stem| format!("{folder}/{stem}"));
        let is_free = |home: &String| project.root.join(home).symlink_metadata().is_err();
        let paths: Box<dyn Iterator<Item = String>> = match filing {
            Filing::Kind => Box::new(numbered.map(|path| format!("{path}.{ending}"))),
            Filing::Folder => {
                Box::new(numbered.filter(is_free).map(|home| format!("{home}/{stem}.{ending}")))
            }
            Filing::Path => Box::new(std::iter::once(name.clone())),
        };
        let failed = |error: io::Error| Error::cannot("write in", folder.as_ref(), &error);
        refuse_empty(&name, draft.as_file().metadata().map_err(failed)?.len())?;
        let mut draft = disk::finished(draft).map_err(failed)?;
        for path in paths {
            let place = project.place(&path)?;
            std::fs::create_dir_all(disk::folder_of(&place)).map_err(failed)?;
            match draft.persist_noclobber(&place) {
                Ok(()) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.path,
                Err(other) => return Err(failed(other.error)),
            }
            if have_same_bytes(&draft, &place).unwrap_or(false) {
                return Ok(path);
            }
        }
        Err(Error::Stale(format!("`{name}` exists already")))
    }
}

pub(super) fn refuse_empty(name: &str, bytes: u64) -> Result<(), Error> {
    if bytes == 0 { Err(Error::Refused(format!("`{name:.100}` is empty"))) } else { Ok(()) }
}

fn have_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let bytes = |path| File::open(path).map(|file| BufReader::new(file).bytes().map_while(Result::ok));
    Ok(a.metadata()?.len() == b.metadata()?.len() && bytes(a)?.eq(bytes(b)?))
}
