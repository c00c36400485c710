//! Making an effect of a shader that was dropped or pasted.

use super::{COMPANIONS, text};
use crate::files::SHADERS;
use crate::project::assets::refuse_empty;
use crate::project::{EffectFile, Error, Imported, MANIFEST, Project, disk};
use crate::shader::dialect::{self, Language};

/// Text that comes with no shader's name must hold one of these.
const ENTRY_POINTS: [&str; 4] = ["@fragment", "@compute", "mainImage", "void main"];

impl Project {
    /// The effects made of a shader or of Shadertoy's JSON, each with how it differs from the original.
    pub fn add_effects(
        &self,
        file_name: &str,
        bytes: &[u8],
    ) -> Result<Vec<(EffectFile, Vec<String>)>, Error> {
        refuse_empty(file_name, bytes.len() as u64)?;
        if !text::decode(bytes).trim_start().starts_with(['{', '[']) {
            return Ok(vec![(self.add_shader(file_name, bytes)?, Vec::new())]);
        }
        let unpacked = |Imported { name, warnings }| {
            (EffectFile { path: format!("{SHADERS}/{name}/{MANIFEST}"), name, on_disk: true }, warnings)
        };
        Ok(self.import(bytes)?.into_iter().map(unpacked).collect())
    }

    /// Saves a shader under a name that no effect has, with the ending that its language asks for.
    fn add_shader(&self, file_name: &str, bytes: &[u8]) -> Result<EffectFile, Error> {
        let (text, named) = (text::decode(bytes), Language::of(file_name));
        if named.is_none() && !ENTRY_POINTS.iter().any(|mark| text.contains(mark)) {
            return Err(Error::Refused("that is not a shader: it has no entry point".into()));
        }
        let (stem, given) = disk::safe_stem_and_ending(file_name);
        let found = dialect::ending_for(&text);
        let ending = if named == Language::of(&format!(".{found}")) { &given } else { found };
        let effects = self.effects();
        let mut names = disk::numbered(&stem).filter(|name| effects.iter().all(|other| other.name != *name));
        loop {
            let name = names.next().unwrap_or_default();
            let path = format!("{SHADERS}/{name}.{ending}");
            if self.create(&path, bytes)? {
                return Ok(EffectFile { name, path, on_disk: true });
            }
        }
    }

    /// Saves a file that belongs to an effect's one shader, such as its vertex shader. Gives its path.
    pub fn add_companion(&self, effect: &str, file_name: &str, bytes: &[u8]) -> Result<String, Error> {
        let effect = self.effects().into_iter().find(|each| each.name == effect && each.on_disk);
        let stem = effect.as_ref().and_then(|effect| dialect::stem(&effect.path));
        let (_, ending) = disk::safe_stem_and_ending(file_name);
        let Some(stem) =
            stem.filter(|stem| stem.starts_with(&format!("{SHADERS}/")) && COMPANIONS.contains(&&*ending))
        else {
            let endings = COMPANIONS.join(" or .");
            return Err(Error::Refused(format!(
                "only a .{endings} file goes beside an effect of one shader"
            )));
        };
        let path = format!("{stem}.{ending}");
        refuse_empty(file_name, bytes.len() as u64)?;
        self.refuse_if_taken(&path)?;
        self.create(&path, bytes)?;
        Ok(path)
    }
}
