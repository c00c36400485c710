//! The task that owns the live playground. It never waits: what is slow goes to a thread, and comes back as a message.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc as sync_mpsc};
use std::time::Instant;

use tokio::sync::{mpsc, oneshot, watch};

use super::audio::Audio;
use super::jobs::JobRunner;
use super::published::{Catalog, EffectInfo, Event, PlaygroundReport, Published, Stage};
use super::recorder::Recorder;
use super::tuner::{self, Situation};
use crate::diagnostic::{Diagnostic, Location};
use crate::inspect;
use crate::params::{Expectation, Method, Notice};
use crate::playground::{Command, Error, Job, Outcome, Playground, Remark, Reply, Stamp, Ticket, Turn};
use crate::project::{Keeper, Project};
use crate::renderer::Renderer;
use crate::shader::probe::Place;
use crate::texture::{Image, Source};

pub type Answer = oneshot::Sender<Result<Reply, Error>>;

/// A look at the renderer, which changes nothing.
pub type Query = Box<dyn FnOnce(&mut Renderer) + Send>;

pub enum Message {
    Command(Command, Option<Answer>),
    /// Refused unless the values are as expected.
    CommandIf(Expectation, Command, Answer),
    /// With no frame between them. One that is refused stops no other.
    Commands(Vec<Command>, oneshot::Sender<Vec<Result<Reply, Error>>>),
    Outcome(Outcome),
    /// The camera's picture, or why there is none.
    Seen(Result<Image, String>),
    /// Passed on to the render thread once all that came before has loaded.
    Query(Query),
    Record(Recorder, Answer),
    StopRecording(oneshot::Sender<Option<Recorder>>),
    /// The keeper has other diagnostics.
    KeeperChanged,
    /// What is wrong with the mappings' file now.
    MappingsRead(Option<Diagnostic>),
    /// From the render thread, which waits for the `Progress`.
    Advance {
        outcomes: Vec<Outcome>,
        reach: Reach,
        simulates: bool,
    },
    /// From the tuner: it has done all that this asks for.
    Tuned(Situation),
    /// From the render thread: it needs no more frames until something changes.
    Rest,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// No time passes.
    Here,
    /// As far as the wall clock has gone by then. Time that the last frame did not get through is given up, which is
    /// how the clock slows on a machine that cannot keep up.
    Until(Instant),
    /// On to the same goal.
    Onward,
}

pub struct Progress {
    pub turns: Vec<Turn>,
    pub is_behind: bool,
    pub is_running: bool,
    pub needs_time: bool,
    /// Steps have been asked for, and need not wait for the wall clock.
    pub is_hurried: bool,
}

/// What the render thread is woken with.
pub enum Call {
    Changed { is_urgent: bool },
    Query(Query),
}

/// All that the owner reaches out to.
pub struct Links {
    pub project: Project,
    pub keeper: Arc<Keeper>,
    pub published: Arc<Published>,
    pub job_runner: Arc<JobRunner>,
    pub inbox: mpsc::UnboundedSender<Message>,
    pub calls: sync_mpsc::Sender<Call>,
    pub progress: sync_mpsc::Sender<Progress>,
    pub audio: Option<Audio>,
}

pub struct Owner {
    playground: Playground,
    links: Links,
    /// The wall time that the playground's stamp stands for, and the stamp that this frame is to reach.
    clocked: Instant,
    goal: Stamp,
    is_resting: bool,
    /// Whether the render thread has been called since it last asked for turns, and if so whether urgently.
    called: Option<bool>,
    /// By effect: cleared to call off its last build.
    builds: HashMap<String, Arc<AtomicBool>>,
    situation: watch::Sender<Situation>,
    is_tuning: bool,
    queries: Vec<Query>,
    tickets: HashMap<Ticket, Answer>,
    recorder: Option<Recorder>,
    recording_failure: Option<Diagnostic>,
    audio_problem: Option<Diagnostic>,
    mappings_problem: Option<Diagnostic>,
    /// The playground's revision that the catalog was made from.
    catalogued: Option<u64>,
}

