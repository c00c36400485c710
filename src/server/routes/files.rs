//! Shaders and manifests, for editors.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::prelude::*;
use crate::project::{Deleted, EffectFile, Expect, Sources};
use crate::server::{access, problem, renaming};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_files))
        .routes(routes!(get_file, save_file, rename_file, delete_file))
        .routes(routes!(list_deleted))
        .routes(routes!(bring_back))
        .routes(routes!(import))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct FilePath {
    /// From `shaders/`, with slashes.
    #[param(example = "lib/noise.wgsl")]
    path: String,
}

/// Admits a request that is meant for this project, or for whichever runs.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ProjectQuery {
    /// As `GET /api/files` gave it. If another project has taken the address since, the answer is 409.
    project: Option<String>,
}

impl FromRequestParts<Arc<App>> for ProjectQuery {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Query(meant) = Query::<Self>::from_request_parts(parts, app).await?;
        if meant.project.as_ref().is_some_and(|id| *id != app.engine.project().id()) {
            return Err(Problem::conflict("another project runs at this address now"));
        }
        Ok(meant)
    }
}

/// Admits what `ProjectQuery` does, unless it comes from a visitor, who may neither list nor change files.
pub struct FileAccess;

impl FromRequestParts<Arc<App>> for FileAccess {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        app.access.refuse_visitors("files cannot be listed or changed")?;
        ProjectQuery::from_request_parts(parts, app).await.map(|_| Self)
    }
}

/// List the shaders and manifests
#[utoipa::path(get, path = "/api/files", tag = "files",
    responses((status = OK, description = "The project's own and the built-in ones", body = Sources)))]
async fn list_files(app: AppState, _: FileAccess) -> Result<Json<Sources>> {
    app.blocking(|app| Ok(Json(app.engine.project().sources()))).await
}

/// Read a shader or a manifest
#[utoipa::path(get, path = "/api/files/{*path}", tag = "files", params(FilePath, ProjectQuery),
    responses((status = OK, description = "Its text", body = String, content_type = "text/plain",
        headers(("ETag" = String, description = "Send this as `If-Match` when saving")))))]
async fn get_file(
    app: AppState,
    _: ProjectQuery,
    Path(FilePath { path }): Path<FilePath>,
) -> Result<Response> {
    let (text, tag) = app.blocking(move |app| Ok(app.engine.project().read_source(&path)?)).await?;
    Ok(([(header::ETAG, quoted(&tag))], text).into_response())
}

/// Save a shader or a manifest
///
/// The answer comes once whatever uses the file has been reloaded, so `/api/diagnostics` is then up to date.
#[utoipa::path(put, path = "/api/files/{*path}", tag = "files",
    params(
        FilePath,
        ProjectQuery,
        ("If-Match" = Option<String>, Header, nullable = false, description = "Saves only over the text with this `ETag`"),
        ("If-None-Match" = Option<String>, Header, nullable = false, description = "With `*`, saves only a new file"),
    ),
    request_body(content = Option<String>, content_type = "text/plain"),
    responses(
        (status = NO_CONTENT, description = "Saved and reloaded", headers(("ETag" = String, description = "Of the new text"))),
        (status = PRECONDITION_FAILED, description = "The file is not the one expected", body = Problem,
            content_type = problem::MEDIA_TYPE),
    ))]
async fn save_file(
    app: AppState,
    _: FileAccess,
    Path(FilePath { path }): Path<FilePath>,
    headers: HeaderMap,
    RawBody(body): RawBody,
) -> Result<Response> {
    let expect = expectation(&headers);
    let (path, tag) =
        app.blocking(move |app| Ok(app.engine.project().write_source(&path, &body, &expect)?)).await?;
    app.engine.reload(&path).await;
    Ok((StatusCode::NO_CONTENT, [(header::ETAG, quoted(&tag))]).into_response())
}

fn quoted(tag: &str) -> String {
    format!("\"{tag}\"")
}

