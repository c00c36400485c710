//! What the front ends hold.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{broadcast, mpsc, oneshot, watch};

use super::messages::{Message, Opening};
use super::published::{EffectInfo, Event, Published, Status, StreamStatus};
use super::publisher::Part;
use super::recorder::{Recorded, Recorder};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::gpu::{Fault, Frame, Pixels};
use crate::params::{Expectation, Snapshot, Snapshots, Value};
use crate::picture::{MAX_SIDE, Picture, RawPicture};
use crate::playground::{ClientId, ClockChange, ClockReading, Command, Error, Outcome, Reply, Sounding};
use crate::project::{Autosave, Project};
use crate::renderer::{BufferContents, PassInfo, Player, Renderer, Resources, View};
use crate::sound::Tap;

/// The longer side and the JPEG quality of a preview.
const PREVIEW_SIDE: u32 = 1920;
const PREVIEW_QUALITY: u8 = 85;

/// A frame that takes longer than this is taken to hang.
const SLOWEST_FRAME: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Preview {
    pub number: u64,
    pub jpeg: Bytes,
}

/// A handle to the running engine. Cheap to clone; only `close` and `sound_tap` block.
#[derive(Clone)]
pub struct Engine {
    project: Project,
    autosave: Arc<Autosave>,
    published: Arc<Published>,
    owner: mpsc::UnboundedSender<Message>,
    period: Arc<AtomicU64>,
    preview: Arc<Mutex<Option<Preview>>>,
    clients: Arc<AtomicU32>,
}

impl Engine {
    pub(super) fn new(
        project: Project,
        autosave: Arc<Autosave>,
        published: Arc<Published>,
        owner: mpsc::UnboundedSender<Message>,
        period: Arc<AtomicU64>,
    ) -> Self {
        Self { project, autosave, published, owner, period, preview: Arc::default(), clients: Arc::default() }
    }

    /// Ends the recording and saves what is unsaved, before a clean exit.
    pub fn close(&self) {
        let recorder = self.send(Message::StopRecording).blocking_recv().ok().flatten();
        match recorder.map(Recorder::finish) {
            Some(Ok(Recorded { file, seconds })) => tracing::info!("Recorded {seconds:.1} s to {file}"),
            Some(Err(failure)) => tracing::error!("{failure}"),
            None => {}
        }
        self.autosave.close();
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn autosave(&self) -> &Arc<Autosave> {
        &self.autosave
    }

    /// The picture starts before the other effects are read. Until this returns, nothing is known of them.
    pub async fn loaded(&self) {
        self.published.loaded.wait().await;
    }

    /// Answers once the command has taken effect, or has failed.
    pub async fn perform(&self, command: Command) -> Result<Reply, Error> {
        self.send(|answer| Message::Command(command, Some(answer))).await.map_err(|_| stopped())?
    }

    /// Carries out commands with no frame between them, each if the values are still as its sender expects.
    pub async fn perform_if(&self, commands: Vec<(Expectation, Command)>) -> Vec<Result<Reply, Error>> {
        let count = commands.len();
        let replies = self.send(|answer| Message::Commands(commands, answer)).await;
        replies.unwrap_or_else(|_| (0..count).map(|_| Err(stopped())).collect())
    }

    /// The same with no expectations.
    pub async fn perform_together(&self, commands: Vec<Command>) -> Vec<Result<Reply, Error>> {
        self.perform_if(commands.into_iter().map(|command| (Expectation::default(), command)).collect()).await
    }

    /// For a command whose answer does not matter.
    pub fn post(&self, command: Command) {
        let _ = self.owner.send(Message::Command(command, None));
    }

    /// Each client has a pointer of its own.
    pub fn new_client(&self) -> ClientId {
        ClientId(self.clients.fetch_add(1, Ordering::Relaxed).wrapping_add(1))
    }

    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.published.events.subscribe()
    }

    /// For a change that the engine cannot know of.
    pub fn announce(&self, event: Event) {
        self.published.tell(event);
    }

    /// Shows what is wrong with a part among the diagnostics, until its next report.
    pub fn report(&self, part: Part, problem: Option<Diagnostic>) {
        let _ = self.owner.send(Message::Report(part, problem));
    }

    pub fn report_stream(&self, status: StreamStatus) {
        self.published.stream.store(Some(Arc::new(status)));
    }

    /// Ticks when any value or schema changes.
    pub fn values_changed(&self) -> watch::Receiver<()> {
        self.published.values_changed.subscribe()
    }

    pub fn values(&self) -> Snapshots {
        self.published.playground.load().values.clone()
    }

    pub fn status(&self) -> Status {
        self.published.wants_times.store(true, Ordering::Relaxed);
        self.published.status()
    }

