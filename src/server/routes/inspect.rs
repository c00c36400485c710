//! Pictures, pixels and buffers read back from the GPU.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::channel::{Channel, samples};
use super::{Routes, Shared};
use crate::engine::{self, PassInfo, Resources, View};
use crate::inspect::mark_not_finite;
use crate::params::json_number;
use crate::picture::{Picture, RawPicture};
use crate::server::app::App;
use crate::server::extract::Query;
use crate::server::problem::Problem;

const JPEG_QUALITY: u8 = 90;

const MAX_GRID_SIDE: u32 = 1024;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_png))
        .routes(routes!(get_jpeg))
        .routes(routes!(get_exr))
        .routes(routes!(get_pixel))
        .routes(routes!(get_samples))
        .routes(routes!(list_targets))
        .routes(routes!(list_passes))
        .routes(routes!(get_buffer))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Which {
    /// A name from `/api/targets`; the finished picture by default.
    target: Option<String>,
    /// Stops after this entry of `/api/passes`, and shows what it wrote.
    pass: Option<u32>,
}

impl From<Which> for View {
    fn from(Which { target, pass }: Which) -> Self {
        Self { target, pass: pass.map(|pass| pass as usize) }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Position {
    /// From 0 at the left to 1 at the right.
    #[param(minimum = 0, maximum = 1)]
    x: f64,
    /// From 0 at the top to 1 at the bottom.
    #[param(minimum = 0, maximum = 1)]
    y: f64,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Grid {
    #[param(minimum = 1, maximum = 1024)]
    columns: u32,
    #[param(minimum = 1, maximum = 1024)]
    rows: u32,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Form {
    /// Gives the bytes as shaders see them, which is far quicker for millions of items.
    #[serde(default)]
    raw: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Only {
    /// Shows just this channel, in grey, from black at its least value to white at its greatest.
    #[param(inline)]
    channel: Option<Channel>,
}

/// Takes something from the GPU when its turn comes, and encodes it aside.
async fn capture<T: Send + 'static>(
    app: &Arc<App>,
    taking: impl Future<Output = Result<T, engine::Error>>,
    media_type: &'static str,
    encode: impl FnOnce(&T) -> Result<Vec<u8>, Problem> + Send + 'static,
) -> Result<Response, Problem> {
    let _turn = app.captures.acquire().await;
    let taken = taking.await?;
    let bytes = app.aside(move |_| encode(&taken)).await?;
    Ok(([(header::CONTENT_TYPE, media_type)], bytes).into_response())
}

async fn frame(
    app: &Arc<App>,
    view: View,
    only: Only,
    media_type: &'static str,
    encode: fn(&Picture) -> Vec<u8>,
) -> Result<Response, Problem> {
    match only.channel {
        None if view.target.is_some() || view.pass.is_some() => {
            let marked = move |raw: &RawPicture| {
                let mut picture = raw.picture();
                mark_not_finite(&mut picture, raw.values.chunks_exact(raw.channels));
                Ok(encode(&picture))
            };
            capture(app, app.engine.raw_picture(view), media_type, marked).await
        }
        None => capture(app, app.engine.picture(view), media_type, move |picture| Ok(encode(picture))).await,
        Some(channel) => {
            capture(app, app.engine.raw_picture(view), media_type, move |raw| Ok(encode(&channel.of(raw)?)))
                .await
        }
    }
}

/// Take a frame as PNG
///
/// It includes every update that was acknowledged before the request.
#[utoipa::path(get, path = "/api/frame.png", tag = "pictures", params(Which, Only),
    responses((status = OK, description = "The frame", content_type = "image/png")))]
async fn get_png(
    State(app): Shared,
    Query(which): Query<Which>,
    Query(only): Query<Only>,
) -> Result<Response, Problem> {
    frame(&app, which.into(), only, "image/png", Picture::png).await
}

/// Take a frame as JPEG
#[utoipa::path(get, path = "/api/frame.jpg", tag = "pictures", params(Which, Only),
    responses((status = OK, description = "The frame", content_type = "image/jpeg")))]
