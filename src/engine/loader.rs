//! The loading thread: changed files become plans, and the active plan becomes a build for the renderer.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::sync::oneshot;

use super::catalog::{Listing, declare};
use super::renderer::{Command, Job, Loss, Renderer};
use super::report::Error;
use super::shared::{Event, Shared};
use crate::diagnostic::Diagnostic;
use crate::effect::Plan;
use crate::files::{FileError, Files, is_among};
use crate::gpu::{Build, Gpu};
use crate::project::{CONFIG, EffectFile, Project, Watcher};
use crate::shader::Compiler;

/// How long numbers stay in a buffer after the last edit, before the plain pipelines take over again.
const REST: Duration = Duration::from_secs(5);
const REOPEN_PAUSE: Duration = Duration::from_secs(1);

pub enum Request {
    Changed(Vec<String>),
    Activate(String, oneshot::Sender<Result<(), Error>>),
    /// Passed on to the renderer once every earlier save and switch has been.
    AfterLoads(Job),
    Built(Attempt, Result<Build, Diagnostic>),
    Lost(Loss),
}

/// One try at building a plan.
#[derive(Clone)]
pub struct Attempt {
    number: u64,
    effect: String,
    plan: Arc<Plan>,
}

/// The project's files, each watched from just before it is first read.
pub struct Watched {
    pub project: Project,
    pub watcher: Watcher,
}

impl Files for Watched {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        self.watcher.follow(path);
        self.project.read(path, limit)
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        self.project.is_pristine(path, text)
    }
}

pub struct Loader {
    pub shared: Arc<Shared>,
    pub files: Arc<Watched>,
    pub compiler: Compiler,
    pub gpu: Arc<Gpu>,
    pub size: [u32; 2],
    pub requests: mpsc::Sender<Request>,
    pub renderer: mpsc::Sender<Command>,
    pub state: State,
}

#[derive(Default)]
pub struct State {
    /// The number of the newest attempt. Older ones see it, and give up.
    newest: Arc<AtomicU64>,
    building: Option<Attempt>,
    switches: Vec<oneshot::Sender<Result<(), Error>>>,
    held: Vec<Job>,
    /// The project's effects as last seen, until the catalog has caught up, and those of them to load.
    found: Option<Vec<EffectFile>>,
    due: HashSet<String>,
    settle_at: Option<Instant>,
    /// The plan that ran when the device was last lost.
    suspect: Option<Arc<Plan>>,
}

impl Loader {
    /// Declares what the catalog already holds, and starts on the active effect.
    pub fn begin(&mut self) {
        let (catalog, active) = self.shared.read(|library| (library.catalog.clone(), library.active.clone()));
        self.build(&active);
        catalog.values().for_each(|listing| self.declare(listing));
    }

    pub fn run(mut self, requests: &mpsc::Receiver<Request>) {
        loop {
            let patience =
                self.state.settle_at.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
            match requests.recv_timeout(patience) {
                Ok(Request::Changed(paths)) => self.changed(paths),
                Ok(Request::Activate(effect, answer)) => self.activate(&effect, answer),
                Ok(Request::AfterLoads(job)) => self.state.held.push(job),
                Ok(Request::Built(attempt, build)) => self.built(attempt, build),
                Ok(Request::Lost(loss)) => self.recover(loss),
                Err(_) => {
                    self.compiler.settle();
                    self.state.settle_at = None;
                    self.reload(|listing| listing.errors.is_empty());
                }
            }
            if self.state.building.is_none() {
                self.catch_up();
                self.state.held.drain(..).for_each(|job| _ = self.renderer.send(Command::WhenReady(job)));
            }
        }
    }

    fn tell_renderer(&self, job: impl FnOnce(&mut Renderer) + Send + 'static) {
        let _ = self.renderer.send(Command::Now(Box::new(job)));
    }

    /// The effect that runs, or that is about to.
    fn wanted(&self) -> String {
        let building = self.state.building.as_ref().map(|attempt| attempt.effect.clone());
        building.unwrap_or_else(|| self.shared.read(|library| library.active.clone()))
    }

