//! The tree of values, and its schemas.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use utoipa_axum::router::UtoipaMethodRouter;

use super::prelude::*;
use crate::engine::View;
use crate::params::{Method, Named, Value, Written};
use crate::playground::Command;
use crate::server::extract;

/// How long a button stays on, and then off before the next press.
const PRESS_TIME: Duration = Duration::from_millis(100);

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_all_params))
        .routes(for_whole_effects(routes!(get_params, patch_params, put_params, delete_params)))
        .routes(routes!(get_params, patch_params, put_params, append_item, delete_params))
        .routes(routes!(press_button))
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
pub(super) struct ParamPath {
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
async fn get_all_params(app: AppState) -> Json<IndexMap<String, Value>> {
    let all = app.engine.values();
    let snapshots = app.engine.effects().into_iter().filter_map(|effect| {
        let values = all.of(&effect.name)?.values.clone();
        Some((effect.name, values))
    });
    Json(snapshots.collect())
}

/// Read values
#[utoipa::path(get, path = "/api/params/{effect}/{*path}", tag = "parameters", params(ParamPath),
    responses((status = OK, description = "As they are now, part of the way through any transition", body = serde_json::Value)))]
async fn get_params(app: AppState, Path(at): Path<ParamPath>) -> Result<Json<Value>> {
    app.require(&at.effect)?;
    Ok(Json(app.engine.values().inspect(&at.effect, &at.path, |_, value| value)?))
}

/// Change some values
///
/// The body is a merge patch (RFC 7396), in which `null` resets to the default and a list replaces the whole list.
#[utoipa::path(patch, path = "/api/params/{effect}/{*path}", tag = "parameters", params(ParamPath, Timing),
    request_body = serde_json::Value,
    responses((status = OK, description = "The new values of the members named", body = serde_json::Value)))]
async fn patch_params(request: UpdateRequest) -> Result<Response> {
    write(Method::Patch, request).await
}

/// Replace values
///
/// Members that are left out take their defaults.
#[utoipa::path(put, path = "/api/params/{effect}/{*path}", tag = "parameters", params(ParamPath, Timing),
    request_body = serde_json::Value,
    responses((status = OK, description = "The new value", body = serde_json::Value)))]
async fn put_params(request: UpdateRequest) -> Result<Response> {
    write(Method::Put, request).await
}

/// Append an item to a list
///
/// Members that are left out take their defaults.
#[utoipa::path(post, path = "/api/params/{effect}/{*path}", tag = "parameters", params(ParamPath, Timing),
    request_body = Option<serde_json::Value>,
    responses((status = CREATED, description = "The item has been added", body = Appended)))]
async fn append_item(request: UpdateRequest) -> Result<Response> {
    write(Method::Post, request).await
}

/// Reset to the default, or remove an item from a list
#[utoipa::path(delete, path = "/api/params/{effect}/{*path}", tag = "parameters", params(ParamPath, Timing),
    responses((status = OK, description = "The default, or the item that was removed", body = serde_json::Value)))]
async fn delete_params(request: UpdateRequest) -> Result<Response> {
    write(Method::Delete, request).await
}

type UpdateRequest = (AppState, Path<ParamPath>, Query<Timing>, RawBody);

async fn write(method: Method, request: UpdateRequest) -> Result<Response> {
    let (app, Path(ParamPath { effect, path }), Query(Timing { over, ease, .. }), RawBody(body)) = request;
    let bytes = body.len();
    let has_value = method.needs_value() || (method == Method::Post && bytes > 0);
    let read = move |_: &App| if has_value { extract::json(&body) } else { Ok(Default::default()) };
    let value = app.blocking_if_large(bytes, read).await?;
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
    app.blocking_if_large(bytes, answer).await
}

/// Press a button
///
/// The toggle is on for a tenth of a second and at least one frame, and then off for as long.
#[utoipa::path(post, path = "/api/press/{effect}/{*path}", tag = "parameters", params(ParamPath),
    responses((status = NO_CONTENT, description = "It is off again")))]
async fn press_button(
    app: AppState,
    Path(ParamPath { effect, path }): Path<ParamPath>,
) -> Result<StatusCode> {
    let press = async move {
        for is_on in [true, false] {
            app.write(Command::update(&effect, Method::Put, &path, is_on.into())).await?;
            tokio::time::sleep(PRESS_TIME).await;
            // However slow the effect is, a frame has been drawn with the value once a pixel can be read.
            let _ = app.engine.pixel(View::default(), [0.0; 2]).await;
        }
        Ok(StatusCode::NO_CONTENT)
    };
    // A client that leaves must not leave it on.
    tokio::spawn(press).await?
}

/// Describe an effect's parameters
#[utoipa::path(get, path = "/api/schema/{effect}", tag = "parameters",
    params(("effect" = String, Path, example = "cut")),
    responses((status = OK, description = "JSON Schema, with ranges, defaults and descriptions", body = Object)))]
async fn get_schema(app: AppState, Path(effect): Path<String>) -> Result<Json<serde_json::Value>> {
    let mut schema = app.require(&effect)?.schema.json_schema();
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    schema["title"] = effect.into();
    Ok(Json(schema))
}
