//! Which jobs to start, and what their outcomes change.

use std::sync::Arc;

use super::instance::{Instance, Readiness, Version};
use super::{Command, Device, Error, Job, Outcome, Playground, Sample, Scope, Texts, VersionId};
use crate::diagnostic::Diagnostics;
use crate::effect::Plan;
use crate::files::is_among;
use crate::gpu::{Build, Form, LiftedPasses};
use crate::picture::check_size;
use crate::project::{CONFIG, EffectFile};

/// Effects that nobody is looking at load this many at a time.
const MAX_IDLE_LOADS: usize = 4;

impl Playground {
    /// Each is to be answered with its `Outcome`, but for a build that a newer one has made pointless.
    pub fn take_jobs(&mut self) -> Vec<Job> {
        let mut jobs = Vec::new();
        if let Device::Lost { successor, .. } = &mut self.device {
            jobs.extend(successor.take().map(Job::OpenGpu));
        }
        // A timeline that is about to set values may well name other files.
        let may_decode = !self.are_cues_waiting_for_schemas();
        for effect in self.wanted.clone() {
            jobs.extend(self.start_load(&effect));
            jobs.extend(self.start_build(&effect));
            let Instance { inputs, held, .. } = &mut self.instances[&effect];
            for (name, input) in inputs.iter_mut().filter(|(name, _)| may_decode && !held.contains(name)) {
                if input.loading.start() {
                    let (effect, request) = (effect.clone(), input.request.clone());
                    jobs.push(Job::Decode { effect, input: name.clone(), request });
                }
                jobs.extend(input.start_frame(&effect, name, self.clock.time()).map(Job::Frame));
            }
        }
        jobs.extend(self.listing.start().then_some(Job::Scan));
        jobs.extend(self.config_file.start().then_some(Job::ReadConfig));
        jobs.extend(self.start_idle_loads());
        jobs
    }

    /// From now on every effect is loaded, and not only those that are needed.
    pub fn load_all(&mut self) {
        self.effects_to_load = Scope::All;
        self.instances.values_mut().for_each(Instance::require);
        self.revision += 1;
    }

    /// Whether every effect has a schema, or errors to say why not, and one that is added will get them.
    pub fn knows_all(&self) -> bool {
        self.effects_to_load == Scope::All && !self.instances.values().any(Instance::is_unread)
    }

    /// A reload waits for the effects that someone is watching. A first load does not, since requests wait for it.
    fn start_idle_loads(&mut self) -> Vec<Job> {
        let is_busy = |instance: &Instance| instance.source.is_running() || instance.building.is_some();
        let may_reload = !self.wanted.iter().any(|effect| is_busy(&self.instances[effect]));
        let running = self.instances.values().filter(|instance| instance.source.is_running()).count();
        let is_due =
            |instance: &Instance| instance.source.is_outstanding() && (may_reload || instance.is_unread());
        let due = self.instances.iter().filter(|(_, instance)| is_due(instance));
        let due: Vec<_> = due.map(|(effect, _)| effect.clone()).collect();
        let jobs = due.iter().filter_map(|effect| self.start_load(effect));
        jobs.take(MAX_IDLE_LOADS.saturating_sub(running)).collect()
    }

    fn start_load(&mut self, effect: &str) -> Option<Job> {
        let instance = &mut self.instances[effect];
        instance.source.start().then(|| Job::Load {
            file: instance.file.clone(),
            overlay: instance.overlay.clone(),
            loop_budget: self.loop_budget,
            size: self.size,
        })
    }

    pub(super) fn reload(&mut self, paths: &[String]) {
        self.listing.refresh();
        if is_among(CONFIG, paths) {
            self.config_file.refresh();
        }
        for instance in self.instances.values_mut() {
            instance.source.files_changed(paths);
            instance.inputs.values_mut().for_each(|input| input.loading.files_changed(paths));
            // Whoever saves a file that a timeline's text stands in for wants to see their own again.
            if instance.overlay.keys().any(|path| is_among(path, paths)) {
                instance.overlay.clear();
            }
        }
    }

    /// What has the picture's size compiled in is loaded again.
    pub(super) fn resize(&mut self, size: [u32; 2]) -> Result<(), Error> {
        self.size = check_size(size).map_err(Error::Invalid)?;
        for instance in self.instances.values_mut().filter(|instance| compiled_for(instance).is_some()) {
            instance.source.refresh();
        }
        Ok(())
    }

