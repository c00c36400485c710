//! Carries out what a client sends, in order.

use std::collections::BTreeSet;
use std::future::ready;
use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use bytes::Bytes;
use futures_util::stream::SplitStream;
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use serde_json::{Map, Value as Json};
use tokio::sync::{Notify, mpsc};

use super::messages::{FromClient, FromServer};
use crate::params::{Expectation, Update};
use crate::playground::{ClientId, Command, Phase, Reply};
use crate::scene::Pointer;
use crate::server::app::App;
use crate::server::extract;
use crate::server::problem::Problem;

/// An `id` waits in memory until its answer is read.
const MAX_ID_BYTES: usize = 256;

/// Messages that are already waiting go to the engine together, up to about this much.
const BATCH_BYTES: usize = 8 << 10;

struct Incoming<'a> {
    app: &'a Arc<App>,
    id: ClientId,
    answers: mpsc::Sender<FromServer>,
    wants_preview: &'a Notify,
    /// What lets go of the button, while this client holds it.
    release: Option<Command>,
    held_keys: BTreeSet<u8>,
    is_in_gesture: bool,
}

/// Ends with the connection, or with a message that cannot be read, such as one past the limit.
pub async fn run(
    app: &Arc<App>,
    stream: SplitStream<WebSocket>,
    answers: mpsc::Sender<FromServer>,
    wants_preview: &Notify,
) -> Result<(), axum::Error> {
    let id = app.engine.new_client();
    let mut client = Incoming {
        app,
        id,
        answers,
        wants_preview,
        release: None,
        held_keys: BTreeSet::new(),
        is_in_gesture: false,
    };
    let mut stream =
        stream.try_filter(|message| ready(matches!(message, Message::Text(_) | Message::Binary(_))));
    let (mut batch, mut bytes) = (Vec::new(), 0);
    let ending = loop {
        let next = match (bytes < BATCH_BYTES).then(|| stream.next().now_or_never()).flatten() {
            Some(next) => next,
            None => {
                client.carry_out(std::mem::take(&mut batch)).await;
                bytes = 0;
                stream.next().await
            }
        };
        match next {
            Some(Ok(message)) => {
                let message = message.into_data();
                bytes += message.len().max(1);
                batch.push(message);
            }
            ending => break ending.transpose().map(drop),
        }
    };
    client.carry_out(batch).await;
    let keys = client.held_keys.into_iter().map(|code| Command::Key { code, down: false });
    let gesture = client.is_in_gesture.then_some(Command::Gesture { client: id, phase: Phase::End });
    keys.chain(client.release).chain(gesture).for_each(|release| app.engine.post(release));
    ending
}

impl Incoming<'_> {
    async fn carry_out(&mut self, messages: Vec<Bytes>) {
        // Each message's `id`, and its outcome unless that is up to the engine.
        let (mut outcomes, mut commands) = (Vec::new(), Vec::new());
        for bytes in messages {
            let read = self.app.blocking_if_large(bytes.len(), move |_| split_id(&bytes)).await;
            let (id, message) = read.map_or_else(|problem| (None, Err(problem)), |(id, rest)| (id, Ok(rest)));
            let outcome = match message.and_then(|message| self.accept(message)) {
                Ok(Some(command)) => {
                    commands.push(command);
                    None
                }
                settled => Some(settled.map(|_| Reply::Done)),
            };
            outcomes.push((id, outcome));
        }
        let replies =
            if commands.is_empty() { Vec::new() } else { self.app.engine.perform_if(commands).await };
        let mut replies = replies.into_iter().map(|reply| reply.map_err(Problem::from));
        for (id, outcome) in outcomes {
            self.answer(id, outcome.or_else(|| replies.next()).expect("each command has a reply")).await;
        }
    }

    /// Gives what is left for the engine to do.
    fn accept(&mut self, mut message: Map<String, Json>) -> Result<Option<(Expectation, Command)>, Problem> {
        let (value, mut expectation) = (message.remove("value"), Expectation::default());
        let command = match serde_json::from_value(message.into()).map_err(Problem::invalid)? {
            FromClient::Update { method, .. } if method.needs_value() && value.is_none() => {
                return Err(Problem::invalid("PUT and PATCH need a `value`"));
            }
            FromClient::Update { method, path, over, ease, expect } => {
                let (effect, path) = Update::split_address(&path);
                let (effect, path, value) = (effect.to_owned(), path.to_owned(), value.unwrap_or_default());
                expectation = Expectation { effect: effect.clone(), values: expect };
                Command::Update { effect, method, path, value, over, ease }
            }
            FromClient::Pointer(Pointer { position, down }) => {
                Command::Pointer { client: self.id, position, down }
            }
            FromClient::Key { code, down } => Command::Key { code, down },
            FromClient::Zoom { by } => Command::Zoom { client: self.id, by },
            FromClient::Gesture { phase } => Command::Gesture { client: self.id, phase },
            FromClient::Frame => {
                self.wants_preview.notify_one();
                return Ok(None);
            }
            FromClient::Ping => return Ok(None),
        };
        self.app.admit_request(&command)?;
        match command {
            Command::Pointer { client, position, down } => {
                self.release = down.then_some(Command::Pointer { client, position, down: false });
            }
            Command::Key { code, down: true } => _ = self.held_keys.insert(code),
            Command::Key { code, down: false } => _ = self.held_keys.remove(&code),
            Command::Gesture { phase, .. } => self.is_in_gesture = phase == Phase::Begin,
            _ => {}
        }
        Ok(Some((expectation, command)))
    }

    async fn answer(&self, id: Option<Json>, outcome: Result<Reply, Problem>) {
        match (id, outcome) {
            (None, Ok(_)) => {}
            // A client that asks for no answers may never read, and must not be made to wait for one.
            (None, Err(problem)) => drop(self.answers.try_send(FromServer::Problem { id: None, problem })),
            (id, Err(problem)) => drop(self.answers.send(FromServer::Problem { id, problem }).await),
            (Some(id), Ok(reply)) => {
                let index = if let Reply::Written(written) = reply { written.index } else { None };
                drop(self.answers.send(FromServer::Done { id, index }).await);
            }
        }
    }
}

/// A message's `id`, and the rest of it.
fn split_id(bytes: &[u8]) -> Result<(Option<Json>, Map<String, Json>), Problem> {
    let Json::Object(mut message) = extract::json(bytes)? else {
        return Err(Problem::invalid("expected a JSON object with a `type`"));
    };
    match message.remove("id").filter(|id| !id.is_null()) {
        Some(id) if id.to_string().len() > MAX_ID_BYTES => {
            Err(Problem::invalid(format!("an `id` may have at most {MAX_ID_BYTES} bytes")))
        }
        id => Ok((id, message)),
    }
}
