//! What is remembered about a project outside it, in the user's state folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;

use base64::Engine as _;
use serde_json::{Map, Value as Json};

use super::presets::{parse_values, write_values};
use super::{Error, Project, disk};
use crate::files::decode;

/// Each effect's live values, as a merge patch.
pub(super) type Live = Map<String, Json>;

const LIVE: &str = "live.json";
const EFFECT: &str = "effect";
const HISTORY: &str = "history";
const TOKEN: &str = "token";
const LOCK: &str = "lock";
/// Exists from when live values are restored until they have been shown to do no harm.
const TRIAL: &str = "trial";

pub(super) struct State {
    folder: PathBuf,
}

fn state_home() -> PathBuf {
    let chosen = std::env::var_os("CUTWATER_STATE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = || {
        dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir).join("cutwater")
    };
    chosen.unwrap_or_else(usual)
}

impl Project {
    /// The live values that the last run left for an effect.
    pub fn live_values(&self, effect: &str) -> Result<Option<Json>, Error> {
        Ok(State::of(self)
            .live()?
            .remove(effect)
            .filter(|values| values.as_object().is_none_or(|set| !set.is_empty())))
    }
}

impl State {
    pub fn of(project: &Project) -> Self {
        let path =
            project.lone.as_ref().map_or(project.root.clone(), |lone| project.root.join(&lone.effect.path));
        let name: String = path.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
        Self {
            folder: state_home()
                .join(format!("{name}-{}", disk::fingerprint(path.as_os_str().as_encoded_bytes()))),
        }
    }

    pub fn live_path(&self) -> PathBuf {
        self.folder.join(LIVE)
    }

    pub fn history_folder(&self) -> PathBuf {
        self.folder.join(HISTORY)
    }

    /// The right to write here, which the system takes back however the process ends. `None` if another has it.
    pub fn lock(&self) -> Result<Option<File>, Error> {
        let lock = || {
            let file = self.make_folder().and_then(|()| File::create(self.folder.join(LOCK)))?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => Ok(None),
                // Where the file system has no locks, saving matters more.
                Ok(()) | Err(TryLockError::Error(_)) => Ok(Some(file)),
            }
        };
        lock().map_err(|error| Error::cannot("write in", &self.folder, &error))
    }

    pub fn live(&self) -> Result<Live, Error> {
        match fs::read(self.live_path()) {
            Ok(bytes) => parse_values(LIVE, &decode(&bytes)).map_err(|mistake| {
                Error::Damaged(format!("the saved live values cannot be read ({})", mistake.message))
            }),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(Live::new())
            }
            Err(error) => Err(Error::cannot("read", &self.live_path(), &error)),
        }
    }

    pub fn save_live(&self, live: Live) -> Result<(), Error> {
        self.save(LIVE, &write_values(live.into()))
    }

    /// Keeps a copy of the saved values under a new name, and gives its path.
    pub fn copy_aside(&self) -> Result<PathBuf, Error> {
        let bytes =
            fs::read(self.live_path()).map_err(|error| Error::cannot("read", &self.live_path(), &error))?;
        disk::create_numbered(&self.folder, "set-aside", "json", &bytes)
    }

    pub fn effect(&self) -> Option<String> {
        fs::read_to_string(self.folder.join(EFFECT)).ok().filter(|name| !name.is_empty())
    }

    pub fn save_effect(&self, effect: &str) -> Result<(), Error> {
        self.save(EFFECT, effect)
    }

    fn save(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.folder.join(name);
        disk::save(&path, text.as_bytes()).map_err(|error| Error::cannot("write", &path, &error))
    }

    pub fn is_on_trial(&self) -> bool {
        self.folder.join(TRIAL).exists()
    }

    /// A failure here is one that the next save meets too, and reports.
    pub fn set_on_trial(&self, on_trial: bool) {
        let marker = self.folder.join(TRIAL);
        let _ = if on_trial { fs::write(marker, "") } else { fs::remove_file(marker) };
    }

    pub fn token(&self) -> Result<String, Error> {
        let path = self.folder.join(TOKEN);
        let kept = fs::read_to_string(&path).ok().map(|token| token.trim().to_owned());
        let generate = || {
            let mut random = [0; 18];
            getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
            let token = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(random);
            self.make_folder()?;
            // Temporary files are private from their first moment.
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(token.as_bytes())?;
            file.persist(&path)?;
            Ok(token)
        };
        let token = kept.filter(|token| !token.is_empty()).map_or_else(generate, Ok);
        token.map_err(|error| Error::cannot("keep a token in", &self.folder, &error))
    }

    fn make_folder(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)
    }
}
