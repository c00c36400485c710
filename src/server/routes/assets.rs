//! Images, meshes and sounds, for file parameters.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::files::Owner;
use super::{Routes, Shared};
use crate::project::{Assets, MAX_UPLOAD_BYTES};
use crate::server::extract::{self, Query};
use crate::server::problem::Problem;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_assets, upload_asset))
}

#[derive(Serialize, ToSchema)]
struct Library {
    /// The most bytes in one upload.
    limit: u64,
    kinds: Vec<Assets>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Named {
    /// Its ending says which folder it lands in.
    #[param(example = "photo.jpg")]
    name: String,
}

#[derive(Serialize, ToSchema)]
struct Uploaded {
    /// What to set a file parameter to.
    path: String,
}

/// List the files that a file parameter can name
#[utoipa::path(get, path = "/api/assets", tag = "files", responses((status = OK, description = "By kind", body = Library)))]
async fn list_assets(State(app): Shared, _: Owner) -> Result<Json<Library>, Problem> {
    let kinds = app.aside(|app| Ok(app.engine.project().assets().into())).await?;
    Ok(Json(Library { limit: MAX_UPLOAD_BYTES, kinds }))
}

/// Upload an image, a mesh or a sound
///
/// Nothing is overwritten: where another file has the name, this one gets a number.
#[utoipa::path(post, path = "/api/assets", tag = "files", params(Named),
    request_body(content = Vec<u8>, content_type = "application/octet-stream"),
    responses((status = CREATED, description = "It is in the project", body = Uploaded)))]
async fn upload_asset(
    State(app): Shared,
    _: Owner,
    Query(Named { name }): Query<Named>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Uploaded>), Problem> {
    check_size(extract::announced_length(&headers))?;
    let mut upload = block_in_place(|| app.engine.project().begin_upload(&name))?;
    let (mut chunks, mut received) = (body.into_data_stream(), 0);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| extract::cut_short(&error))?;
        received += chunk.len() as u64;
        check_size(received)?;
        block_in_place(|| upload.write(&chunk))?;
    }
    let path = block_in_place(|| upload.finish())?;
    Ok((StatusCode::CREATED, Json(Uploaded { path })))
}

fn check_size(bytes: u64) -> Result<(), Problem> {
    if bytes <= MAX_UPLOAD_BYTES {
        return Ok(());
    }
    let detail = format!("an upload can have at most {} MiB", MAX_UPLOAD_BYTES >> 20);
    Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail))
}
