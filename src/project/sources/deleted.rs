//! Deleted files. Each waits in a numbered folder of `shaders/.deleted` until it is brought back.

use std::cmp::Reverse;
use std::fs;

use serde::Serialize;
use utoipa::ToSchema;

use crate::files;
use crate::project::history::milliseconds_now;
use crate::project::{Error, Project, disk};

const FOLDER: &str = "shaders/.deleted";
/// Holds the path that a folder's contents came from.
const ORIGIN: &str = ".from";

#[derive(Serialize, ToSchema)]
pub struct Deleted {
    /// When it was deleted, in milliseconds since 1970.
    pub id: u64,
    /// The file, or the effect's folder, as `/api/files` named it.
    pub path: String,
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl Project {
    /// Deletes a file or an effect's folder, and gives the path that it had.
    pub fn delete_source(&self, name: &str) -> Result<(String, Deleted), Error> {
        let path = self.own_path(name)?;
        self.create(&format!("{FOLDER}/.gitignore"), b"*\n")?;
        let mut id = milliseconds_now();
        while !self.create(&format!("{FOLDER}/{id}/{ORIGIN}"), path.as_bytes())? {
            id += 1;
        }
        let companions = self.companions(&path).into_iter().map(|(path, _)| path);
        for each in [path.clone()].into_iter().chain(companions) {
            self.move_to(&each, &format!("{FOLDER}/{id}/{}", last_part(&each)))?;
        }
        Ok((path, Deleted { id, path: name.to_owned() }))
    }

    /// The newest first.
    pub fn deleted(&self) -> Vec<Deleted> {
        let listed = |name: String| {
            let id = name.parse().ok()?;
            let path = self.origin_of(id)?;
            Some(Deleted {
                id,
                path: path.strip_prefix(self.source_folder())?.trim_start_matches('/').to_owned(),
            })
        };
        let mut all: Vec<_> = disk::names_in(&self.root.join(FOLDER)).filter_map(listed).collect();
        all.sort_by_key(|deleted| Reverse(deleted.id));
        all
    }

    /// Puts a deleted file back, unless another has taken its place, and gives its path.
    pub fn bring_back(&self, id: u64) -> Result<String, Error> {
        let path =
            self.origin_of(id).ok_or_else(|| Error::NotFound(format!("there is no deleted file {id}")))?;
        let (kept, home) = (format!("{FOLDER}/{id}"), files::folder_of(&path));
        let names = disk::names_in(&self.root.join(&kept)).filter(|name| disk::is_plain_name(name));
        let moves: Vec<_> = names.flat_map(|name| files::join(home, &name).map(|to| (name, to))).collect();
        moves.iter().try_for_each(|(_, to)| self.refuse_if_taken(to))?;
        moves.iter().try_for_each(|(name, to)| self.move_to(&format!("{kept}/{name}"), to))?;
        let _ = fs::remove_dir_all(self.root.join(kept));
        Ok(path)
    }

    fn origin_of(&self, id: u64) -> Option<String> {
        let folder = self.root.join(format!("{FOLDER}/{id}"));
        let path = files::join("", &fs::read_to_string(folder.join(ORIGIN)).ok()?).ok()?;
        let is_there = folder.join(last_part(&path)).symlink_metadata().is_ok();
        (is_there && path.split('/').all(disk::is_plain_name)).then_some(path)
    }
}
