//! Formulas that parameters follow.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use utoipa_axum::routes;

use super::params::{Address, for_whole_effects};
use super::{Routes, Shared};
use crate::params::{Snapshot, Value};
use crate::playground::Command;
use crate::server::extract::{self, Body};
use crate::server::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(for_whole_effects(routes!(get_drivers, put_drivers, delete_drivers)))
        .routes(routes!(get_drivers, put_drivers, delete_drivers))
        .routes(for_whole_effects(routes!(get_driven)))
        .routes(routes!(get_driven))
}

/// Read a driver, or all of an effect's by their paths
#[utoipa::path(get, path = "/api/drivers/{effect}/{*path}", tag = "drivers", params(Address),
    responses((status = OK, description = "A formula, or a list of them for a vector", body = serde_json::Value)))]
async fn get_drivers(
    State(app): Shared,
    Path(at): Path<Address>,
) -> Result<Json<serde_json::Value>, Problem> {
    let Snapshot { schema, drivers, .. } = app.require(&at.effect)?;
    let path = schema.driver_path(&at.path);
    let found = if path.is_empty() {
        Some(drivers.formulas.clone().into())
    } else {
        drivers.formulas.get(&path).cloned()
    };
    found
        .map(Json)
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, format!("/{}/{path} has no driver", at.effect)))
}

/// Have a parameter follow a formula
///
/// The body is a formula in a string, or a list of them for a vector. For a whole effect it is an object of those by
/// their paths, which replaces all that were set.
#[utoipa::path(put, path = "/api/drivers/{effect}/{*path}", tag = "drivers", params(Address),
    request_body(content = serde_json::Value, example = json!("value + 10 * audio.bass")),
    responses((status = OK, description = "The driver", body = serde_json::Value)))]
async fn put_drivers(
    State(app): Shared,
    Path(Address { effect, path }): Path<Address>,
    Body(body): Body,
) -> Result<Json<serde_json::Value>, Problem> {
    app.require(&effect)?;
    let formula = app.aside_if_large(body.len(), move |_| extract::json(&body)).await?;
    app.engine.perform(Command::Drive { effect, path, formula: formula.clone() }).await?;
    Ok(Json(formula))
}

/// Stop driving a parameter, or all of an effect's
#[utoipa::path(delete, path = "/api/drivers/{effect}/{*path}", tag = "drivers", params(Address),
    responses((status = NO_CONTENT, description = "It holds what was set")))]
async fn delete_drivers(
    State(app): Shared,
    Path(Address { effect, path }): Path<Address>,
) -> Result<StatusCode, Problem> {
    app.require(&effect)?;
    app.engine.perform(Command::Drive { effect, path, formula: serde_json::Value::Null }).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read values as their drivers leave them
#[utoipa::path(get, path = "/api/driven/{effect}/{*path}", tag = "drivers", params(Address),
    responses((status = OK, description = "What shaders get now", body = serde_json::Value)))]
async fn get_driven(State(app): Shared, Path(at): Path<Address>) -> Result<Json<Value>, Problem> {
    let snapshot = app.require(&at.effect)?;
    let set = app.engine.values().inspect(&at.effect, &at.path, |_, value| value)?;
    Ok(Json(app.engine.driven(&snapshot).get(&at.path).unwrap_or(set)))
}
