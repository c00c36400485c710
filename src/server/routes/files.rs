//! Shaders and manifests, for editors.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Routes, Shared};
use crate::files;
use crate::project::{Expect, Project};
use crate::server::access;
use crate::server::extract::Body;
use crate::server::problem::{self, Problem};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_file, save_file))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Source {
    /// From `shaders/`, with slashes.
    #[param(example = "lib/noise.wgsl", pattern = r"\.(wgsl|glsl|toml)$")]
    path: String,
}

/// Read a shader or a manifest
#[utoipa::path(get, path = "/api/files/{*path}", tag = "files", params(Source),
    responses((status = OK, description = "Its text", body = String, content_type = "text/plain",
        headers(("ETag" = String, description = "Send this as `If-Match` when saving")))))]
async fn get_file(State(app): Shared, Path(Source { path }): Path<Source>) -> Result<Response, Problem> {
    let (text, tag) = app.aside(move |app| Ok(app.engine.project().read_source(&path)?)).await?;
    Ok(([(header::ETAG, quoted(&tag))], text).into_response())
}

/// Save a shader or a manifest
///
/// The answer comes once whatever uses the file has been reloaded, so `/api/diagnostics` is then up to date.
#[utoipa::path(put, path = "/api/files/{*path}", tag = "files",
    params(
        Source,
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
    State(app): Shared,
    Path(Source { path }): Path<Source>,
    headers: HeaderMap,
    Body(body): Body,
) -> Result<Response, Problem> {
    app.access.may_write("files")?;
    let saved = app.aside(move |app| {
        let project = app.engine.project();
        let tag =
            project.write_source(&path, &files::decode(&body), &expectation(&headers, project, &path))?;
        Ok((tag, files::join(project.source_folder(), &path).map_err(Problem::invalid)?))
    });
    let (tag, from_root) = saved.await?;
    app.engine.reload(&from_root).await;
    Ok((StatusCode::NO_CONTENT, [(header::ETAG, quoted(&tag))]).into_response())
}

fn quoted(tag: &str) -> String {
    format!("\"{tag}\"")
}

fn expectation(headers: &HeaderMap, project: &Project, path: &str) -> Expect {
    let Some(tags) = access::text(headers, header::IF_MATCH) else {
        let must_be_new = access::text(headers, header::IF_NONE_MATCH) == Some("*");
        return if must_be_new { Expect::Nothing } else { Expect::Anything };
    };
    // A proxy that compresses marks our tag as weak.
    let mut accepted = tags.split(',').map(|tag| tag.trim().trim_start_matches("W/").trim_matches('"'));
    let current = project.read_source(path).ok().map(|(_, tag)| tag);
    Expect::Tag(
        current.filter(|current| accepted.any(|tag| tag == "*" || tag == current)).unwrap_or_default(),
    )
}
