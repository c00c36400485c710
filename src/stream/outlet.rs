//! Keeps an encoder running, calls a lost receiver again, and tells the engine how the stream stands.

use std::time::{Duration, Instant};

use super::backlog::Packet;
use super::encoder::{Encoder, LONGEST_STALL};
use super::settings::{RATE, Settings};
use crate::diagnostic::Location;
use crate::engine::{Engine, Part, StreamState, StreamStatus};

const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// Frames that are dropped this soon after connecting are those that waited for it.
const CATCHING_UP: Duration = Duration::from_secs(2);

/// A state holds for this long before the user is told that a receiver is awaited, or that it is no longer slow.
const SETTLING: Duration = Duration::from_secs(5);

/// For the last packets.
const FILE_PATIENCE: Duration = Duration::from_secs(60);
const RECEIVER_PATIENCE: Duration = Duration::from_secs(2);

pub struct Outlet {
    engine: Engine,
    settings: Settings,
    encoder: Option<Encoder>,
    /// When the next encoder may start, or when this one did.
    attempt: Instant,
    fell_behind: Option<Instant>,
    status: StreamStatus,
}

impl Outlet {
    pub fn new(engine: Engine, settings: Settings) -> Self {
        let status =
            StreamStatus { to: settings.destination.name.clone(), size: settings.size, ..Default::default() };
        engine.report_stream(status.clone());
        Self { engine, settings, encoder: None, attempt: Instant::now(), fell_behind: None, status }
    }

    pub fn has_ended(&self) -> bool {
        self.status.state == StreamState::Ended
    }

    /// Never waits.
    pub fn send(&mut self, packet: Packet) {
        self.status.frames += 1;
        if let Err(cause) = self.pass_on(packet) {
            let waiting = self.encoder.take().map_or(0, |encoder| encoder.backlog.pictures());
            self.status.dropped += 1 + waiting as u64;
            self.attempt = Instant::now() + RETRY_PAUSE;
            let cause = self.settings.destination.without_key(&cause);
            if self.settings.destination.is_file() {
                self.enter(StreamState::Ended, Some(format!("the stream has ended: {cause}")));
            } else {
                self.enter(StreamState::Down, Some(format!("waiting for the stream's receiver: {cause}")));
            }
        }
        self.engine.report_stream(self.status.clone());
    }

    /// The error says why ffmpeg does not run.
    fn pass_on(&mut self, packet: Packet) -> Result<(), String> {
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            None if Instant::now() >= self.attempt => self.encoder.insert(Encoder::start(&self.settings)?),
            None => {
                self.status.dropped += 1;
                return Ok(());
            }
        };
        if let Some(ending) = encoder.ending() {
            return ending.and(Err("ffmpeg ended".to_owned()));
        }
        let connected = encoder.connected();
        match connected {
            // It would put the receiver that much further behind from the start.
            None => encoder.backlog.drop_lone_sound(),
            Some(since) => {
                let stall = since.elapsed().min(encoder.backlog.untaken_for());
                if stall > LONGEST_STALL && !self.settings.destination.is_file() {
                    return Err("it has stopped reading".to_owned());
                }
            }
        }
        if encoder.backlog.push(packet).is_some() {
            self.status.dropped += 1;
            if connected.is_some_and(|since| since.elapsed() > CATCHING_UP) {
                self.fell_behind = Some(Instant::now());
            }
        }
        self.judge(connected.is_some());
        Ok(())
    }

    /// Names the state of a stream whose encoder runs.
    fn judge(&mut self, is_connected: bool) {
        if !is_connected {
            if self.status.state == StreamState::Connecting && self.attempt.elapsed() > SETTLING {
                self.enter(StreamState::Connecting, Some("waiting for the stream to open".to_owned()));
            }
        } else if self.fell_behind.is_some_and(|last| last.elapsed() < SETTLING) {
            let problem = "the stream drops frames: its receiver or its encoder cannot keep up; \
                           try a lower --bitrate or a smaller --canvas";
            self.enter(StreamState::Slow, Some(problem.to_owned()));
        } else {
            self.enter(StreamState::Live, None);
        }
    }

    fn enter(&mut self, state: StreamState, problem: Option<String>) {
        if (state, &problem) == (self.status.state, &self.status.problem) {
            return;
        }
        if state == StreamState::Live {
            tracing::info!("Streaming to {}", self.status.to);
        }
        let warning = problem.as_ref().map(|problem| Location::of_file(&self.status.to).warning(problem));
        self.engine.report(Part::Stream, warning);
        self.status.state = state;
        self.status.problem = problem;
    }

    /// The error says why a file is not whole.
    pub fn finish(self) -> Result<(), String> {
        let has_ended = self.has_ended();
        let StreamStatus { to, frames, dropped, problem, .. } = self.status;
        let unfinished = |cause| format!("cannot finish `{to}`: {cause}");
        match self.encoder {
            Some(encoder) if self.settings.destination.is_file() => {
                encoder.finish(FILE_PATIENCE).map_err(unfinished)?;
                let seconds = frames as f64 / f64::from(RATE);
                tracing::info!("Streamed {seconds:.1} s to {to}, and dropped {dropped} of {frames} frames");
            }
            // Whether it hears the end makes no difference now.
            Some(encoder) if encoder.connected().is_some() => _ = encoder.finish(RECEIVER_PATIENCE),
            None if has_ended => return Err(unfinished(problem.unwrap_or_default())),
            _ => {}
        }
        Ok(())
    }
}