async fn get_jpeg(
    State(app): Shared,
    Query(which): Query<Which>,
    Query(only): Query<Only>,
) -> Result<Response, Problem> {
    frame(&app, which.into(), only, "image/jpeg", |picture| picture.jpeg(JPEG_QUALITY)).await
}

/// Take a target's raw channels as OpenEXR
#[utoipa::path(get, path = "/api/frame.exr", tag = "pictures", params(Which),
    responses((status = OK, description = "32-bit floats, top row first", content_type = "image/x-exr")))]
async fn get_exr(State(app): Shared, Query(which): Query<Which>) -> Result<Response, Problem> {
    capture(&app, app.engine.raw_picture(which.into()), "image/x-exr", |raw| Ok(raw.exr())).await
}

/// Read one pixel
#[utoipa::path(get, path = "/api/pixel", tag = "pictures", params(Position, Which),
    responses((status = OK, description = "Its raw channels; one that is not finite is `NaN`, `Infinity` or `-Infinity` as a string", body = Vec<serde_json::Value>)))]
async fn get_pixel(
    State(app): Shared,
    Query(Position { x, y }): Query<Position>,
    Query(which): Query<Which>,
) -> Result<Json<Vec<serde_json::Value>>, Problem> {
    if ![x, y].iter().all(|share| (0.0..=1.0).contains(share)) {
        return Err(Problem::invalid(format!("expected `x` and `y` from 0 to 1, got {x:?} and {y:?}")));
    }
    Ok(Json(
        app.engine.pixel(which.into(), [x as f32, y as f32]).await?.into_iter().map(json_number).collect(),
    ))
}

/// Read a target's last channel on a grid
///
/// Where that holds depth, this is the surface that the panel moves items on.
#[utoipa::path(get, path = "/api/samples", tag = "pictures", params(Grid, Which),
    responses((status = OK, description = "A little-endian 32-bit float from each cell's centre, top row first",
        content_type = "application/octet-stream")))]
async fn get_samples(
    State(app): Shared,
    Query(Grid { columns, rows }): Query<Grid>,
    Query(which): Query<Which>,
) -> Result<Response, Problem> {
    if ![columns, rows].iter().all(|side| (1..=MAX_GRID_SIDE).contains(side)) {
        return Err(Problem::invalid(format!("expected `columns` and `rows` from 1 to {MAX_GRID_SIDE}")));
    }
    let encode = move |raw: &_| Ok(samples(raw, [columns, rows]).flat_map(f32::to_le_bytes).collect());
    capture(&app, app.engine.raw_picture(which.into()), "application/octet-stream", encode).await
}

/// List the active effect's targets and buffers
#[utoipa::path(get, path = "/api/targets", tag = "pictures",
    responses((status = OK, description = "Their names and sizes", body = Resources)))]
async fn list_targets(State(app): Shared) -> Result<Json<Resources>, Problem> {
    Ok(Json(app.engine.resources().await?))
}

/// List and time the active effect's draw passes
#[utoipa::path(get, path = "/api/passes", tag = "pictures",
    responses((status = OK, description = "In the order that they run", body = Vec<PassInfo>)))]
async fn list_passes(State(app): Shared) -> Result<Json<Vec<PassInfo>>, Problem> {
    Ok(Json(app.engine.passes().await?))
}

/// Read a buffer
#[utoipa::path(get, path = "/api/buffers/{name}", tag = "pictures",
    params(("name" = String, Path, description = "A name from `/api/targets`", example = "particles"), Form),
    responses((status = OK, description = "Its live items, or all of its bytes",
        content((Vec<serde_json::Value> = "application/json"), ("application/octet-stream")))))]
async fn get_buffer(
    State(app): Shared,
    Path(name): Path<String>,
    Query(form): Query<Form>,
) -> Result<Response, Problem> {
    let reading = app.engine.buffer(&name);
    if form.raw {
        capture(&app, reading, "application/octet-stream", |contents| Ok(contents.bytes().to_vec())).await
    } else {
        capture(&app, reading, "application/json", |contents| Ok(contents.json())).await
    }
}
