//! What every request and WebSocket shares.

use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::{Semaphore, broadcast, watch};

use super::access::Access;
use super::problem::Problem;
use crate::engine::Engine;
use crate::params::{Notice, Update, Written};

/// From this size on, a message takes long enough to parse that it would hold up other clients.
const LARGE_BYTES: usize = 32 << 10;

/// Each takes many times its size in memory while it is parsed.
const LARGE_MESSAGES_AT_ONCE: usize = 2;

const CAPTURES_AT_ONCE: usize = 4;

pub struct App {
    pub engine: Engine,
    pub access: Access,
    /// Ticks when any value or schema changes.
    pub values_changed: watch::Sender<()>,
    /// Names an effect whose presets have changed.
    pub presets_changed: broadcast::Sender<String>,
    /// Held from asking for a picture or a buffer until it is encoded, which bounds the memory that they take.
    pub captures: Semaphore,
    large_messages: Semaphore,
}

impl App {
    pub fn new(engine: Engine, access: Access) -> Arc<Self> {
        let (values_changed, presets_changed) = (watch::Sender::new(()), broadcast::Sender::new(16));
        let (values, presets) = (values_changed.clone(), presets_changed.clone());
        engine.store().listen(move |notice| match notice {
            Notice::Changed { .. } => drop(values.send(())),
            Notice::Replaced { effect, .. } => drop(presets.send((*effect).to_owned())),
        });
        Arc::new(Self {
            engine,
            access,
            values_changed,
            presets_changed,
            captures: Semaphore::new(CAPTURES_AT_ONCE),
            large_messages: Semaphore::new(LARGE_MESSAGES_AT_ONCE),
        })
    }

    /// 404 for an unknown effect, and 409 for one that has never loaded.
    pub fn require(&self, effect: &str) -> Result<(), Problem> {
        self.engine.store().snapshot(effect).map(drop).ok_or_else(|| self.engine.why_missing(effect).into())
    }

    pub fn write(&self, effect: &str, update: &Update) -> Result<Written, Problem> {
        self.engine.store().write(effect, update).or_else(|error| self.require(effect).and(Err(error.into())))
    }

    /// Runs work that waits for the disk or takes milliseconds, away from the threads that answer requests.
    pub async fn aside<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let app = self.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&app)).await;
        outcome.map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))?
    }

    /// Deals with a message of `bytes`: at once if it is small, and aside if it is not.
    pub async fn digest<T: Send + 'static>(
        self: &Arc<Self>,
        bytes: usize,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        if bytes < LARGE_BYTES {
            return work(self);
        }
        let _turn = self.large_messages.acquire().await;
        self.aside(work).await
    }
}