    fn start_build(&mut self, effect: &str) -> Option<Job> {
        let gpu = self.gpu()?.clone();
        let is_live = self.effects_to_load == Scope::All
            && self.instances.values().any(|other| other.playable().is_some());
        let instance = &mut self.instances[effect];
        let Version { id, plan, form, .. } =
            instance.unbuilt().filter(|version| Some(version.id) != instance.building)?;
        let job = Job::Build {
            effect: effect.to_owned(),
            version: *id,
            plan: plan.clone(),
            gpu,
            form: form.clone(),
            sample: is_live.then(|| Sample { size: self.size, inputs: instance.contents() }),
        };
        instance.building = Some(*id);
        Some(job)
    }

    pub fn complete(&mut self, outcome: Outcome) {
        self.revision += u64::from(!matches!(outcome, Outcome::Frame(..)));
        match outcome {
            Outcome::Scanned(files) => self.list(files),
            Outcome::Configured(config) => {
                self.config_file.finish(Vec::new());
                self.config_error = config.map(|config| self.config = config).err();
                if self.config_error.is_none() {
                    let (params, loop_budget) = (self.config.params.clone(), self.config.engine.loop_budget);
                    self.perform(Command::Configure { params, loop_budget }).expect("the config was checked");
                }
            }
            Outcome::Opened(gpu) => {
                self.device = Device::Open(gpu);
                // The gates depend on the GPU.
                for effect in self.instances.keys().cloned().collect::<Vec<_>>() {
                    self.instances[&effect].declared = None;
                    self.declare(&effect, self.shown().contains(&&*effect));
                }
                self.has_changes = true;
            }
            Outcome::Loaded { effect, plan, texts, read } => self.loaded(&effect, plan, texts, read),
            Outcome::Built { effect, version, build } => {
                let is_stale =
                    |build: &Arc<Build>| self.gpu().is_none_or(|gpu| !Arc::ptr_eq(gpu, &build.gpu));
                if !build.as_ref().is_ok_and(is_stale)
                    && let Some(instance) = self.instances.get_mut(&effect)
                {
                    instance.built(version, build);
                    self.has_changes = true;
                    self.record_texts(&effect);
                }
            }
            Outcome::Rebuilt { effect, version, build } => {
                let id = VersionId(self.new_id());
                if self.gpu().is_some_and(|gpu| Arc::ptr_eq(gpu, &build.gpu))
                    && self.shown().contains(&&*effect)
                {
                    self.instances[&effect].rebuilt(version, build, id);
                }
            }
            Outcome::Decoded { effect, input, request, content, read } => {
                let input =
                    self.instances.get_mut(&effect).and_then(|instance| instance.inputs.get_mut(&input));
                // The input may have been dropped meanwhile, and another made under its name.
                if let Some(input) =
                    input.filter(|input| input.request == request || input.loading.is_obsolete())
                    && input.loading.finish(read)
                {
                    input.take(content);
                    self.has_changes = true;
                }
            }
            Outcome::Frame(frame, image) => self.take_frame(frame, image),
            Outcome::Ran { effect, version, fault, has_picture } => {
                self.ran(&effect, version, fault, has_picture)
            }
            Outcome::Noted { effect, diagnostics } => {
                if let Some(instance) = self.instances.get_mut(&effect) {
                    instance.notes = diagnostics;
                }
            }
            Outcome::Measured { effect, bytes } => {
                if let Some(instance) = self.instances.get_mut(&effect) {
                    instance.idle_bytes = bytes;
                    self.release_idle();
                }
            }
            Outcome::Lost => self.lose_gpu(),
        }
        self.reconcile();
    }

    /// An effect in use stays listed when its file goes, as it does for a moment in a checkout.
    fn list(&mut self, files: Vec<EffectFile>) {
        self.listing.finish(Vec::new());
        let mut known = std::mem::take(&mut self.instances);
        for file in files {
            let mut instance = known.swap_remove(&file.name).unwrap_or_else(|| Instance::new(file.clone()));
            if instance.file != file && instance.overlay.is_empty() {
                instance.file = file;
                instance.source.restart();
            }
            if self.effects_to_load == Scope::All {
                instance.require();
            }
            self.instances.insert(instance.file.name.clone(), instance);
        }
        for (effect, instance) in known {
            if self.wanted.contains(&effect) || !instance.overlay.is_empty() {
                self.instances.insert(effect, instance);
            } else {
                self.store.withdraw(&effect);
            }
        }
        self.release_idle();
    }

