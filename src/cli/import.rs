//! `cutwater import`: Shadertoy's JSON to effect folders.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::terminal::{self, plural, print};
use crate::files::SHADERS;
use crate::project::{self, MAX_EXPORT_BYTES, Project};
use crate::shader::dialect;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Shadertoy's JSON: an export, an answer of its API, or a backup of many shaders
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl ImportArgs {
    /// One bad file does not keep the others out.
    pub fn run(self) -> Result<()> {
        let project = Project::open(&self.project)?;
        if let [only] = &self.files[..] {
            return import(only, &project);
        }
        let failures = self.files.iter().filter_map(|file| import(file, &project).err());
        let failed = failures.inspect(terminal::failure).count() as u64;
        ensure!(failed == 0, "{} could not be imported", plural(failed, "file"));
        Ok(())
    }
}

fn import(file: &Path, project: &Project) -> Result<()> {
    ensure!(
        !dialect::is_shader(&file.to_string_lossy()),
        "`{}` needs no import: put it in `{SHADERS}/`, or run it with `cutwater FILE`",
        file.display()
    );
    let mut json = Vec::new();
    File::open(file)
        .and_then(|opened| opened.take(MAX_EXPORT_BYTES + 1).read_to_end(&mut json))
        .map_err(|error| project::Error::cannot("read", file, &error))?;
    for effect in project.import(&json).with_context(|| format!("cannot import `{}`", file.display()))? {
        print(&effect.name)?;
        for warning in effect.warnings {
            tracing::warn!("{}: {warning}", effect.name);
        }
    }
    Ok(())
}
