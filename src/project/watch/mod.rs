//! Tells when a save has finished.
//!
//! Only the folders on the way to files in use are watched, each without its subfolders. A save that the system
//! says is complete is reported at once. Only a file that is missing, empty or still open is given time.

mod followed;
#[cfg(all(test, unix))]
mod tests;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use notify::event::{Flag, ModifyKind};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::paths::{CONFIG, EffectFile, MAPPINGS, PRESETS, SCREENSHOTS};
use super::{Error, Project, assets, disk};
use crate::files::SHADERS;
use followed::{Caseless, Followed, MISSING, UNFINISHED};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Watches `shaders/` and `config.toml` until dropped.
pub struct Watcher {
    shared: Arc<SharedWatch>,
}

struct SharedWatch {
    watch: Mutex<WatchedFiles>,
    reported: Condvar,
}

struct WatchedFiles {
    project: Project,
    files: HashMap<String, Followed>,
    /// Where `shaders/` really is.
    shaders: Option<PathBuf>,
    /// `None` while polling.
    system: Option<RecommendedWatcher>,
    folders: HashSet<PathBuf>,
    /// When to watch the outermost folders afresh. The removal of one that is a working folder sends no event.
    renew_at: Option<Instant>,
    /// `None` ends the thread.
    events: Sender<Option<Event>>,
}

impl Project {
    /// Reports paths whose save has finished, or that came or went, with no fixed delay. A folder's path stands
    /// for all that is under it.
    pub fn watch(
        &self,
        poll: bool,
        on_change: impl Fn(Vec<String>) + Send + 'static,
    ) -> Result<Watcher, Error> {
        self.clear_drafts();
        let (events, received) = channel();
        let system =
            (!poll).then(|| system_watcher(events.clone()).inspect_err(warn_of_polling).ok()).flatten();
        let mut watch = WatchedFiles {
            project: self.clone(),
            files: HashMap::new(),
            shaders: None,
            system,
            folders: HashSet::new(),
            renew_at: None,
            events,
        };
        watch.survey();
        watch.files.values_mut().for_each(|file| file.due = None);
        let shared = Arc::new(SharedWatch { watch: Mutex::new(watch), reported: Condvar::new() });
        let watcher = Watcher { shared: shared.clone() };
        let thread = std::thread::Builder::new()
            .name("watcher".into())
            .spawn(move || shared.run(&received, on_change));
        thread.map(|_| watcher).map_err(|error| Error::cannot("watch", &self.root, &error))
    }

    /// Removes the unfinished files that a killed run has left.
    fn clear_drafts(&self) {
        let written_to = [SHADERS, PRESETS, SCREENSHOTS].into_iter().chain(assets::folders());
        let entries = written_to.flat_map(|folder| disk::walk(&self.root.join(folder), disk::MAX_DEPTH));
        for folder in entries.filter(|entry| entry.file_type().is_dir()) {
            disk::clear_drafts(folder.path());
        }
        disk::clear_drafts(&self.root);
    }
}

fn system_watcher(events: Sender<Option<Event>>) -> notify::Result<RecommendedWatcher> {
    let config =
        notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
    let forward =
        move |event: notify::Result<Event>| drop(events.send(Some(event.unwrap_or_else(|_| rescan()))));
    RecommendedWatcher::new(forward, config.with_fsevent_latency(Duration::ZERO))
}

fn rescan() -> Event {
    Event::new(EventKind::Other).set_flag(Flag::Rescan)
}

fn warn_of_polling(error: &notify::Error) {
    tracing::warn!("cannot watch for saves ({error}), so files are polled");
}

impl Watcher {
    /// Adds a file in use, present or not, wherever it is. Called just before each read; quick when known.
    /// If a save of it is under way, waits for the end of that.
    pub fn follow(&self, path: &str) {
        let mut watch = self.shared.watch.lock();
        let polling = watch.system.is_none();
        if let Some(file) = watch.files.get_mut(path) {
            // The events of a save that has only just begun may still be on their way.
            file.look(polling);
            if file.due.is_some() {
                let _ = watch.events.send(Some(Event::new(EventKind::Other)));
            }
            let unsettled = |watch: &mut WatchedFiles| watch.files[path].due.is_some();
            self.shared.reported.wait_while_for(&mut watch, unsettled, UNFINISHED);
            return;
        }
        let mut file = Followed::new(watch.project.root(), path);
        // A folder made before its parent's watch began would go unnoticed, so look again until nothing is new.
        while watch.add_folders(file.folders()) {
            file.trace();
        }
        file.settle(watch.system.is_none());
        watch.files.insert(path.to_owned(), file);
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.shared.watch.lock().events.send(None);
    }
}