    fn loaded(
        &mut self,
        effect: &str,
        plan: Result<Arc<Plan>, Diagnostics>,
        texts: Texts,
        read: Vec<String>,
    ) {
        let id = VersionId(self.new_id());
        let Some(instance) = self.instances.get_mut(effect) else { return };
        let is_same_size = plan.as_ref().is_ok_and(|plan| plan.compiled_for == compiled_for(instance));
        // What a load finds besides texts, such as whether an image is there, only shows in whether it fails.
        let is_repeat = is_same_size && instance.loaded.as_deref() == Some(&texts) && instance.has_loaded;
        // A text that failed with other values deserves another try.
        let may_work_now = !instance.errors.is_empty()
            && instance.failed_with.is_some()
            && !instance.has_failed_with(self.store.snapshot(effect));
        if !instance.source.finish(read) {
            return;
        }
        if plan.as_ref().is_ok_and(|plan| plan.compiled_for.is_some_and(|size| size != self.size)) {
            instance.source.refresh();
        }
        let form = instance.next_form.take().unwrap_or(Form::Soonest);
        if is_repeat && !may_work_now {
            return;
        }
        let texts = instance.loaded.insert(Arc::new(texts)).clone();
        instance.is_banned = false;
        instance.failed_with = None;
        instance.has_loaded = plan.is_ok();
        instance.errors = match plan {
            Ok(plan) => {
                instance.candidate = Some(Version { id, plan, texts, form, build: None, is_proven: false });
                Vec::new()
            }
            Err(errors) => errors,
        };
        self.declare(effect, self.shown().contains(&effect));
    }

    pub(super) fn save(
        &mut self,
        effect: String,
        main: Option<String>,
        files: Texts,
        lifted: LiftedPasses,
    ) -> Result<(), Error> {
        if let Some(path) = main {
            let file = EffectFile { name: effect.clone(), path, on_disk: true };
            let instance =
                self.instances.entry(effect.clone()).or_insert_with(|| Instance::new(file.clone()));
            instance.file = file;
        }
        let Some(instance) = self.instances.get_mut(&effect) else {
            return Err(self.why_not_running(&effect));
        };
        instance.overlay.extend(files);
        instance.source.restart();
        let form = Form::Lifted(lifted);
        if instance.newest().is_none_or(|version| version.form != form) {
            instance.loaded = None;
        }
        instance.next_form = Some(form);
        Ok(())
    }

    fn lose_gpu(&mut self) {
        let Some(gpu) = self.gpu().filter(|gpu| gpu.is_lost()).cloned() else { return };
        let tried = self.instances.iter().filter(|(_, instance)| instance.is_being_tried);
        let mut suspects: Vec<_> = tried.map(|(effect, _)| effect.clone()).collect();
        if suspects.is_empty() {
            suspects = self.shown().into_iter().map(str::to_owned).collect();
        }
        for effect in suspects.into_iter().filter(|_| !gpu.has_given_way()) {
            self.instances[&effect].lost_the_gpu();
        }
        self.instances.values_mut().for_each(Instance::drop_builds);
        self.switches.iter_mut().for_each(|switch| switch.is_on_trial = false);
        let successor = gpu.successor();
        self.device = Device::Lost { reason: successor.reason(), successor: Some(successor.into()) };
        self.has_changes = true;
    }

    /// Whether all that has been asked of the effects in the picture has arrived, or never will.
    pub fn is_settled(&self) -> bool {
        let is_loading = |effect: &&str| self.instances[*effect].readiness() == Readiness::Loading;
        matches!(self.device, Device::Lost { .. })
            || !(self.config_file.is_outstanding()
                || self.shown().iter().any(is_loading)
                || self.awaits_frames())
    }

    /// Whether every effect's files have been read and, for those in the picture, tried.
    pub(super) fn has_loaded_all(&self) -> bool {
        let is_reading = self.instances.values().any(|instance| instance.source.is_outstanding());
        self.is_settled() && !is_reading && !self.listing.is_outstanding() && !self.has_trials()
    }
}

fn compiled_for(instance: &Instance) -> Option<[u32; 2]> {
    instance.newest()?.plan.compiled_for
}
