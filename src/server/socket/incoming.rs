//! Carries out what a client sends, in order.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use futures_util::StreamExt;
use futures_util::stream::SplitStream;
use serde_json::{Map, Value as Json};
use tokio::sync::{Notify, mpsc};

use super::messages::{FromClient, FromServer};
use crate::params::{Expectation, Update};
use crate::playground::{ClientId, Command};
use crate::scene::Pointer;
use crate::server::app::App;
use crate::server::extract;
use crate::server::problem::Problem;

/// An `id` waits in memory until its answer is read.
const MAX_ID_BYTES: usize = 256;

/// What a client's message asks for.
enum Request {
    Update(Expectation, Command),
    Command(Command),
    Preview,
    Ping,
}

/// Ends with the connection, or with a message that cannot be read, such as one past the limit.
pub async fn run(
    app: &Arc<App>,
    mut stream: SplitStream<WebSocket>,
    answers: mpsc::Sender<FromServer>,
    wants_preview: &Notify,
) -> Result<(), axum::Error> {
    let client = app.engine.new_client();
    // What lets go of the button, while this client holds it.
    let mut release = None;
    let mut held_keys = BTreeSet::new();
    let ending = loop {
        let bytes = match stream.next().await {
            Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => message.into_data(),
            Some(Ok(_)) => continue,
            ending => break ending.transpose().map(drop),
        };
        let read = app.digest(bytes.len(), move |_| {
            let (id, message) = open(&bytes)?;
            Ok((id, request(client, message)))
        });
        let (id, request) = read.await.unwrap_or_else(|problem| (None, Err(problem)));
        let index = match request {
            Ok(Request::Update(expectation, update)) => {
                app.write_if(expectation, update).await.map(|written| written.index)
            }
            Ok(Request::Command(command)) if let Err(refusal) = app.admit(&command) => Err(refusal.into()),
            Ok(Request::Command(command)) => {
                if let Command::Pointer { position, down, .. } = command {
                    release = down.then_some(Command::Pointer { client, position, down: false });
                }
                if let Command::Key { code, down } = command {
                    _ = if down { held_keys.insert(code) } else { held_keys.remove(&code) };
                }
                app.engine.perform(command).await.map(|_| None).map_err(Problem::from)
            }
            Ok(Request::Ping) => Ok(None),
            Ok(Request::Preview) => {
                wants_preview.notify_one();
                Ok(None)
            }
            Err(problem) => Err(problem),
        };
        match (id, index) {
            (None, Ok(_)) => {}
            // A client that asks for no answers may never read, and must not be made to wait for one.
            (None, Err(problem)) => drop(answers.try_send(FromServer::Problem { id: None, problem })),
            (id, Err(problem)) => drop(answers.send(FromServer::Problem { id, problem }).await),
            (Some(id), Ok(index)) => drop(answers.send(FromServer::Done { id, index }).await),
        }
    };
    let keys = held_keys.into_iter().map(|code| Command::Key { code, down: false });
    keys.chain(release).for_each(|release| app.engine.post(release));
    ending
}

/// A message's `id`, and the rest of it.
fn open(bytes: &[u8]) -> Result<(Option<Json>, Map<String, Json>), Problem> {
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

fn request(client: ClientId, mut message: Map<String, Json>) -> Result<Request, Problem> {
    let value = message.remove("value");
    Ok(match serde_json::from_value(message.into()).map_err(Problem::invalid)? {
        FromClient::Update { method, .. } if method.needs_value() && value.is_none() => {
            return Err(Problem::invalid("PUT and PATCH need a `value`"));
        }
        FromClient::Update { method, path, over, ease, expect } => {
            let (effect, path) = Update::split_address(&path);
            let (effect, path, value) = (effect.to_owned(), path.to_owned(), value.unwrap_or_default());
            let expectation = Expectation { effect: effect.clone(), values: expect };
            Request::Update(expectation, Command::Update { effect, method, path, value, over, ease })
        }
        FromClient::Pointer(Pointer { position, down }) => {
            Request::Command(Command::Pointer { client, position, down })
        }
        FromClient::Key { code, down } => Request::Command(Command::Key { code, down }),
        FromClient::Zoom { by } => Request::Command(Command::Zoom { by }),
        FromClient::Frame => Request::Preview,
        FromClient::Ping => Request::Ping,
    })
}
