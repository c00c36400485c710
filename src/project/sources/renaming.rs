//! Renaming a file or an effect, so that all that names it still finds it.

use std::path::Path;

use super::{NewName, is_source};
use crate::files::{self, FileError, Files, SHADERS};
use crate::params::is_within;
use crate::project::{CONFIG, EffectFile, Error, MANIFEST, PRESETS, Project, disk};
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
    /// If it was an effect, and now is one of another name.
    pub effect: Option<NewName>,
    /// What could not follow, and why.
    pub warnings: Vec<String>,
}

impl Renamed {
    /// Takes the outcome of changing one more file. The rename itself stands, whatever that is.
    fn note(&mut self, path: &str, has_changed: Result<bool, Error>) {
        match has_changed {
            Ok(true) => self.paths.push(path.to_owned()),
            Ok(false) => {}
            Err(error) => self.warnings.push(format!("`{path}` keeps the old name: {error}")),
        }
    }
}

impl Project {
    /// Renames a file or an effect's folder.
    pub fn rename_source(&self, name: &str, new_name: &str) -> Result<Renamed, Error> {
        let from = self.own_path(name)?;
        if new_name.contains(QUOTES) {
            return Err(Error::Refused(
                "a name cannot hold quotes, since other files put it between them".into(),
            ));
        }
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
        let effect = old_effect.zip(new_effect).map(|(old, new)| NewName { old: old.name, new: new.name });
        let effect = effect.filter(|NewName { old, new }| old != new);
        let mut renamed = Renamed { paths: vec![to.to_owned(), from.clone()], effect, warnings: Vec::new() };
        let moved =
            |path: &str| if is_within(path, &from) { path.replacen(&from, to, 1) } else { path.to_owned() };
        for Mention { file, name, target } in mentions {
            let mention = Mention { file: moved(&file), name, target: moved(&target) };
            renamed.note(&mention.file, self.mend(&mention));
        }
        if let Some(stem) = dialect::stem(to) {
            for (companion, ending) in companions {
                let moved = self.move_to(&companion, &format!("{stem}.{ending}"));
                renamed.note(&companion, moved.map(|()| true));
            }
        }
        if let Some(name) = renamed.effect.clone() {
            self.follow_effect(&name, &mut renamed);
        }
        Ok(renamed)
    }

    fn follow_effect(&self, name: &NewName, renamed: &mut Renamed) {
        let folder = format!("{PRESETS}/{}", name.old);
        for preset in self.presets(&name.old) {
            renamed
                .note(&format!("{folder}/{preset}.json"), self.carry_preset(&preset, name).map(|()| false));
        }
        // It stays if it holds anything else.
        let _ = std::fs::remove_dir(self.root.join(folder));

        let presets =
            disk::files_under(&self.root, PRESETS, 2).filter(|path| files::ends_in(path, &["json"]));
        for path in self.sources_on_disk().into_iter().chain(presets) {
            renamed.note(&path, self.edit(&path, |text| Ok(name.follow_in_text(text))));
        }
        if self.lone.is_none() && self.root.join(CONFIG).is_file() {
            renamed.note(CONFIG, self.edit(CONFIG, |text| name.follow_in_config(text)));
        }
    }

    /// Moves one of the project's, and copies a built-in one.
    fn carry_preset(&self, preset: &str, name: &NewName) -> Result<(), Error> {
        // A deleted effect of the new name may have left presets behind.
        let taken = self.own_presets(&name.new);
        let free = disk::numbered(preset).find(|free| !taken.contains(free)).unwrap_or_default();
        let (from, to) = (self.preset_path(&name.old, preset)?, self.preset_path(&name.new, &free)?);
        if self.root.join(&from).exists() {
            self.move_to(&from, &to)
        } else {
            self.save(&to, &self.text(&from)?)
        }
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

    /// Rewrites a mention that no longer leads to its target, and says whether it did.
    fn mend(&self, Mention { file, name, target }: &Mention) -> Result<bool, Error> {
        let leads_there = |name: &str| self.locate(file, name).is_ok_and(|found| found == *target);
        if leads_there(name) {
            return Ok(false);
        }
        let folder = files::folder_of(file);
        let nearby = [folder, SHADERS].into_iter().flat_map(|start| Path::new(target).strip_prefix(start));
        let new_name = nearby
            .filter_map(Path::to_str)
            .find(|name| leads_there(name))
            .map_or_else(|| "../".repeat(Path::new(folder).components().count()) + target, str::to_owned);
        let rewrite = |text: String, quote| {
            text.replace(&format!("{quote}{name}{quote}"), &format!("{quote}{new_name}{quote}"))
        };
        self.edit(file, |text| Ok(QUOTES.into_iter().fold(text.to_owned(), rewrite)))
    }
}
