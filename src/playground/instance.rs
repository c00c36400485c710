//! One effect, with its versions: loaded, running, and last known to work.

use std::sync::Arc;

use indexmap::IndexMap;

use super::command::Texts;
use super::input::Input;
use super::job::{Content, Loading, VersionId};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::effect::Plan;
use crate::gpu::{Build, Form, LiftedPasses};
use crate::params::{Snapshot, Value};
use crate::project::EffectFile;

#[derive(Clone)]
pub struct Version {
    pub id: VersionId,
    pub plan: Arc<Plan>,
    pub texts: Arc<Texts>,
    /// How it is to be built, and then how it was.
    pub form: Form,
    /// `None` until it is needed, and again once the GPU is lost or the effect has long been idle.
    pub build: Option<Arc<Build>>,
    /// Whether it has drawn a picture.
    pub is_proven: bool,
}

pub struct Instance {
    pub file: EffectFile,
    /// Texts that stand in for the disk's.
    pub overlay: Texts,
    pub source: Loading,
    /// What the last load read, so that two reports of one save make one version. `None` forces a new one.
    pub loaded: Option<Arc<Texts>>,
    /// Whether that load gave a plan.
    pub has_loaded: bool,
    /// The form that a timeline gives the texts being loaded.
    pub next_form: Option<Form>,

    /// Loaded, and not yet compiled.
    pub candidate: Option<Version>,
    pub running: Option<Version>,
    /// What runs again if `running` fails its trial.
    pub last_good: Option<Version>,
    /// The version whose schema the store has.
    pub declared: Option<(VersionId, Arc<Texts>)>,
    pub building: Option<VersionId>,
    /// Set from when the renderer is asked for a trial until it answers.
    pub is_being_tried: bool,

    /// Why the files as they now stand do not run.
    pub errors: Diagnostics,
    /// Why the running version fails with today's values.
    pub trouble: Option<Diagnostic>,
    /// The values with which a version last failed.
    pub failed_with: Option<Value>,
    /// What its scenes find wrong.
    pub notes: Diagnostics,
    /// The version that ran when the GPU was last lost.
    suspect: Option<VersionId>,
    /// Set where the files cost the GPU, until they are saved again.
    pub is_banned: bool,

    pub inputs: IndexMap<String, Input>,
    /// Inputs that a recording says are still on their way.
    pub held: Vec<String>,
    /// Steps for which it has been shown.
    pub steps: u64,
    /// GPU memory that it keeps while idle.
    pub idle_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Readiness {
    Loading,
    Ready,
    Broken,
}

impl Instance {
    pub fn new(file: EffectFile) -> Self {
        Self {
            file,
            overlay: Texts::new(),
            source: Loading::default(),
            loaded: None,
            has_loaded: false,
            next_form: None,
            candidate: None,
            running: None,
            last_good: None,
            declared: None,
            building: None,
            is_being_tried: false,
            errors: Vec::new(),
            trouble: None,
            failed_with: None,
            notes: Vec::new(),
            suspect: None,
            is_banned: false,
            inputs: IndexMap::new(),
            held: Vec::new(),
            steps: 0,
            idle_bytes: 0,
        }
    }

    /// Whether its first load is still to come.
    pub fn is_unread(&self) -> bool {
        self.loaded.is_none() && self.newest().is_none() && self.errors.is_empty()
    }

    pub fn require(&mut self) {
        if self.is_unread() && !self.source.is_outstanding() {
            self.source.refresh();
        }
    }

    /// Makes a new version even from the same texts.
    pub fn load_afresh(&mut self) {
        self.loaded = None;
        self.source.refresh();
    }

    pub fn newest(&self) -> Option<&Version> {
        self.candidate.as_ref().or(self.running.as_ref())
    }

    /// The version whose parameters count. One that is shown keeps its controls until the next is ready to run.
    pub fn current(&self, is_shown: bool) -> Option<&Version> {
        self.running.as_ref().filter(|_| is_shown).or(self.newest())
    }

    /// The lifted passes of the version whose schema the store has, as far as they are known.
    pub fn declared_lifted(&self) -> LiftedPasses {
        let is_declared =
            |version: &&Version| self.declared.as_ref().is_some_and(|(id, _)| *id == version.id);
        match self.running.iter().chain(&self.candidate).find(is_declared) {
            Some(Version { form: Form::Lifted(passes), .. }) => passes.clone(),
            _ => LiftedPasses::new(),
        }
    }

    /// Makes a candidate of another build of the running version, unless that is on its way out.
    pub fn rebuilt(&mut self, version: VersionId, build: Arc<Build>, id: VersionId) {
        if let Some(running) =
            self.running.as_ref().filter(|running| running.id == version && !self.is_compiling())
        {
            self.candidate = Some(Version {
                id,
                form: Form::PLAIN,
                build: Some(build),
                is_proven: false,
                ..running.clone()
            });
        }
    }

    pub fn unbuilt(&self) -> Option<&Version> {
        self.newest().filter(|version| version.build.is_none())
    }

    pub fn is_compiling(&self) -> bool {
        self.source.is_outstanding() || self.candidate.is_some() || self.unbuilt().is_some()
    }

    pub fn readiness(&self) -> Readiness {
        match self.running {
            _ if self.is_compiling() => Readiness::Loading,
            None => Readiness::Broken,
            Some(_) if self.inputs.values().any(Input::is_loading) => Readiness::Loading,
            Some(_) => Readiness::Ready,
        }
    }

