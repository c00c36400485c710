//! Carries out what a client sends, in order.

use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use futures_util::StreamExt;
use futures_util::stream::SplitStream;
use serde_json::{Map, Value as Json};
use tokio::sync::{Notify, mpsc};

use super::messages::{FromClient, FromServer};
use crate::params::{Transition, Update};
use crate::scene::{Gesture, Pointer};
use crate::server::app::App;
use crate::server::extract;
use crate::server::problem::Problem;

/// A drag may leave the picture, but by no more than this many times its size.
const POINTER_REACH: f32 = 16.0;

const MAX_ZOOM: f32 = 100.0;

/// An `id` waits in memory until its answer is read.
const MAX_ID_BYTES: usize = 256;

/// What is left to do once a message has been dealt with.
enum Outcome {
    Done { index: Option<usize> },
    Point(Pointer),
    Preview,
}

/// Ends with the connection, or with a message that cannot be read, such as one past the limit.
pub async fn run(
    app: &Arc<App>,
    mut stream: SplitStream<WebSocket>,
    answers: mpsc::Sender<FromServer>,
    wants_preview: &Notify,
) -> Result<(), axum::Error> {
    let mut pointer = Pointer::default();
    let ending = loop {
        let bytes = match stream.next().await {
            Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => message.into_data(),
            Some(Ok(_)) => continue,
            ending => break ending.transpose().map(drop),
        };
        let handled = app.digest(bytes.len(), move |app| {
            let (id, message) = open(&bytes)?;
            Ok((id, carry_out(app, message)))
        });
        let (id, outcome) = handled.await.unwrap_or_else(|problem| (None, Err(problem)));
        let index = outcome.map(|outcome| match outcome {
            Outcome::Done { index } => index,
            Outcome::Point(moved) => {
                pointer = moved;
                app.engine.point(pointer);
                None
            }
            Outcome::Preview => {
                wants_preview.notify_one();
                None
            }
        });
        match (id, index) {
            (None, Ok(_)) => {}
            // A client that asks for no answers may never read, and must not be made to wait for one.
            (None, Err(problem)) => drop(answers.try_send(FromServer::Problem { id: None, problem })),
            (id, Err(problem)) => drop(answers.send(FromServer::Problem { id, problem }).await),
            (Some(id), Ok(index)) => drop(answers.send(FromServer::Done { id, index }).await),
        }
    };
    if pointer.down {
        app.engine.point(Pointer { down: false, ..pointer });
    }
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

fn carry_out(app: &App, mut message: Map<String, Json>) -> Result<Outcome, Problem> {
    let value = message.remove("value");
    match serde_json::from_value(message.into()).map_err(Problem::invalid)? {
        FromClient::Update { method, .. } if method.needs_value() && value.is_none() => {
            Err(Problem::invalid("PUT and PATCH need a `value`"))
        }
        FromClient::Update { method, path, over, ease } => {
            let (effect, path) = Update::split_address(&path);
            let transition = Transition::requested(over, ease)?;
            let update =
                Update { method, path: path.to_owned(), value: value.unwrap_or_default(), transition };
            Ok(Outcome::Done { index: app.write(effect, &update)?.index })
        }
        FromClient::Pointer(Pointer { position, down }) => Ok(Outcome::Point(Pointer {
            position: position.map(|share| share.clamp(-POINTER_REACH, POINTER_REACH)),
            down,
        })),
        FromClient::Zoom { by } => {
            app.engine.gesture(Gesture::Zoom { by: by.clamp(MAX_ZOOM.recip(), MAX_ZOOM) });
            Ok(Outcome::Done { index: None })
        }
        FromClient::Frame => Ok(Outcome::Preview),
    }
}
