//! `cutwater translate`: an effect's passes as shaders for other engines.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::effect_args::EffectArgs;
use super::terminal::{broken, print};
use crate::effect::Plan;
use crate::engine::Error;
use crate::files::decode;
use crate::params::{Store, Value};
use crate::picture::parse_size;
use crate::playground::{Origin, Remark};
use crate::project::{self, Config, Project};
use crate::shader::Compiler;
use crate::sound::Signals;
use crate::translate::{Effect, File, Language, is_unedited};

#[derive(clap::Args)]
pub struct TranslateArgs {
    /// An effect's name, or the path of a shader or manifest
    effect: String,
    /// The language to write
    #[arg(long, value_name = "LANGUAGE")]
    to: Language,
    /// The folder that gets a file for each pass
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The picture's size, for the numbers in each file's head [default: the config's, or 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    #[command(flatten)]
    args: EffectArgs,
}

impl TranslateArgs {
    pub fn run(self) -> Result<()> {
        let (project, name) = self.args.find(&self.effect)?;
        let (config, effects) = (project.config().map_err(broken)?, project.effects());
        let unknown = || Error::unknown_effect(&name, effects.iter().map(|effect| effect.name.as_str()));
        let file = effects.iter().find(|effect| effect.name == name).ok_or_else(unknown)?;
        let size = self.size.unwrap_or(config.window.picture_size());
        let plan = Plan::load_for_size(&file.path, &project, &Compiler::default(), None, Some(size))
            .map_err(Error::Broken)?;
        let values = self.values(&project, &config, &name, &plan)?;
        let effect = Effect { name: &name, plan: &plan, files: &project, values: &values, size, time: 0.0 };
        write(&effect.translate(self.to).map_err(Error::Broken)?, &self.output)
    }

    /// What the config and the flags make of the defaults.
    fn values(&self, project: &Project, config: &Config, effect: &str, plan: &Plan) -> Result<Value> {
        let mut store = Store::default();
        store.configure(&config.params);
        store.declare(effect, plan.schema.clone(), Arc::new(|_| Ok(())));
        for (source, command) in self.args.opening(project, effect, false)? {
            let outcome = command.apply_to(&mut store, effect);
            Remark { origin: Origin { source: source.into(), entry: None }, outcome }.into_result()?;
        }
        let now = store.snapshot(effect).expect("it was declared");
        Ok(now.drivers.apply(&now.values, 0.0, &Signals::default()))
    }
}

/// Replaces unedited translations and nothing else, since the folder may well hold the effect's own shader.
fn write(files: &[File], folder: &Path) -> Result<()> {
    for path in files.iter().map(|file| folder.join(&file.name)).filter(|path| path.exists()) {
        ensure!(
            path.is_file() && fs::read(&path).is_ok_and(|bytes| is_unedited(&decode(&bytes))),
            "`{}` exists, and is no translation or has been edited; name another folder",
            path.display()
        );
    }
    fs::create_dir_all(folder).map_err(|error| project::Error::cannot("make", folder, &error))?;
    for File { name, text } in files {
        let path = folder.join(name);
        fs::write(&path, text).map_err(|error| project::Error::cannot("write", &path, &error))?;
        print(&path.display().to_string())?;
    }
    Ok(())
}
