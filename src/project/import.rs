//! Unpacks Shadertoy's JSON into effect folders. Nothing is fetched, and nothing is overwritten.

use std::collections::HashSet;
use std::{fs, io};

use super::{Error, MANIFEST, Project};
use crate::files::{self, SHADERS};
use crate::shader::dialect;

/// A backup of a whole account is a few megabytes.
pub const MAX_EXPORT_BYTES: u64 = 64 << 20;

pub struct Imported {
    /// The new effect.
    pub name: String,
    /// How it differs from what ran on the site.
    pub warnings: Vec<String>,
}

impl Project {
    /// Makes an effect of each shader in `json`, under its title or the first free name after that.
    pub fn import(&self, json: &[u8]) -> Result<Vec<Imported>, Error> {
        if self.lone.is_some() {
            return Err(Error::Refused(
                "an import needs a project's folder, and this is a single effect".to_owned(),
            ));
        }
        if json.len() as u64 > MAX_EXPORT_BYTES {
            return Err(Error::Refused(format!("an export can have at most {} MiB", MAX_EXPORT_BYTES >> 20)));
        }
        let folders = dialect::unpack(&files::decode(json), self).map_err(Error::Refused)?;
        let mut taken: HashSet<_> = self.effects().iter().map(|effect| effect.name.to_lowercase()).collect();
        let mut imported = Vec::new();
        for folder in folders {
            let name = self.make_folder(&folder.name, &mut taken)?;
            // The manifest goes last, so that a running instance finds all the rest when it appears.
            for (file, text) in folder.shaders.into_iter().chain([(MANIFEST.to_owned(), folder.manifest)]) {
                self.create(&format!("{SHADERS}/{name}/{file}"), text.as_bytes())?;
            }
            imported.push(Imported { name, warnings: folder.warnings });
        }
        Ok(imported)
    }

    /// Makes a folder in `shaders/` that was not there, and gives its name.
    fn make_folder(&self, wanted: &str, taken: &mut HashSet<String>) -> Result<String, Error> {
        let cannot = |error: &io::Error| Error::cannot("write in", SHADERS.as_ref(), error);
        let shaders = self.place(SHADERS)?;
        fs::create_dir_all(&shaders).map_err(|error| cannot(&error))?;
        let mut number = 0;
        loop {
            number += 1;
            let name = if number == 1 { wanted.to_owned() } else { format!("{wanted}_{number}") };
            if is_reserved(&name) || !taken.insert(name.clone()) {
                continue;
            }
            match fs::create_dir(shaders.join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => return made.map(|()| name).map_err(|error| cannot(&error)),
            }
        }
    }
}

/// The library's folder, and the names that Windows keeps for devices.
fn is_reserved(name: &str) -> bool {
    let is_port =
        name.len() == 4 && matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "com" | "lpt");
    is_port || matches!(name, "lib" | "con" | "prn" | "aux" | "nul")
}
