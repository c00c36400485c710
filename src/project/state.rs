//! What is remembered about a project outside it, in the user's state folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use base64::Engine as _;
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::bases::Bases;
use super::presets::{parse_values, write_values};
use super::{Error, Project, disk};
use crate::files::decode;

/// Each effect's live values, as a merge patch.
pub(super) type Live = Map<String, Json>;

const LIVE: &str = "live.json";
const BASES: &str = "bases.json";
const ORIGIN: &str = "origin.json";
const EFFECT: &str = "effect";
const HISTORY: &str = "history";
const THUMBNAILS: &str = "thumbnails";
const TOKEN: &str = "token";
const LOCK: &str = "lock";
/// Counts the runs in a row that restored the live values and then ended before their first frame.
const TRIAL: &str = "trial";

pub(super) struct StateFolder {
    folder: PathBuf,
    origin: ProjectIdentity,
}

/// The project that a state folder belongs to.
#[derive(Serialize, Deserialize)]
struct ProjectIdentity {
    path: PathBuf,
    /// Stays the same when the project's folder is renamed, where the file system has a way to tell.
    identity: Option<String>,
}

impl ProjectIdentity {
    fn of(project: &Project) -> Self {
        let lone = project.lone.as_ref().map(|lone| lone.effect.path.as_str());
        let identity = project.root.metadata().ok().and_then(|folder| {
            #[cfg(unix)]
            let node = std::os::unix::fs::MetadataExt::ino(&folder);
            #[cfg(not(unix))]
            let node = 0;
            Some(format!("{node} {:?} {lone:?}", folder.created().ok()?.duration_since(UNIX_EPOCH).ok()?))
        });
        Self { path: lone.map_or(project.root.clone(), |lone| project.root.join(lone)), identity }
    }
}

fn state_home() -> PathBuf {
    let chosen = std::env::var_os("CUTWATER_STATE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = || {
        dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir).join("cutwater")
    };
    chosen.unwrap_or_else(usual)
}

/// `None` for a file that is missing or damaged, which a run can do without.
fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

impl Project {
    /// The live values that the last run left for an effect.
    pub fn live_values(&self, effect: &str) -> Result<Option<Json>, Error> {
        Ok(StateFolder::of(self)
            .live()?
            .remove(effect)
            .filter(|values| values.as_object().is_none_or(|set| !set.is_empty())))
    }
}

/// A thumbnail's file has the fingerprint of what it shows on a line, and then the picture. One that cannot be
/// written or read is drawn again.
impl Project {
    pub fn thumbnail(&self, effect: &str) -> Option<(String, Bytes)> {
        let file = Bytes::from(fs::read(StateFolder::of(self).thumbnail_path(effect)).ok()?);
        let end = file.iter().position(|&byte| byte == b'\n')?;
        Some((decode(&file[..end]), file.slice(end + 1..)))
    }

    pub fn keep_thumbnail(&self, effect: &str, fingerprint: &str, picture: &[u8]) {
        let (state, file) = (StateFolder::of(self), [fingerprint.as_bytes(), b"\n", picture].concat());
        let _ = state.make_folder().and_then(|()| disk::save(&state.thumbnail_path(effect), &file));
    }

    pub fn forget_thumbnail(&self, effect: &str) {
        let _ = fs::remove_file(StateFolder::of(self).thumbnail_path(effect));
    }
}

impl StateFolder {
    pub fn of(project: &Project) -> Self {
        let origin = ProjectIdentity::of(project);
        let name: String =
            origin.path.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
        let fingerprint = disk::fingerprint(origin.path.as_os_str().as_encoded_bytes());
        Self { folder: state_home().join(format!("{name}-{fingerprint}")), origin }
    }

    /// If the project is new here and was only renamed, takes over what it had. Gives the path that it had then.
    pub fn follow_rename(&self) -> Option<PathBuf> {
        let (home, identity) =
            (state_home(), self.origin.identity.as_ref().filter(|_| !self.folder.exists())?);
        disk::names_in(&home).map(|name| home.join(name)).find_map(|folder| {
            let ProjectIdentity { path, identity: other } = read_json(&folder.join(ORIGIN))?;
            (other.as_ref() == Some(identity) && !path.exists() && fs::rename(folder, &self.folder).is_ok())
                .then_some(path)
        })
    }

    pub fn save_origin(&self) -> Result<(), Error> {
        // A path that is not Unicode has no JSON, and so is not followed.
        serde_json::to_string(&self.origin).map_or(Ok(()), |text| self.save(ORIGIN, &text))
    }

    pub fn bases(&self) -> Bases {
        read_json(&self.folder.join(BASES)).unwrap_or_default()
    }

    pub fn save_bases(&self, bases: &Bases) -> Result<(), Error> {
        self.save(BASES, &serde_json::json!(bases).to_string())
    }

    pub fn live_path(&self) -> PathBuf {
        self.folder.join(LIVE)
    }

    fn thumbnail_path(&self, effect: &str) -> PathBuf {
        self.folder.join(THUMBNAILS).join(effect)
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

    pub fn failed_trials(&self) -> u32 {
        fs::read_to_string(self.folder.join(TRIAL)).map_or(0, |count| count.parse().unwrap_or(1))
    }

    /// Errors are dropped, since the next save meets the same one and reports it.
    pub fn set_failed_trials(&self, count: u32) {
        let marker = self.folder.join(TRIAL);
        let _ = if count > 0 { fs::write(marker, count.to_string()) } else { fs::remove_file(marker) };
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