    fn changed(&mut self, paths: Vec<String>) {
        let budget_changed = is_among(CONFIG, &paths) && self.reconfigure();
        self.reload(|listing| budget_changed || !listing.files.touched_by(&paths).is_empty());
        self.shared.tell(Event::Files(paths.clone()));
        self.tell_renderer(move |renderer| renderer.files_changed(&paths));
    }

    /// Tells whether the loop budget changed.
    fn reconfigure(&self) -> bool {
        let budget = || self.shared.read(|library| library.config.engine.loop_budget);
        let before = budget();
        match self.shared.project.config() {
            // Both at once, or a misfit of the new values could be looked up in the old text.
            Ok(config) => self.shared.write(|library| {
                self.shared.store.configure(&config.params);
                (library.config, library.config_error) = (config, Vec::new());
            }),
            Err(error) => self.shared.write(|library| library.config_error = vec![error]),
        }
        budget() != before
    }

    /// Marks as due the effects that are new, have moved or are `affected`, and loads the wanted one if it is.
    fn reload(&mut self, affected: impl Fn(&Listing) -> bool) {
        let (known, active) = self.shared.read(|library| (library.catalog.clone(), library.active.clone()));
        let (wanted, mut files) = (self.wanted(), self.shared.project.effects());
        // An effect in use stays listed when its file goes, as it does for a moment in a checkout.
        for listing in [&wanted, &active].into_iter().filter_map(|name| known.get(name)) {
            if files.iter().all(|file| file.name != listing.file.name) {
                files.push(listing.file.clone());
            }
        }
        for file in &files {
            if known.get(&file.name).is_none_or(|listing| listing.file != *file || affected(listing)) {
                self.state.due.insert(file.name.clone());
            }
            if file.name == wanted && self.state.due.remove(&wanted) {
                self.load(file, true);
            }
        }
        self.state.found = Some(files);
    }

    /// Loads the other effects that are due. They wait for the wanted one, which someone is watching.
    fn catch_up(&mut self) {
        let Some(files) = self.state.found.take() else { return };
        let due = std::mem::take(&mut self.state.due);
        files.iter().filter(|file| due.contains(&file.name)).for_each(|file| self.load(file, false));
        let place = |name: &String| files.iter().position(|file| file.name == *name);
        let known: Vec<_> = self.shared.read(|library| library.catalog.keys().cloned().collect());
        known.iter().filter(|name| place(name).is_none()).for_each(|name| self.shared.store.withdraw(name));
        self.shared.write(|library| {
            library.catalog.retain(|name, _| place(name).is_some());
            library.catalog.sort_by_cached_key(|name, _| place(name));
        });
    }

    fn load(&mut self, file: &EffectFile, is_wanted: bool) {
        let budget = self.shared.read(|library| library.config.engine.loop_budget);
        let mut listing = Listing::load(file.clone(), self.files.clone(), &self.compiler, budget);
        self.state.settle_at = self.compiler.is_tuning().then(|| Instant::now() + REST);
        let plan = listing.plan.clone();
        // The wanted effect's schema is declared by the renderer, at the swap.
        if !is_wanted {
            self.declare(&listing);
        }
        self.shared.write(|library| {
            listing.plan = listing.plan.or_else(|| library.catalog.get(&file.name)?.plan.clone());
            library.catalog.insert(file.name.clone(), listing);
        });
        if is_wanted && plan.is_some() {
            self.build(&file.name);
        }
    }

    fn declare(&self, listing: &Listing) {
        if let Some(plan) = &listing.plan {
            declare(&self.shared.store, &listing.file.name, plan, self.size, self.gpu.max_buffer());
        }
    }

    fn plan(&self, effect: &str) -> Option<Arc<Plan>> {
        self.shared.read(|library| library.catalog.get(effect)?.plan.clone())
    }

