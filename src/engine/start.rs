//! Puts the live engine together and starts it.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Handle;
use tokio::sync::mpsc::unbounded_channel;
use tokio::sync::oneshot;

use super::audio::Audio;
use super::handle::Engine;
use super::jobs::JobRunner;
use super::messages::Message;
use super::owner::{Links, Owner};
use super::pacer::Pacer;
use super::published::Published;
use super::publisher::Publisher;
use super::recorder::Recorder;
use super::script::Script;
use crate::gpu::{Gpu, compiler_thread};
use crate::playground::{ClockChange, Command, Error, Job, Outcome, Playground, Remark};
use crate::project::{Autosave, Config, EffectFile, Memory, Project};
use crate::scene::STEP;
use crate::video::camera;

/// The other effects would take processor time from the first frame, so they wait for it, but no longer than this.
const HEAD_START: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Options {
    pub effect: Option<String>,
    pub paused: bool,
    pub memory: Memory,
    pub preset: Option<String>,
    pub script: Option<Script>,
    pub looping: bool,
    pub record: Option<PathBuf>,
}

impl Engine {
    /// Returns once the first effect is loaded and the GPU is open. Commands are carried out on `runtime`, so that one
    /// from a request needs no other thread.
    pub fn start(project: Project, config: &Config, options: Options, runtime: &Handle) -> Result<Self> {
        let opening = std::thread::spawn(Gpu::open);
        let (inbox, messages) = unbounded_channel();
        let changes = inbox.clone();
        let reload = move |paths| _ = changes.send(Message::Command(Command::Reload { paths }, None));
        let job_runner = Arc::new(JobRunner::new(&project, Some(project.watch(config.engine.poll, reload)?)));
        let autosave = Autosave::open(&project, options.memory);
        let news = inbox.clone();
        autosave.on_diagnostics(move || _ = news.send(Message::AutosaveChanged));
        let record = options.record.clone();
        let mut playground = begin(&project, config, options, &autosave)?;

        let audio =
            config.engine.audio.as_deref().map(|name| Audio::open(name, &mut playground)).transpose()?;
        let unstarted = load_needed(&mut playground, &job_runner);
        let gpu = opening.join().expect("opening the GPU does not panic").map_err(Error::Unavailable)?;
        playground.complete(Outcome::Opened(gpu));
        playground.take_remarks().into_iter().try_for_each(Remark::into_result)?;
        let recorder = record.map(|path| Recorder::create(&path, project.root())).transpose()?;

        if let Some(name) = config.engine.camera.clone() {
            playground.expect_camera();
            let inbox = inbox.clone();
            camera::watch(name, move |seen| inbox.send(Message::Seen(seen.map(Into::into))).is_ok());
        }

        let published = Arc::new(Published::default());
        let period = Arc::new(AtomicU64::new(Duration::from_secs_f64(STEP).as_nanos() as u64));
        let ((calls, called), (progress, progressed)) = (mpsc::channel(), mpsc::channel());
        let engine =
            Self::new(project.clone(), autosave.clone(), published.clone(), inbox.clone(), period.clone());
        let pacer = Pacer {
            published: published.clone(),
            autosave: autosave.clone(),
            owner: inbox.clone(),
            progress: progressed,
            period,
        };
        let publisher = Publisher::new(project, autosave.clone(), published);
        let links = Links { autosave, publisher, job_runner, inbox: inbox.clone(), calls, progress, audio };
        let mut owner = Owner::new(playground, links);
        owner.start(unstarted);
        owner.follow_up();
        if let Some(recorder) = recorder {
            owner.take(Message::Record(recorder, oneshot::channel().0));
        }
        runtime.spawn(owner.run(messages));
        let first_frame = engine.clone();
        runtime.spawn(async move {
            let _ = tokio::time::timeout(HEAD_START, first_frame.catch_up()).await;
            inbox.send(Message::LoadAll)
        });
        compiler_thread().name("renderer".into()).spawn(move || pacer.run(&called))?;
        Ok(engine)
    }
}

/// A playground with the last run's values, and with what the options ask for on its way.
fn begin(project: &Project, config: &Config, options: Options, autosave: &Autosave) -> Result<Playground> {
    let effects = project.effects();
    let active = first_effect(&effects, config, &options, autosave)?;
    let mut playground = Playground::new(effects, &active, config.clone(), config.window.picture_size());
    for (effect, values) in autosave.live() {
        playground.apply(Command::Restore { effect, values })?;
    }
    // The autosave has those already.
    playground.take_notices();
    let clock = ClockChange {
        paused: Some(options.paused),
        wrap: Some(config.engine.wrap),
        ..ClockChange::default()
    };
    playground.apply(Command::Clock(clock))?;

    let mut opening = Vec::new();
    if let Some(name) = options.preset {
        let values = autosave.history.preset(project, &active, &name)?;
        opening.push((format!("preset `{name}`"), Command::preset(&active, values)));
    }
    if options.script.is_some() || !opening.is_empty() {
        playground
            .play(options.script.unwrap_or_default().timeline(project, &active, opening)?, options.looping);
    }
    Ok(playground)
}

fn first_effect(
    effects: &[EffectFile],
    config: &Config,
    options: &Options,
    autosave: &Autosave,
) -> Result<String, Error> {
    let names = effects.iter().map(|file| file.name.as_str());
    let is_known = |name: &String| names.clone().any(|known| known == name);
    let scripted = options.script.as_ref().and_then(Script::effect).map(str::to_owned);
    // A recording brings its effect with it.
    if options.script.as_ref().is_some_and(Script::is_recording) {
        return Ok(scripted.unwrap_or_default());
    }
    match options.effect.clone().or(scripted) {
        Some(name) if is_known(&name) => Ok(name),
        Some(name) => Err(Error::unknown_effect(&name, names)),
        None => {
            let choices = [
                autosave.last_effect(),
                config.effect.clone(),
                effects.first().map(|file| file.name.clone()),
            ];
            Ok(choices.into_iter().flatten().find(is_known).unwrap_or_default())
        }
    }
}

/// Reads the files of the effects that the start needs. Gives the jobs that it need not wait for.
fn load_needed(playground: &mut Playground, job_runner: &JobRunner) -> Vec<Job> {
    let mut others = Vec::new();
    loop {
        let mut jobs = playground.take_jobs();
        others.extend(jobs.extract_if(.., |job| matches!(job, Job::Decode { .. })));
        if jobs.is_empty() {
            return others;
        }
        job_runner.run_all(jobs).into_iter().for_each(|outcome| playground.complete(outcome));
    }
}