    /// Whether `/// @watch` marks anything in the active effect.
    pub fn has_watches(&self) -> bool {
        !self.published.playground.load().catalog.showing.watches.is_empty()
    }

    pub fn reads_keys(&self) -> bool {
        self.published.playground.load().catalog.showing.reads_keys
    }

    pub fn effects(&self) -> Vec<EffectInfo> {
        self.published.playground.load().catalog.effects.clone()
    }

    pub fn diagnostics(&self) -> Diagnostics {
        self.published.playground.load().catalog.diagnostics.clone()
    }

    pub fn clock(&self) -> ClockReading {
        self.published.playground.load().clock().reading()
    }

    pub fn sounding(&self) -> Sounding {
        self.published.playground.load().sounding.clone()
    }

    /// The name of the file or the device that is heard.
    pub fn audio(&self) -> Option<Arc<str>> {
        self.published.playground.load().audio.clone()
    }

    /// What is heard, for one reader. Not for async threads.
    pub fn sound_tap(&self) -> Option<Tap> {
        self.send(Message::SoundTap).blocking_recv().ok()?
    }

    /// An effect's values as its drivers leave them now.
    pub fn driven(&self, snapshot: &Snapshot) -> Value {
        let report = self.published.playground.load();
        snapshot.drivers.apply(&snapshot.values, report.clock().time(), &report.sounding.signals)
    }

    /// Why an effect has no schema or no picture.
    pub fn why_not_running(&self, effect: &str) -> Error {
        self.published.playground.load().catalog.why_not_running(effect)
    }

    /// Whether frames that are due get drawn. The error is the cause.
    pub fn health(&self) -> Result<(), String> {
        let busy = self.published.busy_since.load().as_ref().map(|since| since.elapsed());
        match (busy, &self.published.playground.load().catalog.showing.trouble) {
            _ if self.owner.is_closed() => Err(stopped().to_string()),
            (Some(busy), _) if busy > SLOWEST_FRAME => {
                Err(format!("one frame has taken {} s so far", busy.as_secs()))
            }
            (_, Some(trouble)) => Err(trouble.clone()),
            _ => Ok(()),
        }
    }

    /// Reloads whatever uses a file that was just written, without waiting for the watcher.
    pub async fn reload(&self, path: &str) {
        let _ = self.perform(Command::Reload { paths: vec![path.to_owned()] }).await;
        let _ = self.catch_up().await;
    }

    pub async fn set_clock(&self, change: ClockChange) -> Result<ClockReading, Error> {
        self.perform(Command::Clock(change)).await.map(|_| self.clock())
    }

    pub async fn step(&self, frames: u32) -> Result<ClockReading, Error> {
        self.change_in_turn(Command::Step { frames }).await
    }

    pub async fn reset(&self) -> Result<ClockReading, Error> {
        self.change_in_turn(Command::Reset).await
    }

    /// After all earlier loads, and answered once it is in the picture, so that a script is the same on any machine.
    async fn change_in_turn(&self, command: Command) -> Result<ClockReading, Error> {
        self.catch_up().await?;
        self.perform(command).await?;
        let clock = self.clock();
        self.catch_up().await?;
        self.published.tell(Event::Status);
        Ok(clock)
    }

    /// Records to a new file in the project. Answers once the recording has begun.
    pub async fn start_recording(&self) -> anyhow::Result<Recorded> {
        let (project, effect) = (self.project.clone(), self.published.status().effect);
        let create = move || Recorder::create(&project.new_recording(&effect)?, project.root());
        let recorder = tokio::task::spawn_blocking(create).await??;
        let file = recorder.name.clone();
        self.send(|answer| Message::Record(recorder, answer)).await.map_err(|_| stopped())??;
        Ok(Recorded { file, seconds: 0.0 })
    }

    /// The other playground's clock starts at `time`.
    pub async fn opening(&self, effect: &str, time: f64) -> Result<Opening, Error> {
        self.send(|answer| Message::Opening(effect.to_owned(), time, answer)).await.map_err(|_| stopped())
    }

    /// Answers once the file is whole.
    pub async fn stop_recording(&self) -> anyhow::Result<Recorded> {
        let recorder = self.send(Message::StopRecording).await.map_err(|_| stopped())?;
        let recorder = recorder.ok_or_else(|| Error::Conflict("nothing is being recorded".into()))?;
        Ok(tokio::task::spawn_blocking(|| recorder.finish()).await??)
    }

    /// A size of zero, as a minimised window has, is ignored.
    pub fn resize(&self, size: [u32; 2]) {
        self.post(Command::Resize { size: size.map(|side| side.min(MAX_SIDE)) });
    }

