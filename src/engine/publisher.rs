//! Tells the front ends how the playground stands.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use super::published::{Catalog, EffectInfo, Event, PlaygroundReport, Published, Showing};
use crate::diagnostic::Diagnostic;
use crate::inspect;
use crate::playground::Playground;
use crate::project::{Autosave, Project};
use crate::shader::probe::Place;
use crate::texture::Source;

/// What can have a problem that the playground does not know of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Recording,
    Audio,
    Mappings,
    Stream,
}

/// What the owner knows beside the playground.
pub struct Surroundings<'a> {
    pub resting_since: Option<Instant>,
    pub is_tuning: bool,
    pub audio: Option<Arc<str>>,
    pub recording: Option<&'a str>,
}

pub struct Publisher {
    project: Project,
    autosave: Arc<Autosave>,
    published: Arc<Published>,
    problems: BTreeMap<Part, Option<Diagnostic>>,
    /// The playground's revision that the catalog was made from.
    catalogued: Option<u64>,
}

impl Publisher {
    pub fn new(project: Project, autosave: Arc<Autosave>, published: Arc<Published>) -> Self {
        Self { project, autosave, published, problems: BTreeMap::new(), catalogued: None }
    }

    pub fn tell(&self, event: Event) {
        self.published.tell(event);
    }

    pub fn report(&mut self, part: Part, problem: Option<Diagnostic>) {
        if self.problems.insert(part, problem.clone()).flatten() != problem {
            self.outdate();
        }
    }

    /// Has the catalog made again, though the playground has not changed.
    pub fn outdate(&mut self) {
        self.catalogued = None;
    }

    pub fn is_current(&self, playground: &Playground) -> bool {
        self.catalogued == Some(playground.revision())
    }

    /// Whether it has been told that every effect has had its first load.
    pub fn is_loaded(&self) -> bool {
        self.published.loaded.initialized()
    }

    pub fn publish(&mut self, playground: &Playground, surroundings: Surroundings) {
        let Surroundings { resting_since, is_tuning, audio, recording } = surroundings;
        let before = self.published.playground.load_full();
        let is_current =
            self.is_current(playground) && before.catalog.showing.recording.as_deref() == recording;
        let report = Arc::new(PlaygroundReport {
            values: playground.store().snapshots().clone(),
            clock: *playground.clock(),
            resting_since,
            size: playground.size(),
            sounding: playground.sounding(),
            audio,
            is_tuning,
            catalog: if is_current {
                before.catalog.clone()
            } else {
                self.catalog(playground, recording).into()
            },
        });
        self.published.playground.store(report.clone());
        if !report.values.same(&before.values) {
            self.published.values_changed.send_replace(());
        }
        if !is_current {
            self.catalogued = Some(playground.revision());
            self.tell_changes(&before.catalog, &report.catalog);
            if playground.knows_all() {
                let _ = self.published.loaded.set(());
            }
        }
    }

    fn tell_changes(&self, known: &Catalog, now: &Catalog) {
        if now.effects != known.effects {
            self.tell(Event::Effects);
        }
        if now.showing.active != known.showing.active {
            self.autosave.remember_effect(&now.showing.active);
        }
        if now.showing != known.showing {
            self.tell(Event::Status);
        }
        if now.diagnostics != known.diagnostics {
            now.log_changes(&known.diagnostics);
            self.tell(Event::Diagnostics);
        }
    }

    fn catalog(&self, playground: &Playground, recording: Option<&str>) -> Catalog {
        let (project, active) = (&self.project, playground.active());
        let effects = playground.effects().map(|listing| EffectInfo {
            name: listing.file.name.clone(),
            description: listing.description.to_owned(),
            active: listing.file.name == active,
            builtin: !listing.file.on_disk,
            files: listing.files.iter().filter_map(|path| project.source_name(path)).collect(),
        });
        let effects: Vec<_> = effects.collect();

        let mut diagnostics = playground.diagnostics();
        diagnostics.extend(self.autosave.diagnostics());
        diagnostics.extend(self.problems.values().flatten().cloned());
        for EffectInfo { name, .. } in &effects {
            let loaded = playground.store().snapshot(name).into_iter();
            diagnostics
                .extend(loaded.flat_map(|now| playground.config().unknown_parameters(name, &now.schema)));
        }
        // Beside a lone shader, the config may well speak of other effects.
        if !project.source_folder().is_empty() {
            let names: Vec<_> = effects.iter().map(|effect| effect.name.as_str()).collect();
            diagnostics.extend(playground.config().unknown_effects(&names));
        }
        diagnostics.sort_by_key(|diagnostic| (diagnostic.effect != active, !diagnostic.is_error()));

        let marked = playground.plan().map(inspect::marked).unwrap_or_default();
        let others = playground.shown().into_iter().rev().filter(|effect| *effect != active);
        let showing = Showing {
            active: active.to_owned(),
            running: [active].into_iter().chain(others).map(str::to_owned).collect(),
            fading: playground.is_fading(),
            reads_keys: playground.reads(&Source::Keyboard),
            recording: recording.map(str::to_owned),
            adapter: playground.gpu().map(|gpu| gpu.name()),
            trouble: playground.trouble(),
            watches: marked
                .into_iter()
                .filter_map(|place| Some(Place { file: project.source_name(&place.file)?, ..place }))
                .collect(),
        };
        Catalog { showing, effects, diagnostics }
    }
}
