//! The WebSocket: state goes out as it changes, and updates come in.
//!
//! Nothing is queued for a client but the answers that it asked for. It is sent the difference between what it last
//! heard and what holds now, so one that stalls costs a single snapshot and delays nobody.

mod incoming;
mod live;
mod messages;
mod outgoing;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use tokio::sync::{Mutex, Notify, mpsc};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::app::App;
use super::extract::{AppState, MAX_BODY_BYTES};
use outgoing::{MAX_ANSWERS, Sink};

/// The library's 128 KiB would be cleared before every read of a message that has a few dozen bytes.
const READ_BUFFER_BYTES: usize = 16 << 10;

/// What fits in a closing frame.
const MAX_REASON_BYTES: usize = 123;

/// How long a client is given to take the closing frame.
const CLOSING_TIME: Duration = Duration::from_secs(1);

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(open_socket))
}

/// Open the WebSocket
///
/// It pushes changes, diagnostics and the status, takes updates, and sends previews on request. Its messages are
/// described in docs/scripting.md.
#[utoipa::path(get, path = "/api/ws", tag = "socket",
    responses((status = SWITCHING_PROTOCOLS, description = "The connection is now a WebSocket")))]
async fn open_socket(AppState(app): AppState, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.max_message_size(MAX_BODY_BYTES).max_frame_size(MAX_BODY_BYTES);
    upgrade.read_buffer_size(READ_BUFFER_BYTES).on_upgrade(|socket| serve(app, socket))
}

async fn serve(app: Arc<App>, socket: WebSocket) {
    let (sink, stream) = socket.split();
    let (sink, wants_preview) = (Mutex::new(sink), Notify::new());
    let (answers, unsent_answers) = mpsc::channel(MAX_ANSWERS);
    // What a client sent before it left still counts, so only the end of its messages ends the connection.
    let sending = async {
        tokio::try_join!(
            outgoing::run(&app, &sink, unsent_answers),
            send_previews(&app, &sink, &wants_preview)
        )
        .ok();
        std::future::pending().await
    };
    let ending = tokio::select! {
        ending = incoming::run(&app, stream, answers, &wants_preview) => ending,
        ending = sending => ending,
    };
    let closing = ending.err().map(|error| {
        let reason = error.to_string();
        CloseFrame {
            code: close_code::POLICY,
            reason: reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].into(),
        }
    });
    tokio::time::timeout(CLOSING_TIME, sink.into_inner().send(Message::Close(closing))).await.ok();
}

async fn send_previews(app: &App, sink: &Sink, wanted: &Notify) -> Result<(), axum::Error> {
    let mut last = 0;
    loop {
        wanted.notified().await;
        let preview = app.engine.preview(last).await;
        last = preview.number;
        sink.lock().await.send(Message::Binary(preview.jpeg)).await?;
    }
}
