//! Pictures, pixels and buffers read back from the GPU.

use std::sync::Arc;

use super::channel::{Channel, samples};
use super::prelude::*;
use crate::engine::{self, PassInfo, Resources, View};
use crate::inspect::mark_not_finite;
use crate::params::json_number;
use crate::picture::{Picture, RawPicture};

/// Unlike `AppState` it does not wait for the other effects, which the picture does not need.
type EarlyState = axum::extract::State<Arc<App>>;

const JPEG_QUALITY: u8 = 90;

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
struct ViewQuery {
    /// A name from `/api/targets`; the finished picture by default.
    target: Option<String>,
    /// Stops after this entry of `/api/passes`, and shows what it wrote.
    pass: Option<u32>,
}

impl From<ViewQuery> for View {
    fn from(ViewQuery { target, pass }: ViewQuery) -> Self {
        Self { target, pass: pass.map(|pass| pass as usize) }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PixelQuery {
    /// From 0 at the left to 1 at the right.
    #[param(value_type = f64, minimum = 0, maximum = 1)]
    x: Share,
    /// From 0 at the top to 1 at the bottom.
    #[param(value_type = f64, minimum = 0, maximum = 1)]
    y: Share,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct GridQuery {
    #[param(value_type = u32, minimum = 1, maximum = 1024)]
    columns: Whole<1, 1024>,
    #[param(value_type = u32, minimum = 1, maximum = 1024)]
    rows: Whole<1, 1024>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct BufferQuery {
    /// Gives the bytes as shaders see them, which is far quicker for millions of items.
    #[serde(default)]
    raw: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ChannelQuery {
    /// Shows just this channel, in grey, from black at its least value to white at its greatest.
    #[param(inline)]
    channel: Option<Channel>,
}

/// Takes something from the GPU when its turn comes, and encodes it on a blocking thread.
async fn capture<T: Send + 'static>(
    app: &Arc<App>,
    taking: impl Future<Output = Result<T, engine::Error>>,
    media_type: &'static str,
    encode: impl FnOnce(&T) -> Result<Vec<u8>> + Send + 'static,
) -> Result<Response> {
    let _turn = app.captures.acquire().await;
    let taken = taking.await?;
    let bytes = app.blocking(move |_| encode(&taken)).await?;
    Ok(([(header::CONTENT_TYPE, media_type)], bytes).into_response())
}

type FrameRequest = (EarlyState, Query<ViewQuery>, Query<ChannelQuery>);

async fn frame(
    request: FrameRequest,
    media_type: &'static str,
    encode: fn(&Picture) -> Vec<u8>,
) -> Result<Response> {
    let (ref app, Query(view), Query(ChannelQuery { channel })) = request;
    let view = View::from(view);
    match channel {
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
#[utoipa::path(get, path = "/api/frame.png", tag = "pictures", params(ViewQuery, ChannelQuery),
    responses((status = OK, description = "The frame", content_type = "image/png")))]
async fn get_png(request: FrameRequest) -> Result<Response> {
    frame(request, "image/png", Picture::png).await
}

/// Take a frame as JPEG
#[utoipa::path(get, path = "/api/frame.jpg", tag = "pictures", params(ViewQuery, ChannelQuery),
    responses((status = OK, description = "The frame", content_type = "image/jpeg")))]
async fn get_jpeg(request: FrameRequest) -> Result<Response> {
    frame(request, "image/jpeg", |picture| picture.jpeg(JPEG_QUALITY)).await
}

/// Take a target's raw channels as OpenEXR
#[utoipa::path(get, path = "/api/frame.exr", tag = "pictures", params(ViewQuery),
    responses((status = OK, description = "32-bit floats, top row first", content_type = "image/x-exr")))]
async fn get_exr(app: EarlyState, Query(view): Query<ViewQuery>) -> Result<Response> {
    capture(&app, app.engine.raw_picture(view.into()), "image/x-exr", |raw| Ok(raw.exr())).await
}

/// Read one pixel
#[utoipa::path(get, path = "/api/pixel", tag = "pictures", params(PixelQuery, ViewQuery),
    responses((status = OK, description = "Its raw channels; one that is not finite is `NaN`, `Infinity` or `-Infinity` as a string", body = Vec<serde_json::Value>)))]
async fn get_pixel(
    app: EarlyState,
    Query(PixelQuery { x, y }): Query<PixelQuery>,
    Query(view): Query<ViewQuery>,
) -> Result<Json<Vec<serde_json::Value>>> {
    let channels = app.engine.pixel(view.into(), [x.0 as f32, y.0 as f32]).await?;
    Ok(Json(channels.into_iter().map(json_number).collect()))
}

/// Read a target's last channel on a grid
///
/// Where that holds depth, this is the surface that the panel moves items on.
#[utoipa::path(get, path = "/api/samples", tag = "pictures", params(GridQuery, ViewQuery),
    responses((status = OK, description = "A little-endian 32-bit float from each cell's centre, top row first",
        content_type = "application/octet-stream")))]
async fn get_samples(
    app: EarlyState,
    Query(GridQuery { columns, rows }): Query<GridQuery>,
    Query(view): Query<ViewQuery>,
) -> Result<Response> {
    let encode = move |raw: &_| Ok(samples(raw, [columns.0, rows.0]).flat_map(f32::to_le_bytes).collect());
    capture(&app, app.engine.raw_picture(view.into()), "application/octet-stream", encode).await
}

/// List the active effect's targets and buffers
#[utoipa::path(get, path = "/api/targets", tag = "pictures",
    responses((status = OK, description = "Their names and sizes", body = Resources)))]
async fn list_targets(app: EarlyState) -> Result<Json<Resources>> {
    Ok(Json(app.engine.resources().await?))
}

/// List and time the active effect's draw passes
#[utoipa::path(get, path = "/api/passes", tag = "pictures",
    responses((status = OK, description = "In the order that they run", body = Vec<PassInfo>)))]
async fn list_passes(app: EarlyState) -> Result<Json<Vec<PassInfo>>> {
    Ok(Json(app.engine.passes().await?))
}

/// Read a buffer
#[utoipa::path(get, path = "/api/buffers/{name}", tag = "pictures",
    params(("name" = String, Path, description = "A name from `/api/targets`", example = "particles"), BufferQuery),
    responses((status = OK, description = "Its live items, or all of its bytes",
        content((Vec<serde_json::Value> = "application/json"), ("application/octet-stream")))))]
async fn get_buffer(
    app: EarlyState,
    Path(name): Path<String>,
    Query(form): Query<BufferQuery>,
) -> Result<Response> {
    let reading = app.engine.buffer(&name);
    if form.raw {
        capture(&app, reading, "application/octet-stream", |contents| Ok(contents.bytes().to_vec())).await
    } else {
        capture(&app, reading, "application/json", |contents| Ok(contents.json())).await
    }
}
