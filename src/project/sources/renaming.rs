//! Renaming a file or an effect, so that all that names it still finds it.

use std::path::Path;

use super::{Expect, is_source, is_under};
use crate::files::{self, FileError, Files, SHADERS};
use crate::project::{EffectFile, Error, MANIFEST, PRESETS, Project};
use crate::shader::dialect;

const QUOTES: [char; 2] = ['"', '\''];

/// A name in quotes in one file, and the path of the file that it stands for.
struct Mention {
    file: String,
    name: String,
    target: String,
}

pub struct Renamed {
    /// The paths that have changed.
    pub paths: Vec<String>,
    /// The old name and the new, if it was an effect and still is.
    pub effect: Option<[String; 2]>,
}

impl Project {
    /// Renames a file or an effect's folder.
    pub fn rename_source(&self, name: &str, new_name: &str) -> Result<Renamed, Error> {
        let from = self.own_path(name)?;
        let is_folder = self.root.join(&from).is_dir();
        let main_file = |path: &str| if is_folder { format!("{path}/{MANIFEST}") } else { path.to_owned() };
        let new_main = self.source_path(&main_file(new_name))?;
        let to = if is_folder { files::folder_of(&new_main) } else { &new_main };
        if is_folder && files::folder_of(to) != SHADERS {
            return Err(Error::Refused(format!("an effect's folder has to be directly in `{SHADERS}`")));
        }
        // Neither a built-in file nor another effect may be hidden by it.
        if !matches!(self.read(&new_main, 0), Err(FileError::Missing(_))) {
            return Err(Error::Stale(format!("`{to}` exists already")));
        }
        let [old_effect, new_effect] = [&main_file(&from), &new_main].map(|path| EffectFile::at(path, true));
        let is_taken =
            |name: &str| self.effects().iter().any(|other| other.name == name && other.path != from);
        if let Some(effect) = new_effect.as_ref().filter(|effect| is_taken(&effect.name)) {
            return Err(Error::Stale(format!("there is an effect `{}` already", effect.name)));
        }

        let (mentions, companions) = (self.mentions(), self.companions(&from));
        self.move_to(&from, to)?;
        let mut changed = vec![to.to_owned(), from.clone()];
        let moved =
            |path: &str| if is_under(path, &from) { path.replacen(&from, to, 1) } else { path.to_owned() };
        for Mention { file, name, target } in mentions {
            let mention = Mention { file: moved(&file), name, target: moved(&target) };
            // One that cannot be written now shows as a diagnostic, which says where to mend it.
            changed.extend(self.mend(&mention).unwrap_or_default());
        }
        for ((companion, ending), stem) in companions.iter().zip(dialect::stem(to).into_iter().cycle()) {
            let _ = self.move_to(companion, &format!("{stem}.{ending}"));
        }
        let effect = old_effect.zip(new_effect).map(|(old, new)| [old.name, new.name]);
        if let Some([old, new]) = &effect {
            let presets = format!("{PRESETS}/{old}");
            // Presets that are there already stay, and so do these.
            if self.root.join(&presets).is_dir() {
                let _ = self.move_to(&presets, &format!("{PRESETS}/{new}"));
            }
        }
        Ok(Renamed { paths: changed, effect })
    }

    /// Wherever the project's own files name a shader or a manifest.
    fn mentions(&self) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for file in self.sources_on_disk() {
            let text = self.text(&file).unwrap_or_default();
            for name in text.split(QUOTES).filter(|name| is_source(name) && !name.contains('\n')) {
                let target = self.locate(&file, name);
                mentions.extend(target.map(|target| Mention {
                    file: file.clone(),
                    name: name.to_owned(),
                    target,
                }));
            }
        }
        mentions
    }

    /// Rewrites a mention that no longer leads to its target, and gives the path of its file if it did.
    fn mend(&self, Mention { file, name, target }: &Mention) -> Result<Option<String>, Error> {
        let leads_there = |name: &str| self.locate(file, name).is_ok_and(|found| found == *target);
        let Some(source) = self.source_name(file).filter(|_| !leads_there(name)) else { return Ok(None) };
        let folder = files::folder_of(file);
        let nearby = [folder, SHADERS].into_iter().flat_map(|start| Path::new(target).strip_prefix(start));
        let new_name = nearby
            .filter_map(Path::to_str)
            .find(|name| leads_there(name))
            .map_or_else(|| "../".repeat(Path::new(folder).components().count()) + target, str::to_owned);
        let (mut text, tag) = self.read_source(&source)?;
        for quote in QUOTES {
            text = text.replace(&format!("{quote}{name}{quote}"), &format!("{quote}{new_name}{quote}"));
        }
        Ok(Some(self.write_source(&source, text.as_bytes(), &Expect::Tags(vec![tag]))?.0))
    }
}
