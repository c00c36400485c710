//! The files that file parameters name: which the project has, and taking in new ones.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use image::ImageFormat;
use indexmap::IndexSet;
use serde::Serialize;
use tempfile::NamedTempFile;
use utoipa::ToSchema;

use super::{Builtin, Error, Project, disk};
use crate::scene::MESH_ENDINGS;
use crate::{sound, video};

/// Of one upload.
pub const MAX_UPLOAD_BYTES: u64 = 256 << 20;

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
        kind("mesh", "meshes", MESH_ENDINGS.into()),
        kind("sound", "sounds", sound::ENDINGS.into()),
        kind("video", "videos", video::ENDINGS.into()),
    ]
}

pub(super) fn folders() -> impl Iterator<Item = &'static str> {
    kinds().into_iter().map(|assets| assets.folder)
}

impl Assets {
    fn takes(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, ending)| self.endings.contains(&&*ending.to_lowercase()))
    }
}

/// A file on its way in. Nothing of it stays unless it is finished.
pub struct Upload {
    project: Project,
    draft: NamedTempFile,
    /// The path that it would like, less its ending.
    stem: String,
    ending: String,
}

impl Project {
    /// The project's own files of each kind, then the built-in ones.
    pub fn assets(&self) -> [Assets; 4] {
        // The folders around a lone shader are none of our business.
        let depth = if self.lone.is_some() { 1 } else { disk::MAX_DEPTH };
        let uploaded = folders().flat_map(|folder| disk::files_under(&self.root, folder, disk::MAX_DEPTH));
        let builtin = Builtin::source_paths().map(String::from);
        let paths: IndexSet<_> =
            uploaded.chain(disk::files_under(&self.root, "", depth)).chain(builtin).collect();
        kinds().map(|assets| Assets {
            files: paths.iter().filter(|path| assets.takes(path)).cloned().collect(),
            ..assets
        })
    }

    /// Only the last part of `name` counts, so the file lands in the folder for its kind whatever it is called.
    pub fn begin_upload(&self, name: &str) -> Result<Upload, Error> {
        let Some(Assets { folder, .. }) = kinds().into_iter().find(|assets| assets.takes(name)) else {
            let endings = kinds().map(|assets| assets.endings).concat().join(", .");
            return Err(Error::Refused(format!(
                "`{name:.100}` cannot be uploaded; its name must end in one of .{endings}"
            )));
        };
        let (stem, ending) = disk::safe_stem_and_ending(name);
        let place = self.place(folder)?;
        let draft = std::fs::create_dir_all(&place).and_then(|()| disk::draft(&place.join(&stem)));
        let draft = draft.map_err(|error| Error::cannot("write in", folder.as_ref(), &error))?;
        Ok(Upload { project: self.clone(), draft, stem: format!("{folder}/{stem}"), ending })
    }
}

impl Upload {
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.draft
            .as_file_mut()
            .write_all(bytes)
            .map_err(|error| Error::cannot("write", self.stem.as_ref(), &error))
    }

    /// Gives its path: the first by its name that is free, or that holds the same bytes already.
    pub fn finish(self) -> Result<String, Error> {
        let Self { project, draft, stem, ending } = self;
        let failed = |error: io::Error| Error::cannot("write", stem.as_ref(), &error);
        let mut draft = disk::finished(draft).map_err(failed)?;
        let mut paths = disk::numbered(&stem).map(|stem| format!("{stem}.{ending}"));
        loop {
            let path = paths.next().unwrap_or_default();
            let place = project.place(&path)?;
            match draft.persist_noclobber(&place) {
                Ok(()) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.path,
                Err(other) => return Err(failed(other.error)),
            }
            if have_same_bytes(&draft, &place).unwrap_or(false) {
                return Ok(path);
            }
        }
    }
}

fn have_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let bytes = |path| File::open(path).map(|file| BufReader::new(file).bytes().map_while(Result::ok));
    Ok(a.metadata()?.len() == b.metadata()?.len() && bytes(a)?.eq(bytes(b)?))
}
