//! A small picture of each effect, for the panel's gallery.
//!
//! `cutwater render` draws it, as a process of its own. Most effects have not been compiled yet, and one that hangs
//! or crashes the driver must not take the show down because somebody looked at the list.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;

use crate::files::Files;
use crate::project::{CONFIG, Project};

const SIZE: &str = "320x180";
/// By then a simulation has something to show.
const SECONDS: &str = "2";
const PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(20);

/// By effect: the hash of its texts, and what came of them. A failure is kept too, so that it is not paid for again.
#[derive(Default)]
pub struct Thumbnails(HashMap<String, (u64, Result<Bytes, String>)>);

impl Thumbnails {
    /// A JPEG of the effect with its defaults and the config's values. Takes seconds when one of `sources` is new.
    pub fn of(&mut self, project: &Project, effect: &str, sources: &[String]) -> Result<Bytes, String> {
        let mut hasher = DefaultHasher::new();
        project.text(CONFIG).ok().hash(&mut hasher);
        for name in sources {
            project.read_source(name).ok().hash(&mut hasher);
        }
        let hash = hasher.finish();
        if self.0.get(effect).is_none_or(|(known, _)| *known != hash) {
            let drawn =
                draw(project, effect).map_err(|error| format!("`{effect}` has no thumbnail: {error}"));
            self.0.insert(effect.to_owned(), (hash, drawn));
        }
        self.0[effect].1.clone()
    }
}

fn draw(project: &Project, effect: &str) -> Result<Bytes> {
    let file = project.effects().into_iter().find(|file| file.name == effect).context("it is gone")?;
    let folder = tempfile::tempdir()?;
    let mut child = Command::new(std::env::current_exe()?)
        .current_dir(folder.path())
        .args(["render", "--size", SIZE, "--time", SECONDS, "--output", "thumbnail.jpg", "--project"])
        .arg(project.root())
        .arg("--")
        // A lone file has no name in the project around it.
        .arg(if file.on_disk { project.root().join(file.path) } else { file.name.into() })
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait())?;
            bail!("it takes over {} s to draw", PATIENCE.as_secs());
        }
        std::thread::sleep(POLL);
    };
    ensure!(status.success(), "`cutwater render` fails for it");
    Ok(std::fs::read(folder.path().join("thumbnail.jpg"))?.into())
}