    pub fn set_refresh_rate(&self, hertz: f64) {
        self.period.store((1e9 / hertz.clamp(24.0, 480.0)).round() as u64, Ordering::Relaxed);
    }

    /// Has the render thread call back whenever `latest` changes.
    pub fn on_frame(&self, callback: impl Fn() + Send + Sync + 'static) {
        let callback: Arc<dyn Fn() + Send + Sync> = Arc::new(callback);
        self.published.on_frame.rcu(|others| others.iter().chain([&callback]).cloned().collect::<Vec<_>>());
    }

    /// For whoever finds that a frame's GPU is lost, which a still picture would not show.
    pub fn report_loss(&self) {
        let _ = self.owner.send(Message::Outcome(Outcome::Lost));
    }

    /// The last good picture. There is none while the GPU is lost.
    pub fn latest(&self) -> Option<Frame> {
        self.published.frames.borrow().1.clone()
    }

    /// Includes every update, switch and load that came before the call.
    pub async fn picture(&self, view: View) -> Result<Picture, Error> {
        self.capture(view, None, Pixels::picture).await
    }

    pub async fn raw_picture(&self, view: View) -> Result<RawPicture, Error> {
        self.capture(view, None, Pixels::raw).await
    }

    /// The raw channels at a position from (0, 0) at the top left to (1, 1).
    pub async fn pixel(&self, view: View, at: [f32; 2]) -> Result<Vec<f32>, Error> {
        Ok(self.capture(view, Some(at), Pixels::raw).await?.values)
    }

    pub async fn resources(&self) -> Result<Resources, Error> {
        self.inspect(Player::resources).await
    }

    /// Every draw pass as it runs, repeats unrolled, freshly timed.
    pub async fn passes(&self) -> Result<Vec<PassInfo>, Error> {
        self.inspect(Player::passes).await
    }

    pub async fn buffer(&self, name: &str) -> Result<BufferContents, Error> {
        let name = name.to_owned();
        let pending = self.inspect(move |player| player.buffer(&name)).await?;
        blocking(move || pending.wait()).await
    }

    /// The first preview numbered above `after` (0 for any). Encoded once for all who wait, and only for them.
    pub async fn preview(&self, mut after: u64) -> Preview {
        let mut frames = self.published.frames.subscribe();
        loop {
            let newer = frames.wait_for(|(number, frame)| *number > after && frame.is_some()).await;
            let newer = newer.ok().and_then(|latest| Some((latest.0, latest.1.clone()?)));
            let (number, frame) = newer.expect("the engine outlives its handles");
            let encoded = self.preview.clone();
            let encode = move || {
                let mut encoded = encoded.lock();
                if let Some(preview) = encoded.as_ref().filter(|preview| preview.number >= number) {
                    return Ok(preview.clone());
                }
                let jpeg = frame.pixels_within(PREVIEW_SIDE)?.picture()?.jpeg(PREVIEW_QUALITY).into();
                Ok(encoded.insert(Preview { number, jpeg }).clone())
            };
            match blocking(encode).await {
                Ok(preview) => return preview,
                Err(_) => after = number,
            }
        }
    }

    async fn capture<T: Send + 'static>(
        &self,
        view: View,
        at: Option<[f32; 2]>,
        finish: fn(Pixels) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let pixels = if view.is_finished() {
            let take = move |renderer: &mut Renderer| {
                renderer.active()?.picture()?;
                Some(renderer.draw()?.pixels(at))
            };
            self.ask(take).await?.ok_or_else(|| self.why_no_picture())??
        } else {
            self.inspect(move |player| player.capture(&view, at)).await?
        };
        blocking(move || Ok(finish(pixels)?)).await
    }

    /// Looks inside the active effect, or says why that cannot be done.
    pub async fn inspect<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut Player) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.ask(|renderer| renderer.player(None).map(look)).await?.ok_or_else(|| self.why_no_picture())?
    }

    fn why_no_picture(&self) -> Error {
        self.why_not_running(&self.published.playground.load().catalog.showing.active)
    }

    /// Waits until all that came before has reached the picture.
    pub async fn catch_up(&self) -> Result<(), Error> {
        self.ask(|_| ()).await
    }

    /// Asks the renderer, once all that came before has reached the picture.
    async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Renderer) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let query = |answer: oneshot::Sender<T>| {
            Message::Query(Box::new(|renderer| _ = answer.send(question(renderer))))
        };
        self.send(query).await.map_err(|_| stopped())
    }

    fn send<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> Message) -> oneshot::Receiver<T> {
        let (answer, answered) = oneshot::channel();
        // An owner that is gone drops the sender, which is how the receiver hears of it.
        let _ = self.owner.send(message(answer));
        answered
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| stopped())?
}

fn stopped() -> Error {
    Error::Unavailable("the engine has stopped".into())
}
