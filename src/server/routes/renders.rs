//! Stills and clips at any size, drawn beside the live picture.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use tokio::sync::Mutex;

use super::prelude::*;
use super::translation::attachment;
use crate::server::renders::{self, Render, Request, Status};

const MAX_KEPT: usize = 4;
const KEPT_FOR: Duration = Duration::from_secs(600);

#[derive(Default)]
struct Renders {
    by_id: BTreeMap<u64, Render>,
    last_id: u64,
}

type Kept = Extension<Arc<Mutex<Renders>>>;

impl Renders {
    fn statuses(&self) -> impl Iterator<Item = Status> {
        self.by_id.values().map(|render| render.status.borrow().clone())
    }

    fn get(&self, id: u64) -> Result<&Render> {
        self.by_id.get(&id).ok_or_else(|| unknown(id))
    }
}

fn unknown(id: u64) -> Problem {
    let minutes = KEPT_FOR.as_secs() / 60;
    let detail = format!("there is no render {id}; the last {MAX_KEPT} are kept, for {minutes} minutes");
    Problem::not_found(detail)
}

fn failed(error: std::io::Error) -> Problem {
    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, format!("cannot render: {error}"))
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_renders, start_render))
        .routes(routes!(get_render, delete_render))
        .routes(routes!(download_render))
        .route_layer(Extension(Arc::<Mutex<Renders>>::default()))
}

/// List the renders
#[utoipa::path(get, path = "/api/renders", tag = "output",
    responses((status = OK, description = "The oldest first", body = Vec<Status>)))]
async fn list_renders(Extension(renders): Kept) -> Json<Vec<Status>> {
    Json(renders.lock().await.statuses().collect())
}

/// Start to render a still or a clip
///
/// It is drawn by a process of its own, while the live picture runs on. One is drawn at a time: another gets 409.
#[utoipa::path(post, path = "/api/renders", tag = "output", request_body = Request,
    responses((status = ACCEPTED, description = "It has begun", body = Status)))]
async fn start_render(
    app: AppState,
    Extension(kept): Kept,
    Object(request): Object<Request>,
) -> Result<(StatusCode, Json<Status>)> {
    app.access.refuse_visitors("nothing can be exported")?;
    let live = app.engine.status();
    let effect = request.effect.clone().unwrap_or(live.effect);
    app.require(&effect)?;
    let mut order = request.order(effect, live.size, live.time).map_err(Problem::invalid)?;

    let mut renders = kept.lock().await;
    if let Some(Status { id, name, .. }) = renders.statuses().find(|status| !status.is_over()) {
        let detail = format!("render {id}, `{name}`, is under way; wait for it, or cancel it");
        return Err(Problem::conflict(detail));
    }
    let (opening, id) = (app.engine.opening(&order.effect, order.start).await?, renders.last_id + 1);
    order.commands = opening.commands;
    let start = app.blocking(move |app| {
        Render::start(id, &order, app.engine.project().root(), opening.track.as_deref()).map_err(failed)
    });
    let render = start.await?;
    let (status, mut changes, kept) = (render.status.borrow().clone(), render.status.clone(), kept.clone());
    renders.last_id = id;
    renders.by_id.insert(id, render);
    if renders.by_id.len() > MAX_KEPT {
        renders.by_id.pop_first();
    }
    tokio::spawn(async move {
        let _ = changes.wait_for(Status::is_over).await;
        tokio::time::sleep(KEPT_FOR).await;
        kept.lock().await.by_id.remove(&id);
    });
    Ok((StatusCode::ACCEPTED, Json(status)))
}

/// Tell how far a render has got
#[utoipa::path(get, path = "/api/renders/{id}", tag = "output", params(("id" = u64, Path)),
    responses((status = OK, description = "Its state", body = Status)))]
async fn get_render(Extension(renders): Kept, Path(id): Path<u64>) -> Result<Json<Status>> {
    Ok(Json(renders.lock().await.get(id)?.status.borrow().clone()))
}

/// Cancel a render, or free its file
#[utoipa::path(delete, path = "/api/renders/{id}", tag = "output", params(("id" = u64, Path)),
    responses((status = NO_CONTENT, description = "Nothing of it is left")))]
async fn delete_render(Extension(renders): Kept, Path(id): Path<u64>) -> Result<StatusCode> {
    let render = renders.lock().await.by_id.remove(&id);
    render.ok_or_else(|| unknown(id))?.cancel().await;
    Ok(StatusCode::NO_CONTENT)
}

/// Download a render
///
/// Waits until it is done. One that has failed, or is cancelled meanwhile, gets 409.
#[utoipa::path(get, path = "/api/renders/{id}/file", tag = "output", params(("id" = u64, Path)),
    responses((status = OK, description = "The picture or the video", content_type = "application/octet-stream")))]
async fn download_render(Extension(renders): Kept, Path(id): Path<u64>) -> Result<impl IntoResponse> {
    let mut changes = renders.lock().await.get(id)?.status.clone();
    let _ = changes.wait_for(Status::is_over).await;
    let Status { state, name, message, .. } = changes.borrow().clone();
    if state != renders::State::Done {
        return Err(Problem::conflict(message));
    }
    let (length, chunks) = renders.lock().await.get(id)?.contents().map_err(failed)?;
    Ok((attachment(&name), [(header::CONTENT_LENGTH, length)], axum::body::Body::from_stream(chunks)))
}
