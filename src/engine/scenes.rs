//! The CPU side of a running effect: its scenes and images, and the files that they read.

use std::sync::Arc;

use super::images::Gallery;
use crate::diagnostic::Diagnostics;
use crate::effect::Plan;
use crate::files::Recorder;
use crate::scene::{Feed, Host, Kind, Moment, Scene};

pub struct Scenes {
    pub running: Vec<(&'static Kind, Box<dyn Scene>)>,
    pub feed: Feed,
    pub gallery: Gallery,
    files: Arc<Recorder>,
    host: Host,
}

impl Scenes {
    pub fn new(host: &Host) -> Self {
        let files = Arc::new(Recorder::new(host.files.clone()));
        let host = Host { files: files.clone(), wake: host.wake.clone() };
        Self { running: Vec::new(), feed: Feed::default(), gallery: Gallery::default(), files, host }
    }

    /// Runs the scenes that a plan asks for, keeping those that already run. Tells whether any is new.
    pub fn cast(&mut self, plan: &Plan) -> bool {
        let mut old = std::mem::take(&mut self.running);
        let mut any_new = false;
        for &kind in &plan.scenes {
            let kept = old.extract_if(.., |(known, _)| known.name == kind.name).next();
            any_new |= kept.is_none();
            self.running.push(kept.unwrap_or_else(|| (kind, (kind.create)(self.host.clone()))));
        }
        any_new
    }

    /// Tells whether anything that passes read has changed.
    pub fn update(&mut self, plan: &Plan, now: Moment) -> bool {
        let revision = self.feed.revision();
        self.running.iter_mut().for_each(|(_, scene)| scene.update(now, &mut self.feed));
        self.gallery.update(plan, now.values, &self.host) | (self.feed.revision() != revision)
    }

    pub fn files_changed(&mut self, changed: &[String]) {
        for path in self.files.touched_by(changed) {
            self.running.iter_mut().for_each(|(_, scene)| scene.file_changed(&path));
            self.gallery.file_changed(&path, &self.host);
        }
    }

    pub fn are_moving(&self) -> bool {
        self.running.iter().any(|(_, scene)| scene.is_moving())
    }

    pub fn are_loading(&self) -> bool {
        self.gallery.is_loading() || self.running.iter().any(|(_, scene)| scene.is_loading())
    }

    pub fn diagnostics(&self) -> Diagnostics {
        self.running
            .iter()
            .flat_map(|(_, scene)| scene.diagnostics())
            .chain(self.gallery.diagnostics())
            .collect()
    }

    pub fn status(&self) -> serde_json::Map<String, serde_json::Value> {
        self.running
            .iter()
            .filter_map(|(kind, scene)| Some((kind.name.to_owned(), scene.status()?)))
            .collect()
    }
}
