//! What the front ends hold.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{broadcast, oneshot};

use super::inspect::{BufferContents, View};
use super::loader::Request;
use super::renderer::{Command, Job, Renderer};
use super::report::*;
use super::shared::{Event, Shared};
use crate::diagnostic::Diagnostics;
use crate::effect::PICTURE;
use crate::gpu::{Fault, Frame, Pixels};
use crate::params::Store;
use crate::picture::{MAX_SIDE, Picture, RawPicture};
use crate::project::{Keeper, Project};
use crate::scene::{Gesture, Pointer};

/// The longer side and the JPEG quality of a preview.
const PREVIEW_SIDE: u32 = 1920;
const PREVIEW_QUALITY: u8 = 85;

/// A long run of steps gives the renderer back this often.
const STEP_SLICE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug)]
pub struct Preview {
    pub number: u64,
    pub jpeg: Bytes,
}

/// A handle to the running engine. Cheap to clone; nothing here blocks.
#[derive(Clone)]
pub struct Engine {
    shared: Arc<Shared>,
    loader: mpsc::Sender<Request>,
    renderer: mpsc::Sender<Command>,
    preview: Arc<Mutex<Option<Preview>>>,
}

impl Engine {
    pub(super) fn new(
        shared: Arc<Shared>,
        loader: mpsc::Sender<Request>,
        renderer: mpsc::Sender<Command>,
    ) -> Self {
        Self { shared, loader, renderer, preview: Arc::default() }
    }

    /// Saves what is unsaved, before a clean exit.
    pub fn close(&self) {
        self.shared.keeper.close();
    }

    pub fn project(&self) -> &Project {
        &self.shared.project
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.shared.store
    }