impl SharedWatch {
    fn run(&self, events: &Receiver<Option<Event>>, on_change: impl Fn(Vec<String>)) {
        let mut watch = self.watch.lock();
        loop {
            let time_to_wait = watch.time_to_wait();
            let first = MutexGuard::unlocked(&mut watch, || events.recv_timeout(time_to_wait).ok());
            let mut layout_changed = watch.drop_outermost_if_due();
            for event in first.into_iter().chain(events.try_iter()) {
                let Some(event) = event else { return };
                layout_changed |= watch.hear(&event);
            }
            if watch.system.is_none() {
                watch.survey();
            }
            let finished = watch.take_finished();
            if !finished.is_empty() {
                self.reported.notify_all();
                MutexGuard::unlocked(&mut watch, || on_change(finished));
            }
            if layout_changed {
                watch.survey();
            }
        }
    }
}

impl WatchedFiles {
    fn time_to_wait(&self) -> Duration {
        let next = self.files.values().filter_map(|file| file.due).chain(self.renew_at).min();
        let until_next = next.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        if self.system.is_some() { until_next } else { POLL_INTERVAL }
    }

    /// Says whether folders or links have changed. A plain save, by rename or not, changes neither.
    fn hear(&mut self, event: &Event) -> bool {
        if event.need_rescan() {
            self.drop_folders(|_| true);
            return true;
        }
        if event.kind.is_remove() {
            self.renew_at = Some(Instant::now() + MISSING);
        }
        let mut layout_changed = false;
        for path in &event.paths {
            if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                // A watch stays with the folder that went, and not with its name.
                layout_changed |= self.drop_folders(|folder| folder.starts_with(path));
            }
            if path.parent() == self.shaders.as_deref() {
                layout_changed |= path.is_dir() || path.is_symlink();
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if let Some(effect) = EffectFile::at(&format!("{SHADERS}/{name}"), true) {
                    self.include(effect.path);
                }
            }
            let entry = Caseless::of(path);
            for file in self.files.values_mut().filter(|file| file.depends_on(&entry)) {
                layout_changed |= file.hear(event.kind, path);
            }
        }
        layout_changed
    }

    fn include(&mut self, path: String) {
        self.files.entry(path).or_insert_with_key(|path| Followed::new(self.project.root(), path));
    }

    /// Finds new effects, brings the watches up to date, and looks for changes that no event told of.
    fn survey(&mut self) {
        loop {
            if self.project.lone.is_none() {
                self.shaders = self.project.root.join(SHADERS).canonicalize().ok();
                let effects = self.project.candidates().into_iter().map(|effect| effect.path);
                effects
                    .chain([SHADERS, CONFIG, MAPPINGS].map(str::to_owned))
                    .for_each(|path| self.include(path));
            }
            if self.system.is_none() {
                break;
            }
            self.files.values_mut().for_each(Followed::trace);
            let wanted: HashSet<_> =
                self.files.values().flat_map(Followed::folders).chain(self.shaders.clone()).collect();
            self.drop_folders(|folder| !wanted.contains(folder));
            if !self.add_folders(wanted) {
                break;
            }
        }
        let polling = self.system.is_none();
        self.files.values_mut().for_each(|file| file.look(polling));
    }

    /// Says whether any was new.
    fn add_folders(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> bool {
        let mut added = false;
        for folder in folders {
            let Some(system) = self.system.as_mut().filter(|_| !self.folders.contains(&folder)) else {
                continue;
            };
            added = true;
            match system.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => drop(self.folders.insert(folder)),
                Err(error) if matches!(error.kind, notify::ErrorKind::PathNotFound) || !folder.exists() => {}
                Err(error) => {
                    warn_of_polling(&error);
                    self.system = None;
                    let _ = self.events.send(Some(rescan()));
                }
            }
        }
        added
    }

    /// Says whether there was any.
    fn drop_folders(&mut self, unwanted: impl Fn(&Path) -> bool) -> bool {
        let dropped: Vec<_> = self.folders.extract_if(|folder| unwanted(folder)).collect();
        if let Some(system) = &mut self.system {
            // The watch of a deleted folder has ended already.
            dropped.iter().for_each(|folder| drop(system.unwatch(folder)));
        }
        !dropped.is_empty()
    }

    fn drop_outermost_if_due(&mut self) -> bool {
        self.renew_at.take_if(|due| *due <= Instant::now()).is_some() && {
            let watched = self.folders.clone();
            self.drop_folders(|folder| folder.parent().is_none_or(|parent| !watched.contains(parent)))
        }
    }

    fn take_finished(&mut self) -> Vec<String> {
        let (now, polling) = (Instant::now(), self.system.is_none());
        let mut finished = Vec::new();
        for (path, file) in self.files.iter_mut().filter(|(_, file)| file.due.is_some_and(|due| due <= now)) {
            file.settle(polling);
            finished.push(path.clone());
        }
        finished
    }
}
