//! What every request and WebSocket shares.

use std::sync::Arc;

use tokio::sync::{Mutex, Semaphore};

use super::access::Access;
use super::problem::Problem;
use super::thumbnails::Thumbnails;
use super::visitors::Refusal;
use crate::control::Mapper;
use crate::engine::Engine;
use crate::params::{Snapshot, Written};
use crate::playground::{Command, Reply};

/// From this size on, a message takes long enough to parse that it would hold up other clients.
const LARGE_BYTES: usize = 32 << 10;

/// Each takes many times its size in memory while it is parsed.
const LARGE_MESSAGES_AT_ONCE: usize = 2;

const CAPTURES_AT_ONCE: usize = 4;
const PROBES_AT_ONCE: usize = 2;

pub struct App {
    pub engine: Engine,
    pub mapper: Arc<Mapper>,
    pub access: Arc<Access>,
    /// Held from asking for a picture or a buffer until it is encoded, which bounds the memory that they take.
    pub captures: Semaphore,
    /// Held while one is drawn.
    pub thumbnails: Arc<Mutex<Thumbnails>>,
    /// Held while a shader is probed or translated, which copies the simulation and may compile.
    pub probes: Semaphore,
    large_messages: Semaphore,
}

impl App {
    pub fn new(engine: Engine, mapper: Arc<Mapper>, access: Access) -> Arc<Self> {
        Arc::new(Self {
            engine,
            mapper,
            access: Arc::new(access),
            captures: Semaphore::new(CAPTURES_AT_ONCE),
            thumbnails: Arc::default(),
            probes: Semaphore::new(PROBES_AT_ONCE),
            large_messages: Semaphore::new(LARGE_MESSAGES_AT_ONCE),
        })
    }

    /// 404 for an unknown effect, and 409 for one that has never loaded.
    pub fn require(&self, effect: &str) -> Result<Snapshot, Problem> {
        self.engine.values().of(effect).cloned().ok_or_else(|| self.engine.why_not_running(effect).into())
    }

    /// Refuses what a visitor may not do.
    pub fn admit(&self, command: &Command) -> Result<(), Refusal> {
        self.access.visitors.as_ref().map_or(Ok(()), |visitors| visitors.admit(command, &self.engine))
    }

    /// As `admit`, for a request, which must also name its effect.
    pub fn admit_request(&self, command: &Command) -> Result<(), Problem> {
        // To the playground no name means the active effect, which is not what a request with none has asked for.
        if command.effect() == Some("") {
            self.require("")?;
        }
        Ok(self.admit(command)?)
    }

    /// Carries out a `Command::Update`.
    pub async fn write(&self, update: Command) -> Result<Written, Problem> {
        self.admit_request(&update)?;
        match self.engine.perform(update).await? {
            Reply::Written(written) => Ok(written),
            other => unreachable!("an update is not answered with {other:?}"),
        }
    }

    /// Runs work that waits for the disk or takes milliseconds, away from the threads that answer requests.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let app = self.clone();
        tokio::task::spawn_blocking(move || work(&app)).await?
    }

    /// Works on a message of `bytes`: on this thread if it is small, and as `blocking` work if it is not.
    pub async fn blocking_if_large<T: Send + 'static>(
        self: &Arc<Self>,
        bytes: usize,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        if bytes < LARGE_BYTES {
            return work(self);
        }
        let _turn = self.large_messages.acquire().await;
        self.blocking(work).await
    }
}
