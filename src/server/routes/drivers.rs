//! Formulas that parameters follow.

use super::params::{ParamPath, for_whole_effects};
use super::prelude::*;
use crate::params::{Snapshot, Value};
use crate::playground::Command;
use crate::server::extract;

pub fn routes() -> Routes {
    Routes::new()
        .routes(for_whole_effects(routes!(get_drivers, put_drivers, delete_drivers)))
        .routes(routes!(get_drivers, put_drivers, delete_drivers))
        .routes(for_whole_effects(routes!(get_driven)))
        .routes(routes!(get_driven))
}

/// Read a driver, or all of an effect's by their paths
#[utoipa::path(get, path = "/api/drivers/{effect}/{*path}", tag = "drivers", params(ParamPath),
    responses((status = OK, description = "A formula, or a list of them for a vector", body = serde_json::Value)))]
async fn get_drivers(app: AppState, Path(at): Path<ParamPath>) -> Result<Json<serde_json::Value>> {
    let Snapshot { schema, drivers, .. } = app.require(&at.effect)?;
    let path = schema.driver_path(&at.path);
    let found = if path.is_empty() {
        Some(drivers.formulas.clone().into())
    } else {
        drivers.formulas.get(&path).cloned()
    };
    found.map(Json).ok_or_else(|| Problem::not_found(format!("/{}/{path} has no driver", at.effect)))
}

/// Have a parameter follow a formula
///
/// The body is a formula in a string, or a list of them for a vector. For a whole effect it is an object of those by
/// their paths, which replaces all that were set.
#[utoipa::path(put, path = "/api/drivers/{effect}/{*path}", tag = "drivers", params(ParamPath),
    request_body(content = serde_json::Value, example = json!("value + 10 * audio.bass")),
    responses((status = OK, description = "The driver", body = serde_json::Value)))]
async fn put_drivers(
    app: AppState,
    Path(ParamPath { effect, path }): Path<ParamPath>,
    RawBody(body): RawBody,
) -> Result<Json<serde_json::Value>> {
    app.require(&effect)?;
    let formula = app.blocking_if_large(body.len(), move |_| extract::json(&body)).await?;
    app.engine.perform(Command::Drive { effect, path, formula: formula.clone() }).await?;
    Ok(Json(formula))
}

/// Stop driving a parameter, or all of an effect's
#[utoipa::path(delete, path = "/api/drivers/{effect}/{*path}", tag = "drivers", params(ParamPath),
    responses((status = NO_CONTENT, description = "It holds what was set")))]
async fn delete_drivers(
    app: AppState,
    Path(ParamPath { effect, path }): Path<ParamPath>,
) -> Result<StatusCode> {
    app.require(&effect)?;
    app.engine.perform(Command::Drive { effect, path, formula: serde_json::Value::Null }).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read values as their drivers leave them
#[utoipa::path(get, path = "/api/driven/{effect}/{*path}", tag = "drivers", params(ParamPath),
    responses((status = OK, description = "What shaders get now", body = serde_json::Value)))]
async fn get_driven(app: AppState, Path(at): Path<ParamPath>) -> Result<Json<Value>> {
    let snapshot = app.require(&at.effect)?;
    let set = app.engine.values().inspect(&at.effect, &at.path, |_, value| value)?;
    Ok(Json(app.engine.driven(&snapshot).get(&at.path).unwrap_or(set)))
}
