//! The task that owns the live playground. It never waits: what is slow goes to a thread, and comes back as a message.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc as sync_mpsc};
use std::time::Instant;

use tokio::sync::{mpsc, oneshot, watch};

use super::audio::Audio;
use super::jobs::JobRunner;
use super::messages::{Answer, Call, Message, Opening, Progress, Query, Reach, Situation};
use super::published::Event;
use super::publisher::{Part, Publisher, Surroundings};
use super::recorder::Recorder;
use super::{restored, tuner};
use crate::diagnostic::Location;
use crate::params::{Expectation, Notice};
use crate::playground::{Command, Error, Job, Outcome, Playground, Remark, Reply, Stamp, Ticket};
use crate::project::Autosave;

/// All that the owner reaches out to.
pub struct Links {
    pub autosave: Arc<Autosave>,
    pub publisher: Publisher,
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
                return self.answer(reply, answer);
            }
            Message::Commands(commands, answer) => {
                let apply = |(expectation, command): (Expectation, _)| {
                    expectation.check(self.playground.store().snapshots())?;
                    self.apply(command)
                };
                let replies = commands.into_iter().map(apply).collect();
                return self.send(replies, answer);
            }
            Message::Record(recorder, answer) => {
                let reply = self.start_recording(recorder);
                return self.answer(reply, Some(answer));
            }
            Message::StopRecording(answer) => {
                let recorder = self.stop_recording();
                return self.send(recorder, answer);
            }
            Message::Opening(effect, time, answer) => {
                let track = self.links.audio.as_ref().and_then(|audio| audio.file.clone());
                return self
                    .send(Opening { commands: self.playground.opening(&effect, time), track }, answer);
            }
            Message::SoundTap(answer) => return self.send(self.links.audio.as_ref().map(Audio::tap), answer),
            Message::Advance { outcomes, reach, simulates } => {
                return self.advance(outcomes, reach, simulates);
            }
            Message::Outcome(outcome) => self.playground.complete(outcome),
            Message::Seen(seen) => self.playground.see(seen),
            Message::Query(query) => self.queries.push(query),
            Message::Tuned(situation) => self.is_tuning &= *self.situation.borrow() != situation,
            Message::AutosaveChanged => self.links.publisher.outdate(),
            Message::Report(part, problem) => self.links.publisher.report(part, problem),
            Message::LoadAll => self.playground.load_all(),
            Message::Rest => self.is_resting = true,
        }
        self.follow_up();
    }

    fn apply(&mut self, command: Command) -> Result<Reply, Error> {
        if let Command::Reload { paths } = &command {
            self.links.publisher.tell(Event::Files(paths.clone()));
        }
        let moves_clock = matches!(command, Command::Clock(_) | Command::Reset | Command::Resize { .. });
        let reply = self.playground.apply(command);
        if moves_clock {
            self.publish();
            self.links.publisher.tell(Event::Status);
        }
        reply
    }

    fn answer(&mut self, reply: Result<Reply, Error>, answer: Option<Answer>) {
        match (reply, answer) {
            (Ok(Reply::Later(ticket)), Some(answer)) => drop(self.tickets.insert(ticket, answer)),
            (reply, Some(answer)) => return self.send(reply, answer),
            (_, None) => {}
        }
        self.follow_up();
    }

    fn send<T>(&mut self, reply: T, answer: oneshot::Sender<T>) {
        self.follow_up();
        // Whoever asked may have left.
        let _ = answer.send(reply);
    }

    fn wall_goal(&mut self, until: Instant) -> Stamp {
        let passed = until.saturating_duration_since(self.clocked);
        self.clocked += passed;
        let seconds = if self.playground.clock_waits_for_recording() { 0.0 } else { passed.as_secs_f64() };
        self.playground.clock().now().after(seconds)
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
        if !self.links.publisher.is_current(&self.playground) {
            let has_last_loaded = !self.links.publisher.is_loaded() && self.playground.knows_all();
            restored::correct(&mut self.playground, &self.links.autosave, has_last_loaded);
        }
        let jobs = self.playground.take_jobs();
        self.start(jobs);
        for notice in self.playground.take_notices() {
            let replaced =
                if let Notice::Replaced { effect, .. } = &notice { Some(effect.clone()) } else { None };
            self.links.autosave.hear(notice);
            if let Some(effect) = replaced {
                self.links.publisher.tell(Event::Presets(effect));
            }
        }
        self.playground.take_remarks().iter().for_each(Remark::log);
        self.follow_recorder();
        self.is_resting &= !self.playground.has_changes() && !self.playground.needs_time();
        self.tell_tuner();
        self.publish();

        for (ticket, outcome) in self.playground.take_answers() {
            if let Some(answer) = self.tickets.remove(&ticket) {
                let _ = answer.send(outcome.map(|()| Reply::Done));
            }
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
            let problem = failure.map(|failure| place.warning(format!("the recording has ended: {failure}")));
            self.links.publisher.report(Part::Recording, problem);
        }
    }

    fn start_recording(&mut self, recorder: Recorder) -> Result<Reply, Error> {
        let reply = self.playground.start_recording();
        if reply.is_ok() {
            self.recorder = Some(recorder);
            self.links.publisher.report(Part::Recording, None);
        } else {
            std::thread::spawn(|| recorder.abandon());
        }
        reply
    }

    fn stop_recording(&mut self) -> Option<Recorder> {
        let recorder = self.recorder.take()?;
        recorder.write(self.playground.stop_recording());
        Some(recorder)
    }

    fn publish(&mut self) {
        let Links { publisher, audio, .. } = &mut self.links;
        if let Some(audio) = audio {
            audio.follow(&self.playground, self.clocked);
            publisher.report(Part::Audio, audio.problem());
        }
        let surroundings = Surroundings {
            resting_since: self.is_resting.then_some(self.clocked),
            is_tuning: self.is_tuning,
            audio: audio.as_ref().map(|audio| audio.name.clone()),
            recording: self.recorder.as_ref().map(|recorder| recorder.name.as_str()),
        };
        publisher.publish(&self.playground, surroundings);
    }
}
