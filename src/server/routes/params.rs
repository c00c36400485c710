//! The tree of values, and its schemas.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::UtoipaMethodRouter;
use utoipa_axum::routes;

use super::{Routes, Shared};
use crate::params::{Method, Named, Value, Written};
use crate::playground::Command;
use crate::server::app::App;
use crate::server::extract::{self, Body, Query, Timing};
use crate::server::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_all_params))
        .routes(for_whole_effects(routes!(get_params, patch_params, put_params, delete_params)))
        .routes(routes!(get_params, patch_params, put_params, append_item, delete_params))
        .routes(routes!(get_schema))
}

/// The same operations without their `path`.
pub(super) fn for_whole_effects(
    (schemas, mut paths, router): UtoipaMethodRouter<Arc<App>>,
) -> UtoipaMethodRouter<Arc<App>> {
    if let Some((route, mut item)) = paths.paths.pop_first() {
        for operation in
            [&mut item.get, &mut item.patch, &mut item.put, &mut item.delete].into_iter().flatten()
        {
            operation.operation_id =
                operation.operation_id.as_ref().map(|id| id.replacen('_', "_effect_", 1));
            if let Some(parameters) = &mut operation.parameters {
                parameters.remove(1);
            }
        }
        paths.paths.insert(route.replace("/{*path}", ""), item);
    }
    (schemas, paths, router)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct Address {
    #[param(example = "cut")]
    pub effect: String,
    /// Member names and indices between slashes, such as `holes/0/radius`.
    #[serde(default)]
    #[param(example = "fill_percent")]
    pub path: String,
}

#[derive(Serialize, ToSchema)]
struct Appended {
    /// Where the new item is in the list.
    index: usize,
}

/// Read every effect's values
#[utoipa::path(get, path = "/api/params", tag = "parameters",
    responses((status = OK, description = "By effect, less those that have never loaded", body = Object)))]
async fn get_all_params(State(app): Shared) -> Json<IndexMap<String, Value>> {
    let all = app.engine.values();
    let snapshots = app.engine.effects().into_iter().filter_map(|effect| {
        let values = all.of(&effect.name)?.values.clone();
        Some((effect.name, values))
    });
    Json(snapshots.collect())
}

/// Read values
#[utoipa::path(get, path = "/api/params/{effect}/{*path}", tag = "parameters", params(Address),
    responses((status = OK, description = "As they are now, part of the way through any transition", body = serde_json::Value)))]
async fn get_params(State(app): Shared, Path(at): Path<Address>) -> Result<Json<Value>, Problem> {
    app.require(&at.effect)?;
    Ok(Json(app.engine.values().inspect(&at.effect, &at.path, |_, value| value)?))
}

/// Change some values
///
/// The body is a merge patch (RFC 7396), in which `null` resets to the default and a list replaces the whole list.
#[utoipa::path(patch, path = "/api/params/{effect}/{*path}", tag = "parameters", params(Address, Timing),
    request_body = serde_json::Value,
    responses((status = OK, description = "The new values of the members named", body = serde_json::Value)))]
async fn patch_params(
    app: Shared,
    at: Path<Address>,
    timing: Query<Timing>,
    body: Body,
) -> Result<Response, Problem> {
    write(Method::Patch, app, at, timing, body).await
}

/// Replace values
///
/// Members that are left out take their defaults.
#[utoipa::path(put, path = "/api/params/{effect}/{*path}", tag = "parameters", params(Address, Timing),
    request_body = serde_json::Value,
    responses((status = OK, description = "The new value", body = serde_json::Value)))]
async fn put_params(
    app: Shared,
    at: Path<Address>,
    timing: Query<Timing>,
    body: Body,
) -> Result<Response, Problem> {
    write(Method::Put, app, at, timing, body).await
}

/// Append an item to a list
///
/// Members that are left out take their defaults.
#[utoipa::path(post, path = "/api/params/{effect}/{*path}", tag = "parameters", params(Address, Timing),
    request_body = Option<serde_json::Value>,
    responses((status = CREATED, description = "The item has been added", body = Appended)))]
async fn append_item(
    app: Shared,
    at: Path<Address>,
    timing: Query<Timing>,
    body: Body,
) -> Result<Response, Problem> {
    write(Method::Post, app, at, timing, body).await
}

/// Reset to the default, or remove an item from a list
#[utoipa::path(delete, path = "/api/params/{effect}/{*path}", tag = "parameters", params(Address, Timing),
    responses((status = OK, description = "The default, or the item that was removed", body = serde_json::Value)))]
async fn delete_params(app: Shared, at: Path<Address>, timing: Query<Timing>) -> Result<Response, Problem> {
    write(Method::Delete, app, at, timing, Body(Vec::new())).await
}

async fn write(
    method: Method,
    State(app): Shared,
    Path(Address { effect, path }): Path<Address>,
    Query(timing): Query<Timing>,
    Body(body): Body,
) -> Result<Response, Problem> {
    let (over, ease) = timing.parts()?;
    let bytes = body.len();
    let read = move |_: &App| {
        if body.is_empty() && !method.needs_value() { Ok(Default::default()) } else { extract::json(&body) }
    };
    let value = app.aside_if_large(bytes, read).await?;
    let named = (method == Method::Patch).then(|| Named::in_patch(&value));
    let Written { value, index } =
        app.write(Command::Update { effect, method, path, value, over, ease }).await?;
    let answer = move |_: &App| {
        Ok(match (index, named) {
            (Some(index), _) => (StatusCode::CREATED, Json(Appended { index })).into_response(),
            (None, Some(named)) => Json(named.pick(&value)).into_response(),
            (None, None) => Json(value).into_response(),
        })
    };
    app.aside_if_large(bytes, answer).await
}

/// Describe an effect's parameters
#[utoipa::path(get, path = "/api/schema/{effect}", tag = "parameters",
    params(("effect" = String, Path, example = "cut")),
    responses((status = OK, description = "JSON Schema, with ranges, defaults and descriptions", body = Object)))]
async fn get_schema(
    State(app): Shared,
    Path(effect): Path<String>,
) -> Result<Json<serde_json::Value>, Problem> {
    let mut schema = app.require(&effect)?.schema.json_schema();
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    schema["title"] = effect.into();
    Ok(Json(schema))
}