fn expectation(headers: &HeaderMap) -> Expect {
    // A proxy that compresses marks our tag as weak.
    let bare = |tag: &str| tag.trim().trim_start_matches("W/").trim_matches('"').to_owned();
    match (access::text(headers, header::IF_MATCH), access::text(headers, header::IF_NONE_MATCH)) {
        (Some(tags), _) => Expect::Tags(tags.split(',').map(bare).collect()),
        (None, Some("*")) => Expect::Nothing,
        (None, _) => Expect::Anything,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RenameRequest {
    #[schema(examples("lib/grain.wgsl"))]
    path: String,
}

#[derive(Serialize, ToSchema)]
struct PartlyRenamed {
    /// What keeps the old name, and why.
    warnings: Vec<String>,
}

/// Rename a file, or an effect's folder
///
/// Includes and manifests that name it are rewritten. An effect keeps its values, drivers, presets, history, mappings
/// and its table in the config, and goes on running.
#[utoipa::path(patch, path = "/api/files/{*path}", tag = "files", params(FilePath, ProjectQuery), request_body = RenameRequest,
    responses(
        (status = NO_CONTENT, description = "Renamed and reloaded"),
        (status = OK, description = "Renamed, but something could not follow", body = PartlyRenamed),
    ))]
async fn rename_file(
    app: AppState,
    _: FileAccess,
    Path(FilePath { path }): Path<FilePath>,
    Object(new): Object<RenameRequest>,
) -> Result<Response> {
    // A client that leaves must not stop it half way.
    let warnings = tokio::spawn(renaming::rename(app.0, path, new.path)).await??;
    if warnings.is_empty() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(Json(PartlyRenamed { warnings }).into_response())
}

/// Delete a file, or an effect's folder
///
/// It can be brought back. Deleting the project's version of a built-in file restores the original.
#[utoipa::path(delete, path = "/api/files/{*path}", tag = "files", params(FilePath, ProjectQuery),
    responses((status = OK, description = "Deleted and reloaded", body = Deleted)))]
async fn delete_file(
    app: AppState,
    _: FileAccess,
    Path(FilePath { path }): Path<FilePath>,
) -> Result<Json<Deleted>> {
    let (path, deleted) = app.blocking(move |app| Ok(app.engine.project().delete_source(&path)?)).await?;
    app.engine.reload(&path).await;
    Ok(Json(deleted))
}

/// List the deleted files
#[utoipa::path(get, path = "/api/deleted", tag = "files", params(ProjectQuery),
    responses((status = OK, description = "The newest first", body = Vec<Deleted>)))]
async fn list_deleted(app: AppState, _: FileAccess) -> Result<Json<Vec<Deleted>>> {
    app.blocking(|app| Ok(Json(app.engine.project().deleted()))).await
}

/// Bring back a deleted file
#[utoipa::path(post, path = "/api/deleted/{id}/restore", tag = "files", params(("id" = u64, Path), ProjectQuery),
    responses(
        (status = NO_CONTENT, description = "It is back, and loaded"),
        (status = PRECONDITION_FAILED, description = "Another file has taken its place", body = Problem,
            content_type = problem::MEDIA_TYPE),
    ))]
async fn bring_back(app: AppState, _: FileAccess, Path(id): Path<u64>) -> Result<StatusCode> {
    let path = app.blocking(move |app| Ok(app.engine.project().bring_back(id)?)).await?;
    app.engine.reload(&path).await;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ImportQuery {
    /// The file's name, which the effect is named after.
    #[param(example = "glow.frag")]
    name: Option<String>,
    /// The effect that a `.vs` or `.json` file belongs to.
    beside: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Added {
    effect: String,
    /// Its main file, as a path for `/api/files`.
    file: Option<String>,
    /// How it differs from what ran where it came from.
    warnings: Vec<String>,
}

/// Make an effect of a shader in any dialect, or of each one in Shadertoy's JSON
///
/// Nothing is overwritten: where another effect has the name, this one gets a number.
#[utoipa::path(post, path = "/api/import", tag = "files", params(ImportQuery, ProjectQuery),
    request_body(content = String, content_type = "text/plain"),
    responses((status = CREATED, description = "The new effects", body = Vec<Added>)))]
async fn import(
    app: AppState,
    _: FileAccess,
    Query(ImportQuery { name, beside }): Query<ImportQuery>,
    RawBody(body): RawBody,
) -> Result<(StatusCode, Json<Vec<Added>>)> {
    let saved = app.blocking(move |app| {
        let (project, name) = (app.engine.project(), name.as_deref().unwrap_or("pasted"));
        if let Some(effect) = beside {
            return Ok((vec![project.add_companion(&effect, name, &body)?], Vec::new()));
        }
        let described = |(effect, warnings): (EffectFile, _)| {
            let added = Added { effect: effect.name, file: project.source_name(&effect.path), warnings };
            (effect.path, added)
        };
        Ok(project.add_effects(name, &body)?.into_iter().map(described).unzip())
    });
    let (paths, added) = saved.await?;
    for path in paths {
        app.engine.reload(&path).await;
    }
    Ok((StatusCode::CREATED, Json(added)))
}