impl Owner {
    pub fn new(playground: Playground, links: Links) -> Self {
        Self {
            playground,
            links,
            clocked: Instant::now(),
            goal: Stamp::default(),
            is_resting: false,
            called: None,
            builds: HashMap::new(),
            situation: watch::Sender::default(),
            is_tuning: false,
            queries: Vec::new(),
            tickets: HashMap::new(),
            recorder: None,
            recording_failure: None,
            audio_problem: None,
            mappings_problem: None,
            catalogued: None,
        }
    }

    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Message>) {
        tokio::spawn(tuner::run(self.situation.subscribe(), self.links.inbox.clone()));
        while let Some(message) = inbox.recv().await {
            self.take(message);
        }
    }

    /// Whoever hears an answer must find its consequences published, so answers go last.
    pub fn take(&mut self, message: Message) {
        if self.is_resting && !matches!(message, Message::Rest) {
            let goal = self.wall_goal(Instant::now());
            self.playground.skip_to(goal);
        }
        match message {
            Message::Command(command, answer) => {
                let reply = self.apply(command);
                self.answer(reply, answer);
            }
            Message::CommandIf(expectation, command, answer) => {
                let checked = expectation.check(self.playground.store().snapshots()).map_err(Error::from);
                let reply = checked.and_then(|()| self.apply(command));
                self.answer(reply, Some(answer));
            }
            Message::Commands(commands, answer) => {
                let replies = commands.into_iter().map(|command| self.apply(command)).collect();
                self.follow_up();
                let _ = answer.send(replies);
            }
            Message::Outcome(outcome) => {
                self.playground.complete(outcome);
                self.follow_up();
            }
            Message::Seen(seen) => {
                self.playground.see(seen);
                self.follow_up();
            }
            Message::Query(query) => {
                self.queries.push(query);
                self.follow_up();
            }
            Message::Record(recorder, answer) => {
                let reply = self.playground.start_recording();
                if reply.is_ok() {
                    self.recorder = Some(recorder);
                    self.recording_failure = None;
                    self.catalogued = None;
                } else {
                    std::thread::spawn(|| recorder.abandon());
                }
                self.answer(reply, Some(answer));
            }
            Message::StopRecording(answer) => {
                let recorder = self.stop_recording();
                self.follow_up();
                let _ = answer.send(recorder);
            }
            Message::Advance { outcomes, reach, simulates } => self.advance(outcomes, reach, simulates),
            Message::Tuned(situation) => {
                self.is_tuning &= *self.situation.borrow() != situation;
                self.follow_up();
            }
            Message::KeeperChanged => {
                self.catalogued = None;
                self.follow_up();
            }
            Message::MappingsRead(problem) => {
                (self.mappings_problem, self.catalogued) = (problem, None);
                self.follow_up();
            }
            Message::Rest => {
                self.is_resting = !self.playground.has_changes() && !self.playground.needs_time();
                self.follow_up();
            }
        }
    }

    fn apply(&mut self, command: Command) -> Result<Reply, Error> {
        if let Command::Reload { paths } = &command {
            self.links.published.tell(Event::Files(paths.clone()));
        }
        let moves_clock = matches!(command, Command::Clock(_) | Command::Reset | Command::Resize { .. });
        let reply = self.playground.apply(command);
        if moves_clock {
            self.publish();
            self.links.published.tell(Event::Status);
        }
        reply
    }

    fn answer(&mut self, reply: Result<Reply, Error>, answer: Option<Answer>) {
        match (reply, answer) {
            (Ok(Reply::Later(ticket)), Some(answer)) => {
                self.tickets.insert(ticket, answer);
                self.follow_up();
            }
            (reply, answer) => {
                self.follow_up();
                let _ = answer.map(|answer| answer.send(reply));
            }
        }
    }

    fn wall_goal(&mut self, until: Instant) -> Stamp {
        let passed = until.saturating_duration_since(self.clocked);
        self.clocked += passed;
        self.playground.clock().now().after(passed.as_secs_f64())
    }

    fn advance(&mut self, outcomes: Vec<Outcome>, reach: Reach, simulates: bool) {
        self.called = None;
        outcomes.into_iter().for_each(|outcome| self.playground.complete(outcome));
        let clock = *self.playground.clock();
        self.goal = match reach {
            Reach::Here => clock.now(),
            Reach::Until(until) => {
                Stamp(self.wall_goal(until).0.max(clock.owed_until().unwrap_or_default().0))
            }
            Reach::Onward => self.goal,
        };
        if let (Some(audio), Reach::Until(_)) = (&self.links.audio, reach) {
            audio.feed(&mut self.playground, self.goal);
        }
        let turns = self.playground.advance(self.goal, simulates);
        self.is_resting &= turns.is_empty() && reach == Reach::Here;
        self.follow_up();
        let clock = self.playground.clock();
        let _ = self.links.progress.send(Progress {
            turns,
            is_behind: self.playground.is_behind(self.goal),
            is_running: clock.is_running(),
            needs_time: self.playground.needs_time(),
            is_hurried: clock.owed_until().is_some(),
        });
    }

    /// Passes on all that the playground has for others.
    pub fn follow_up(&mut self) {
        if self.catalogued != Some(self.playground.revision()) {
            for (effect, resets) in self.links.keeper.follow(self.playground.store().snapshots()) {
                // It names only what the schema has, and so is not refused.
                let _ = self.playground.apply(Command::update(&effect, Method::Patch, "", resets));
            }
        }
        let jobs = self.playground.take_jobs();
        self.start(jobs);
        for notice in self.playground.take_notices() {
            let replaced =
                if let Notice::Replaced { effect, .. } = &notice { Some(effect.clone()) } else { None };
            self.links.keeper.hear(notice);
            replaced.into_iter().for_each(|effect| self.links.published.tell(Event::Presets(effect)));
        }
        self.playground.take_remarks().iter().for_each(Remark::log);
        self.follow_recorder();
        self.is_resting &= !self.playground.has_changes() && !self.playground.needs_time();
        self.tell_tuner();
        self.publish();

        for (ticket, outcome) in self.playground.take_answers() {
            let _ = self.tickets.remove(&ticket).map(|answer| answer.send(outcome.map(|()| Reply::Done)));
        }
        if !self.queries.is_empty() && self.playground.is_settled() {
            self.queries.drain(..).for_each(|query| _ = self.links.calls.send(Call::Query(query)));
        }
        if self.playground.has_changes() {
            let is_urgent = self.playground.has_trials();
            if self.called.is_none_or(|was_urgent| is_urgent && !was_urgent) {
                self.called = Some(is_urgent);
                let _ = self.links.calls.send(Call::Changed { is_urgent });
            }
        }
    }

    /// Each on a thread of its own, since the playground asks for few at a time.
    pub fn start(&mut self, jobs: Vec<Job>) {
        for job in jobs {
            let is_wanted = Arc::new(AtomicBool::new(true));
            if let Job::Build { effect, .. } = &job
                && let Some(older) = self.builds.insert(effect.clone(), is_wanted.clone())
            {
                older.store(false, Ordering::Relaxed);
            }
            let (job_runner, inbox) = (self.links.job_runner.clone(), self.links.inbox.clone());
            std::thread::spawn(move || {
                if let Some(outcome) = job_runner.run(job, &|| is_wanted.load(Ordering::Relaxed)) {
                    let _ = inbox.send(Message::Outcome(outcome));
                }
            });
        }
    }

    fn tell_tuner(&mut self) {
        let is_software = self.playground.gpu().is_some_and(|gpu| gpu.is_software());
        let now = Situation { running: self.playground.running(), has_time: self.is_resting || !is_software };
        if *self.situation.borrow() != now {
            self.is_tuning = !now.running.is_empty();
            self.situation.send_replace(now);
        }
    }

    fn follow_recorder(&mut self) {
        let Some(recorder) = &self.recorder else { return };
        recorder.write(self.playground.take_entries());
        if recorder.has_failed() {
            let place = Location::of_file(&recorder.name);
            let failure = self.stop_recording().and_then(|recorder| recorder.finish().err());
            self.recording_failure =
                failure.map(|failure| place.warning(format!("the recording has ended: {failure}")));
        }
    }

    fn stop_recording(&mut self) -> Option<Recorder> {
        let recorder = self.recorder.take()?;
        recorder.write(self.playground.stop_recording());
        self.catalogued = None;
        Some(recorder)
    }

    fn publish(&mut self) {
        if let Some(audio) = &self.links.audio {
            audio.follow(&self.playground, self.clocked);
            let problem = audio.problem();
            if problem != self.audio_problem {
                (self.audio_problem, self.catalogued) = (problem, None);
            }
        }
        let revision = Some(self.playground.revision());
        let is_current = std::mem::replace(&mut self.catalogued, revision) == revision;
        let Links { published, keeper, .. } = &self.links;
        let before = published.playground.load_full();
        let report = Arc::new(PlaygroundReport {
            values: self.playground.store().snapshots().clone(),
            clock: *self.playground.clock(),
            resting_since: self.is_resting.then_some(self.clocked),
            size: self.playground.size(),
            sounding: self.playground.sounding(),
            audio: self.links.audio.as_ref().map(|audio| audio.name.clone()),
            is_tuning: self.is_tuning,
            catalog: if is_current { before.catalog.clone() } else { Arc::new(self.catalog()) },
        });
        published.playground.store(report.clone());
        if !report.values.same(&before.values) {
            published.values_changed.send_replace(());
        }
        if is_current {
            return;
        }
        let (known, now) = (&before.catalog, &report.catalog);
        if now.effects != known.effects {
            published.tell(Event::Effects);
        }
        if now.stage.active != known.stage.active {
            keeper.remember_effect(&now.stage.active);
        }
        if now.stage != known.stage {
            published.tell(Event::Status);
        }
        if now.diagnostics != known.diagnostics {
            now.log_changes(&known.diagnostics);
            published.tell(Event::Diagnostics);
        }
    }

    fn catalog(&self) -> Catalog {
        let (playground, project) = (&self.playground, &self.links.project);
        let active = playground.active();
        let effects = playground.effects().map(|listing| EffectInfo {
            name: listing.file.name.clone(),
            description: listing.description.to_owned(),
            active: listing.file.name == active,
            builtin: !listing.file.on_disk,
            files: listing.files.iter().filter_map(|path| project.source_name(path)).collect(),
        });
        let effects: Vec<_> = effects.collect();

        let mut diagnostics = playground.diagnostics();
        diagnostics.extend(self.links.keeper.diagnostics().into_iter().chain(self.recording_failure.clone()));
        diagnostics.extend(self.audio_problem.iter().chain(&self.mappings_problem).cloned());
        // Beside a lone shader, the config may well speak of other effects.
        if !project.source_folder().is_empty() {
            let names: Vec<_> = effects.iter().map(|effect| effect.name.as_str()).collect();
            diagnostics.extend(playground.config().unknown_effects(&names));
        }
        diagnostics.sort_by_key(|diagnostic| (diagnostic.effect != active, !diagnostic.is_error()));

        let marked = playground.plan().map(inspect::marked).unwrap_or_default();
        let others = playground.shown().into_iter().rev().filter(|effect| *effect != active);
        let stage = Stage {
            active: active.to_owned(),
            running: [active].into_iter().chain(others).map(str::to_owned).collect(),
            fading: playground.is_fading(),
            reads_keys: playground.reads(&Source::Keyboard),
            recording: self.recorder.as_ref().map(|recorder| recorder.name.clone()),
            adapter: playground.gpu().map(|gpu| gpu.name()),
            trouble: playground.trouble(),
            watches: marked
                .into_iter()
                .filter_map(|place| Some(Place { file: project.source_name(&place.file)?, ..place }))
                .collect(),
        };
        Catalog { stage, effects, diagnostics }
    }
}
