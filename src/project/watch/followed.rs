//! One watched file: the folders and links that lead to it, and whether a save of it is under way.

use std::fs::Permissions;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use notify::EventKind;
use notify::event::{AccessKind, ModifyKind, RenameMode};

use crate::project::disk;

/// How long an empty file, or one that its writer keeps open, is taken for a save under way.
pub const UNFINISHED: Duration = Duration::from_secs(2);
/// Editors and version control remove a file before they write its successor.
pub const MISSING: Duration = Duration::from_millis(300);
/// The wait after a change that no event told of, whose writer may not be done.
const FOUND: Duration = Duration::from_millis(50);
/// Only Linux tells when a writer closes a file. Elsewhere a save has finished when its writes stop.
const WRITTEN: Duration = if cfg!(target_os = "linux") { UNFINISHED } else { Duration::from_millis(8) };

/// Polling compares the contents of files up to this size, since some mounts keep time in whole seconds.
const MAX_COMPARED_BYTES: u64 = 256 << 10;

pub struct Followed {
    root: PathBuf,
    path: PathBuf,
    /// The real path of each folder entry that decides what `path` leads to.
    entries: Vec<PathBuf>,
    /// The same, as events are compared with them.
    caseless: Vec<Caseless>,
    seen: Stamp,
    /// When to report it, unless more is heard first.
    pub due: Option<Instant>,
}

/// A path with its last name in lower case.
///
/// Events spell a name as the disk does, and on macOS and Windows a file opens by its name in any case.
/// Elsewhere, a file that differs only so costs one needless look.
#[derive(PartialEq)]
pub struct Caseless {
    name: Option<String>,
    folder: Option<PathBuf>,
}

impl Caseless {
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().map(|name| name.to_string_lossy().to_lowercase());
        Self { name, folder: path.parent().map(Path::to_owned) }
    }
}

/// What tells one version of a file from the next.
#[derive(PartialEq)]
enum Stamp {
    Missing,
    Folder,
    File { len: u64, times: [Option<SystemTime>; 2], permissions: Permissions, contents: Option<String> },
}

impl Stamp {
    fn at(path: &Path, polling: bool) -> Self {
        match path.metadata() {
            Ok(file) if file.is_file() => {
                let contents =
                    (polling && file.len() <= MAX_COMPARED_BYTES).then(|| std::fs::read(path).ok());
                Self::File {
                    len: file.len(),
                    times: [file.modified().ok(), file.created().ok()],
                    permissions: file.permissions(),
                    contents: contents.flatten().map(|bytes| disk::fingerprint(&bytes)),
                }
            }
            Ok(_) => Self::Folder,
            Err(_) => Self::Missing,
        }
    }

    /// How long to wait before reporting it, since it may be the middle of a save.
    fn grace(&self) -> Duration {
        match self {
            Self::Missing => MISSING,
            Self::File { len: 0, .. } => UNFINISHED,
            _ => Duration::ZERO,
        }
    }
}

impl Followed {
    pub fn new(root: &Path, path: &str) -> Self {
        let path = path.split('/').fold(root.to_owned(), |folder, name| folder.join(name));
        let mut file = Self {
            root: root.to_owned(),
            path,
            entries: Vec::new(),
            caseless: Vec::new(),
            seen: Stamp::Missing,
            due: None,
        };
        file.trace();
        file
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.entries.iter().filter_map(|entry| Some(entry.parent()?.to_owned())).collect()
    }

    pub fn depends_on(&self, entry: &Caseless) -> bool {
        self.caseless.contains(entry)
    }

    pub fn trace(&mut self) {
        self.entries.clear();
        self.trace_to(&self.path.clone());
        self.caseless = self.entries.iter().map(|entry| Caseless::of(entry)).collect();
    }

    /// Notes the file itself, each link on the way, the first thing missing, and each folder inside the project.
    fn trace_to(&mut self, path: &Path) {
        for step in path.ancestors() {
            if step == self.root && step.symlink_metadata().is_ok_and(|root| root.is_dir()) {
                break;
            }
            let folder =
                step.parent().and_then(|folder| folder.canonicalize().ok()).filter(|folder| folder.is_dir());
            let Some((folder, name)) = folder.zip(step.file_name()) else { continue };
            let entry = folder.join(name);
            let target = entry.read_link().ok();
            let matters = step == path || target.is_some() || step.starts_with(&self.root) || !entry.is_dir();
            if matters && !self.entries.contains(&entry) {
                // The disk's own spelling, which may also compose accents differently, or be a short name's long one.
                let spelt = entry.canonicalize().ok().filter(|spelt| target.is_none() && *spelt != entry);
                self.entries.extend(spelt);
                self.entries.push(entry);
                if let Some(target) = target {
                    self.trace_to(&folder.join(target));
                }
            }
        }
    }

    /// Takes an event about one of its entries. Says whether the folders or links that lead to it have changed.
    pub fn hear(&mut self, kind: EventKind, entry: &Path) -> bool {
        if entry.is_dir() {
            return true;
        }
        match kind {
            // A paired rename repeats two events that have been heard.
            EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => {}
            EventKind::Modify(ModifyKind::Metadata(_)) => self.look(false),
            _ => self.expect(kind),
        }
        if matches!(kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Data(_))) {
            return false;
        }
        let before = std::mem::take(&mut self.entries);
        self.trace();
        self.entries != before
    }

    /// Sets when the save that an event is part of can be taken as finished.
    fn expect(&mut self, kind: EventKind) {
        let stamp = Stamp::at(&self.path, false);
        let wait = match kind {
            EventKind::Modify(ModifyKind::Name(RenameMode::To)) if stamp != Stamp::Missing => Duration::ZERO,
            EventKind::Access(AccessKind::Close(_)) => stamp.grace(),
            // Links are made without a write. If there is a writer, its own events follow.
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                stamp.grace().max(WRITTEN.min(FOUND))
            }
            _ => stamp.grace().max(WRITTEN),
        };
        self.seen = stamp;
        self.due = Some(Instant::now() + wait);
    }

    pub fn look(&mut self, polling: bool) {
        let stamp = Stamp::at(&self.path, polling);
        if stamp != self.seen {
            let due = Some(Instant::now() + stamp.grace().max(FOUND));
            // Events know better than a look whether the writer still has the file open.
            self.due = if polling || self.seen.grace() > Duration::ZERO { due } else { due.max(self.due) };
            self.seen = stamp;
        }
    }

    /// Notes the file as it is now, with nothing left to report.
    pub fn settle(&mut self, polling: bool) {
        self.seen = Stamp::at(&self.path, polling);
        self.due = None;
    }
}
