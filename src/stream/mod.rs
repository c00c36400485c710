//! The live picture and its sound, through ffmpeg to a file, SRT or RTMP.
//!
//! One thread reads pictures back from the GPU. Another, which waits for nothing but the wall clock, makes a packet of
//! the latest picture and the sound 60 times a second. A third writes those to ffmpeg as fast as it takes them.

mod backlog;
mod destination;
mod encoder;
mod matroska;
mod outlet;
mod settings;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::engine::Engine;
use crate::sound::{STEP_SAMPLES, Tap};
use backlog::Packet;
use outlet::Outlet;
use settings::RATE;
pub use settings::Settings;

pub struct Stream {
    is_closing: Arc<AtomicBool>,
    ending: Arc<OnceLock<Result<(), String>>>,
}

impl Stream {
    pub fn start(engine: &Engine, settings: Settings) -> Self {
        let is_closing = Arc::new(AtomicBool::new(false));
        let (pictures, tap) = (read_pictures(engine, settings.size), engine.sound_tap());
        let (outlet, stop) = (Outlet::new(engine.clone(), settings), is_closing.clone());
        let ending = Arc::new(OnceLock::new());
        let ended = ending.clone();
        std::thread::spawn(move || {
            let sent = catch_unwind(AssertUnwindSafe(|| send(outlet, &pictures, tap, &stop)));
            ended.set(sent.unwrap_or_else(|_| Err("the stream failed".to_owned())))
        });
        Self { is_closing, ending }
    }

    /// Waits until a file is whole, or says why it is not. A second call gives the same.
    pub fn close(&self) -> Result<()> {
        self.is_closing.store(true, Ordering::Relaxed);
        self.ending.wait().clone().map_err(anyhow::Error::msg)
    }
}

/// Gives new pictures as NV12. Each is held until it is taken, which evens out frames that come a little early or late.
fn read_pictures(engine: &Engine, size: [u32; 2]) -> mpsc::Receiver<Arc<Vec<u8>>> {
    let (wake, woken) = mpsc::sync_channel(1);
    engine.on_frame(move || _ = wake.try_send(()));
    let (engine, (sender, pictures)) = (engine.clone(), mpsc::sync_channel(0));
    std::thread::spawn(move || {
        // Until the first effect is built, the picture is black.
        let _ = pollster::block_on(engine.catch_up());
        for () in std::iter::once(()).chain(woken) {
            // While the GPU is lost, the last picture is sent on.
            let picture = engine.latest().and_then(|frame| frame.nv12(size).ok());
            if picture.is_some_and(|picture| sender.send(Arc::new(picture)).is_err()) {
                return;
            }
        }
    });
    pictures
}

/// Begins with the first picture.
fn send(
    mut outlet: Outlet,
    pictures: &mpsc::Receiver<Arc<Vec<u8>>>,
    mut tap: Option<Tap>,
    stop: &AtomicBool,
) -> Result<(), String> {
    let (mut due, mut picture) = (Instant::now(), None);
    while !stop.load(Ordering::Relaxed) && !outlet.has_ended() {
        due += Duration::from_secs(1) / RATE;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        picture = pictures.try_recv().ok().or(picture);
        if picture.is_some() {
            // Services refuse a stream with no sound track, so it has a silent one.
            let sound = tap.as_mut().map_or([[0; 2]; STEP_SAMPLES], |tap| tap(due));
            outlet.send(Packet { picture: picture.clone(), sound });
        }
    }
    outlet.finish()
}