    fn activate(&mut self, effect: &str, answer: oneshot::Sender<Result<(), Error>>) {
        // Its file may be newer than the watcher's last word.
        self.reload(|listing| {
            listing.file.name == effect && !listing.errors.is_empty() && !listing.is_banned
        });
        self.catch_up();
        if self.plan(effect).is_none() {
            let _ = answer.send(Err(self.shared.why_missing(effect)));
            return;
        }
        self.state.switches.push(answer);
        self.build(effect);
    }

    /// Starts on an effect's last good plan, in place of whatever is being built.
    fn build(&mut self, effect: &str) {
        let Some(plan) = self.plan(effect) else { return self.show_black() };
        let number = self.state.newest.fetch_add(1, Ordering::Relaxed) + 1;
        let attempt = Attempt { number, effect: effect.to_owned(), plan };
        self.state.building = Some(attempt.clone());
        // A number edit or an undo compiles nothing, and need not wait for a thread.
        if let Some(build) = Build::new(&self.gpu, &attempt.plan, &|| false) {
            return self.built(attempt, build);
        }
        let (gpu, newest, requests) = (self.gpu.clone(), self.state.newest.clone(), self.requests.clone());
        std::thread::spawn(move || {
            if let Some(build) = Build::new(&gpu, &attempt.plan, &|| newest.load(Ordering::Relaxed) == number)
            {
                let _ = requests.send(Request::Built(attempt, build));
            }
        });
    }

    fn show_black(&self) {
        let gpu = self.gpu.clone();
        self.tell_renderer(move |renderer| renderer.show_black(&gpu));
    }

    fn built(&mut self, Attempt { number, effect, plan }: Attempt, build: Result<Build, Diagnostic>) {
        if self.state.building.take_if(|attempt| attempt.number == number).is_none() {
            return;
        }
        let is_switch = self.shared.read(|library| library.active != effect);
        let outcome = match build {
            Ok(build) => {
                let name = effect.clone();
                self.tell_renderer(move |renderer| renderer.install(&name, Arc::new(build)));
                Ok(())
            }
            Err(_) if self.gpu.is_lost() => {
                return self.recover(Loss { effect, running: plan, proven: None });
            }
            Err(reason) => {
                self.shared.write(|library| library.reject(&effect, &plan, reason));
                self.show_black();
                Err(self.shared.why_missing(&effect))
            }
        };
        if is_switch && outcome.is_ok() {
            self.shared.keeper.remember_effect(&effect);
            self.shared.write(|library| library.active = effect);
            self.shared.tell(Event::Status);
        } else if is_switch {
            // The effect that stays may have been saved meanwhile.
            self.catch_up();
            self.build(&self.wanted());
        }
        self.state.switches.drain(..).for_each(|answer| _ = answer.send(outcome.clone()));
    }

    /// Opens the GPU again. A plan is blamed if it never finished a frame, or if this is its second loss.
    fn recover(&mut self, Loss { effect, running, proven }: Loss) {
        let is_running = |plan: &Arc<Plan>| Arc::ptr_eq(plan, &running);
        let lost_before = self.state.suspect.replace(running.clone()).is_some_and(|plan| is_running(&plan));
        if lost_before || !proven.as_ref().is_some_and(is_running) {
            let reason = running.location.error(
                "the GPU was lost while running this effect; it will be tried again when it is next saved",
            );
            self.shared.write(|library| {
                if let Some(listing) =
                    library.catalog.get_mut(&effect).filter(|listing| listing.holds(&running))
                {
                    (listing.plan, listing.errors, listing.is_banned) =
                        (proven.filter(|plan| !is_running(plan)), vec![reason], true);
                }
            });
        }
        while self.gpu.is_lost() {
            tracing::warn!("the GPU was lost; opening it again");
            match Gpu::open() {
                Ok(gpu) => self.gpu = gpu,
                Err(_) => std::thread::sleep(REOPEN_PAUSE),
            }
        }
        let wanted = self.wanted();
        self.state.building = None;
        self.build(&wanted);
        if self.state.building.is_none() {
            self.state
                .switches
                .drain(..)
                .for_each(|answer| _ = answer.send(Err(self.shared.why_missing(&effect))));
        }
    }
}
