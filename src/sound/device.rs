//! Keeps a device's stream open: it may be missing at the start, vanish, and return.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use cpal::traits::StreamTrait;
use cpal::{BufferSize, ErrorKind, Stream, StreamConfig, SupportedStreamConfig};

use super::RATE;

const RETRY: Duration = Duration::from_millis(500);

/// A stream that is not called for this long has died without a word. An idle PulseAudio sink can take two seconds.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// The thread that keeps a device open ends once this is dropped.
pub struct DeviceThread {
    _wanted: Arc<()>,
}

/// One attempt to use a device.
pub struct Attempt {
    wanted: Weak<()>,
    has_run: Arc<AtomicBool>,
}

/// Makes one attempt after another, on a thread of its own.
pub fn keep_open(mut run: impl FnMut(&Attempt) + Send + 'static) -> DeviceThread {
    let wanted = Arc::new(());
    let attempt = Attempt { wanted: Arc::downgrade(&wanted), has_run: Arc::default() };
    std::thread::spawn(move || {
        while attempt.is_wanted() {
            hush_alsa();
            run(&attempt);
            std::thread::sleep(RETRY);
        }
    });
    DeviceThread { _wanted: wanted }
}

/// Keeps ALSA from printing on this thread whenever it tries a device that is not there.
pub fn hush_alsa() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}

/// What a stream's callbacks tell its attempt.
#[derive(Clone)]
pub struct Reporter {
    has_run: Arc<AtomicBool>,
    failures: Sender<String>,
}

impl Reporter {
    pub fn has_run(&self) {
        self.has_run.store(true, Ordering::Relaxed);
    }

    pub fn on_error(&self) -> impl FnMut(cpal::Error) + Send + 'static {
        let failures = self.failures.clone();
        move |error| {
            if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied)
            {
                let _ = failures.send(error.to_string());
            }
        }
    }
}

impl Attempt {
    fn is_wanted(&self) -> bool {
        self.wanted.strong_count() > 0
    }

    /// Runs a stream until it fails. It gets `RATE` and pieces of `frames` if the device can give them.
    pub fn stream(
        &self,
        usual: SupportedStreamConfig,
        frames: u32,
        build: impl Fn(StreamConfig, Reporter) -> Result<Stream, String>,
    ) -> Result<(), String> {
        let (failures, failed) = channel();
        let reporter = Reporter { has_run: self.has_run.clone(), failures };
        let quick = StreamConfig { buffer_size: BufferSize::Fixed(frames), ..usual.config() };
        let stream = build(StreamConfig { sample_rate: RATE, ..quick }, reporter.clone())
            .or_else(|_| build(quick, reporter.clone()))
            .or_else(|_| build(usual.config(), reporter.clone()))?;
        let outcome = stream.play().map_err(|error| error.to_string()).and_then(|()| self.watch(&failed));
        // Closing a stream through ALSA's `pulse` plugin never ends if its server has gone (cpal 0.18, alsa-plugins 1.2).
        std::thread::spawn(move || drop(stream));
        outcome
    }

    /// Calls `read` again and again, on a thread that can be left behind, until it fails or stops giving frames.
    /// It gives their count, and must not wait long for any: its thread holds the device until it returns.
    #[cfg(target_os = "linux")]
    pub fn repeat(
        &self,
        mut read: impl FnMut() -> Result<usize, String> + Send + 'static,
    ) -> Result<(), String> {
        let (failures, failed) = channel();
        let watching = Arc::new(());
        let (watched, has_run) = (Arc::downgrade(&watching), self.has_run.clone());
        std::thread::spawn(move || {
            hush_alsa();
            while watched.strong_count() > 0 {
                match read() {
                    Ok(0) => {}
                    Ok(_) => has_run.store(true, Ordering::Relaxed),
                    Err(reason) => return drop(failures.send(reason)),
                }
            }
        });
        self.watch(&failed)
    }

    fn watch(&self, failed: &Receiver<String>) -> Result<(), String> {
        while self.is_wanted() {
            if let Ok(reason) = failed.recv_timeout(LONGEST_PAUSE) {
                return Err(reason);
            }
            if !self.has_run.swap(false, Ordering::Relaxed) {
                return Err("the device has stopped".to_owned());
            }
        }
        Ok(())
    }
}