    /// What the renderer can play, once each input has had its first load.
    pub fn playable(&self) -> Option<(&Version, &Arc<Build>)> {
        let is_missing = |(name, input): (&String, &Input)| {
            input.content.is_none() && (input.is_loading() || self.held.contains(name))
        };
        let version = self.running.as_ref().filter(|_| !self.inputs.iter().any(is_missing))?;
        Some((version, version.build.as_ref()?))
    }

    /// What each input holds, by its name.
    pub fn contents(&self) -> Vec<(String, Content)> {
        let content = |input: &Input| input.content.as_ref().unwrap_or(&input.blank).clone();
        self.inputs.iter().map(|(name, input)| (name.clone(), content(input))).collect()
    }

    /// Takes a compiler's result, unless its version has been replaced meanwhile.
    pub fn built(&mut self, id: VersionId, build: Result<Arc<Build>, Diagnostic>) {
        self.building.take_if(|building| *building == id);
        let is_meant = |version: &mut Version| version.id == id;
        match build {
            Ok(build) => {
                if let Some(version) = self.versions().find(|version| version.id == id) {
                    version.form = Form::Lifted(build.lifted.clone());
                    version.build = Some(build);
                }
            }
            Err(reason) if self.candidate.take_if(is_meant).is_some() => self.reject(reason),
            Err(reason) if self.running.as_mut().is_some_and(is_meant) => self.fall_back(reason),
            Err(_) => {}
        }
    }

    /// Lets a compiled candidate run, and says whether there was one. The renderer then gives it a trial.
    pub fn promote(&mut self) -> bool {
        let is_ready = |candidate: &mut Version| candidate.build.is_some() && !self.is_being_tried;
        let Some(candidate) = self.candidate.take_if(is_ready) else { return false };
        let may_work = self.trouble.is_none() && self.last_good.is_none();
        if let Some(before) = self.running.replace(candidate).filter(|before| before.is_proven || may_work) {
            self.last_good = Some(before);
        }
        true
    }

    /// Takes the renderer's word on the running version, and says whether that version stays.
    pub fn ran(&mut self, fault: Option<Diagnostic>) -> bool {
        match fault {
            Some(fault) if self.last_good.is_some() => {
                self.fall_back(fault);
                return false;
            }
            Some(fault) => self.trouble = Some(fault),
            None => {
                // The values were to blame, and so perhaps also for the failure of a later save.
                if self.trouble.take().is_some() && !self.errors.is_empty() && !self.is_banned {
                    self.source.refresh();
                }
                self.last_good = None;
                self.running.as_mut().expect("a version ran").is_proven = true;
            }
        }
        true
    }

    pub fn has_failed_with(&self, now: Option<&Snapshot>) -> bool {
        self.failed_with.as_ref().zip(now).is_some_and(|(values, now)| values.same(&now.values))
    }

    /// A version is blamed if it never finished a frame, or if this is its second loss.
    pub fn lost_the_gpu(&mut self) {
        let Some(running) = &self.running else { return };
        if self.suspect.replace(running.id) == Some(running.id) || !running.is_proven {
            let message =
                "the GPU was lost while running this effect; it will be tried again when it is next saved";
            self.fall_back(running.plan.location.error(message));
            self.loaded = None;
            self.is_banned = true;
        }
    }

    fn fall_back(&mut self, reason: Diagnostic) {
        let failed = std::mem::replace(&mut self.running, self.last_good.take());
        // A later save has errors of its own, or none.
        let is_latest = |loaded: &Arc<Texts>| failed.is_some_and(|failed| Arc::ptr_eq(loaded, &failed.texts));
        if self.running.is_none() || self.loaded.as_ref().is_none_or(is_latest) {
            self.reject(reason);
        }
    }

    fn reject(&mut self, reason: Diagnostic) {
        if self.errors.is_empty() {
            self.errors.push(reason);
        }
    }

    pub fn drop_builds(&mut self) {
        self.versions().for_each(|version| version.build = None);
        self.building = None;
        self.notes.clear();
        self.is_being_tried = false;
    }

    fn versions(&mut self) -> impl Iterator<Item = &mut Version> {
        [&mut self.candidate, &mut self.running, &mut self.last_good].into_iter().flatten()
    }

    /// The texts that it is made of, the main one first. A broken save loses none of them.
    pub fn files(&self) -> Vec<&str> {
        let texts = self.loaded.iter().chain(self.newest().map(|version| &version.texts));
        let found = texts.flat_map(|texts| texts.iter()).filter(|(_, text)| text.is_some());
        let paths = [self.file.path.as_str()].into_iter().chain(found.map(|(path, _)| path.as_str()));
        paths.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// What only shows while it runs is left out while it is idle, since nothing then looks for a remedy.
    pub fn diagnostics(&self, is_wanted: bool) -> impl Iterator<Item = Diagnostic> {
        let loaded = self.newest().filter(|_| self.errors.is_empty());
        let warnings = loaded.into_iter().flat_map(|version| version.plan.warnings.iter().cloned());
        let running = self
            .trouble
            .iter()
            .chain(&self.notes)
            .cloned()
            .chain(self.inputs.values().flat_map(Input::diagnostics));
        let all = self.errors.iter().cloned().chain(warnings).chain(running.filter(move |_| is_wanted));
        all.map(|diagnostic| Diagnostic { effect: self.file.name.clone(), ..diagnostic })
    }
}