    pub fn keeper(&self) -> &Arc<Keeper> {
        &self.shared.keeper
    }

    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.shared.events.subscribe()
    }

    pub fn status(&self) -> Status {
        self.shared.status()
    }

    pub fn effects(&self) -> Vec<EffectInfo> {
        self.shared.effects()
    }

    pub fn diagnostics(&self) -> Diagnostics {
        self.shared.diagnostics()
    }

    /// Why the store has no schema for an effect.
    pub fn why_missing(&self, effect: &str) -> Error {
        self.shared.why_missing(effect)
    }

    /// Answers once the switch has been made, or has failed.
    pub async fn activate(&self, effect: &str) -> Result<(), Error> {
        let (answer, answered) = oneshot::channel();
        let _ = self.loader.send(Request::Activate(effect.to_owned(), answer));
        answered.await.map_err(|_| stopped())??;
        self.ask_now(|_| Ok(())).await
    }

    /// Reloads whatever uses a file that was just written, without waiting for the watcher.
    pub async fn reload(&self, path: &str) {
        let _ = self.loader.send(Request::Changed(vec![path.to_owned()]));
        let _ = self.ask(|_| Ok(())).await;
    }

    pub fn clock(&self) -> Clock {
        self.shared.clock().report()
    }

    pub async fn set_clock(&self, change: ClockChange) -> Result<Clock, Error> {
        self.ask_now(move |renderer| renderer.setting.clock.change(change)).await?;
        Ok(self.announce_clock())
    }

    pub async fn step(&self, frames: u32) -> Result<Clock, Error> {
        let mut left = f64::from(frames);
        while left > 0.0 {
            let slice = self.ask(move |renderer| {
                let start = renderer.setting.clock.position.floor();
                renderer.advance(start + left, Instant::now() + STEP_SLICE, false);
                Ok(renderer.setting.clock.position - start)
            });
            left -= slice.await?;
        }
        self.ask(|_| Ok(())).await?;
        Ok(self.announce_clock())
    }

    pub async fn reset(&self) -> Result<Clock, Error> {
        let clock = self.ask(|renderer| {
            renderer.reset();
            Ok(renderer.setting.clock.report())
        });
        let clock = clock.await?;
        self.shared.tell(Event::Status);
        Ok(clock)
    }

    fn announce_clock(&self) -> Clock {
        self.shared.tell(Event::Status);
        self.clock()
    }

    /// Movement with the button down also reaches the scenes as a drag.
    pub fn point(&self, pointer: Pointer) {
        if !pointer.position.iter().all(|coordinate| coordinate.abs() < 1e3) {
            return;
        }
        self.tell(move |renderer| {
            let before = renderer.setting.mouse.pointer;
            renderer.setting.mouse.follow(pointer);
            if before.down && pointer.down && before.position != pointer.position {
                renderer.gesture(Gesture::Drag {
                    by: [0, 1].map(|axis| pointer.position[axis] - before.position[axis]),
                });
            }
        });
    }

    pub fn gesture(&self, gesture: Gesture) {
        self.tell(move |renderer| renderer.gesture(gesture));
    }

    /// A size of zero, as a minimised window has, is ignored.
    pub fn resize(&self, size: [u32; 2]) {
        if !size.contains(&0) {
            self.tell(move |renderer| renderer.setting.size = size.map(|side| side.min(MAX_SIDE)));
        }
    }

    pub fn set_refresh_rate(&self, hertz: f64) {
        self.tell(move |renderer| {
            renderer.period = Duration::from_secs_f64(hertz.clamp(24.0, 480.0).recip())
        });
    }

    /// Has the render thread call back whenever there is a new `latest`.
    pub fn on_frame(&self, callback: impl Fn() + Send + 'static) {
        *self.shared.on_frame.lock() = Some(Box::new(callback));
    }

    /// The last good picture.
    pub fn latest(&self) -> Option<Frame> {
        self.shared.frames.borrow().clone().map(|(_, frame)| frame)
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
        self.ask(|renderer| renderer.inspect(|player, _| Ok(player.resources()))).await
    }

    /// Every draw pass as it runs, repeats unrolled, freshly timed.
    pub async fn passes(&self) -> Result<Vec<PassInfo>, Error> {
        self.ask(|renderer| renderer.inspect(|player, setting| player.passes(setting))).await
    }

    pub async fn buffer(&self, name: &str) -> Result<BufferContents, Error> {
        let name = name.to_owned();
        let (readback, items) =
            self.ask(move |renderer| renderer.inspect(|player, _| player.buffer(&name))).await?;
        Ok(BufferContents { bytes: blocking(move || readback.wait(<[u8]>::to_vec)).await?, items })
    }

    /// The first preview numbered above `after` (0 for any). Encoded once for all who wait, and only for them.
    pub async fn preview(&self, mut after: u64) -> Preview {
        let mut frames = self.shared.frames.subscribe();
        loop {
            let newer =
                frames.wait_for(|latest| latest.as_ref().is_some_and(|(number, _)| *number > after)).await;
            let (number, frame) =
                newer.ok().and_then(|latest| latest.clone()).expect("the engine outlives its handles");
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
        let is_shown = view.pass.is_none() && view.target.as_deref().is_none_or(|target| target == PICTURE);
        let pixels = self.ask(move |renderer| match is_shown {
            true => Ok(renderer.picture()?.pixels(at)?),
            false => renderer.inspect(|player, setting| player.capture(setting, &view, at)),
        });
        let pixels = pixels.await?;
        blocking(move || finish(pixels)).await
    }

    fn tell(&self, job: impl FnOnce(&mut Renderer) + Send + 'static) {
        let _ = self.renderer.send(Command::Now(Box::new(job)));
    }

    /// Asks the renderer at its next turn.
    async fn ask_now<T: Send + 'static>(&self, question: impl Question<T>) -> Result<T, Error> {
        exchange(question, |job| self.tell(job)).await
    }

    /// Asks the renderer once all that came before has reached the picture.
    async fn ask<T: Send + 'static>(&self, question: impl Question<T>) -> Result<T, Error> {
        exchange(question, |job| _ = self.loader.send(Request::AfterLoads(job))).await
    }
}

trait Question<T>: FnOnce(&mut Renderer) -> Result<T, Error> + Send + 'static {}
impl<T, F: FnOnce(&mut Renderer) -> Result<T, Error> + Send + 'static> Question<T> for F {}

async fn exchange<T: Send + 'static>(question: impl Question<T>, send: impl FnOnce(Job)) -> Result<T, Error> {
    let (answer, answered) = oneshot::channel();
    send(Box::new(move |renderer| {
        let result = question(renderer);
        // Whoever hears the answer must find the status up to date.
        renderer.publish();
        let _ = answer.send(result);
    }));
    answered.await.map_err(|_| stopped())?
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Error> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(|_| stopped())??)
}

fn stopped() -> Error {
    Error::Unavailable("the engine has stopped".into())
}
