//! Images, videos, meshes and sounds, for file parameters.

use axum::body::Body;
use futures_util::StreamExt;
use indexmap::IndexSet;
use tokio::task::block_in_place;

use super::files::FileAccess;
use super::params::ParamPath;
use super::prelude::*;
use crate::params::Kind;
use crate::project::{Assets, Filing, MAX_UPLOAD_BYTES};
use crate::server::extract;
use crate::texture::Source;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_assets, upload_asset))
        .routes(routes!(list_lacking))
        .routes(routes!(list_choices))
}

#[derive(Serialize, ToSchema)]
struct AssetList {
    /// The most bytes in one upload.
    limit: u64,
    kinds: Vec<Assets>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct UploadQuery {
    /// Its ending says which folder it lands in.
    #[param(example = "photo.jpg")]
    name: String,
    #[serde(default)]
    #[param(inline)]
    place: Filing,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MeshQuery {
    #[param(example = "meshes/scene/scene.gltf")]
    mesh: String,
}

#[derive(Serialize, ToSchema)]
struct Uploaded {
    /// What to set a file parameter to.
    path: String,
}

/// List the files that a file parameter can name
#[utoipa::path(get, path = "/api/assets", tag = "files", responses((status = OK, description = "By kind", body = AssetList)))]
async fn list_assets(app: AppState, _: FileAccess) -> Result<Json<AssetList>> {
    let kinds = app.blocking(|app| Ok(app.engine.project().assets().into())).await?;
    Ok(Json(AssetList { limit: MAX_UPLOAD_BYTES, kinds }))
}

/// List what a file parameter can be set to
///
/// Under `--controls-only`, only what is offered.
#[utoipa::path(get, path = "/api/choices/{effect}/{*path}", tag = "parameters", params(ParamPath),
    responses((status = OK, description = "The files that fit, then the names that need none", body = Vec<String>)))]
async fn list_choices(
    app: AppState,
    Path(ParamPath { effect, path }): Path<ParamPath>,
) -> Result<Json<IndexSet<String>>> {
    app.require(&effect)?;
    let schema = app.engine.values().inspect(&effect, &path, |schema, _| schema.clone())?;
    let listing = app.blocking(move |app| {
        let Kind::File { builtin } = &schema.kind else {
            return Err(Problem::not_found(format!("/{effect}/{path} is not a file parameter")));
        };
        // Whatever is no mesh can fill an image.
        let is_mesh = schema.accepts.as_deref() == Some("mesh");
        let kinds =
            app.engine.project().assets().into_iter().filter(|assets| (assets.kind == "mesh") == is_mesh);
        let mut choices: IndexSet<_> = kinds.flat_map(|assets| assets.files).collect();
        choices.extend(schema.default_value().parse::<String>().filter(|name| !name.is_empty()));
        choices.extend(builtin.iter().cloned());
        let others = app.engine.effects().into_iter().filter(|other| !is_mesh && other.name != effect);
        choices.extend(others.map(|other| Source::Effect(other.name).to_string()));
        if let Some(visitors) = &app.access.visitors {
            visitors.keep_offered(&mut choices, &schema, &effect, &app.engine);
        }
        Ok(Json(choices))
    });
    listing.await
}

/// List the files that a mesh names and the project lacks
///
/// Upload each with `place=path`, and ask again, since it may name more.
#[utoipa::path(get, path = "/api/assets/lacking", tag = "files", params(MeshQuery),
    responses((status = OK, description = "Their paths from the project's root", body = Vec<String>)))]
async fn list_lacking(
    app: AppState,
    _: FileAccess,
    Query(MeshQuery { mesh }): Query<MeshQuery>,
) -> Result<Json<Vec<String>>> {
    app.blocking(move |app| Ok(Json(app.engine.project().lacking_for(&mesh)))).await
}

/// Upload an image, a video, a mesh or a sound
///
/// Nothing is overwritten: where another file has the name, this one gets a number.
#[utoipa::path(post, path = "/api/assets", tag = "files", params(UploadQuery),
    request_body(content = Vec<u8>, content_type = "application/octet-stream"),
    responses((status = CREATED, description = "It is in the project", body = Uploaded)))]
async fn upload_asset(
    app: AppState,
    _: FileAccess,
    Query(UploadQuery { name, place }): Query<UploadQuery>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Uploaded>)> {
    check_size(extract::announced_length(&headers))?;
    let mut upload = block_in_place(|| app.engine.project().begin_upload(&name, place))?;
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

fn check_size(bytes: u64) -> Result<()> {
    if bytes <= MAX_UPLOAD_BYTES {
        return Ok(());
    }
    let detail = format!("an upload can have at most {} MiB", MAX_UPLOAD_BYTES >> 20);
    Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail))
}
