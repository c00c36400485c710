//! Named sets of values.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, Shared};
use crate::params::Misfit;
use crate::project::{self, Keeper};
use crate::server::app::App;
use crate::server::extract::{Query, Timing};
use crate::server::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_presets))
        .routes(routes!(save_preset, delete_preset))
        .routes(routes!(apply_preset))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Preset {
    #[param(example = "cut")]
    effect: String,
    #[param(example = "opening", max_length = 128, pattern = r#"^[^./\\:*?"<>|][^/\\:*?"<>|]*$"#)]
    name: String,
}

#[derive(Serialize, ToSchema)]
struct Applied {
    /// The preset's values that the effect no longer has room for.
    skipped: Vec<Misfit>,
}

/// List an effect's presets
#[utoipa::path(get, path = "/api/presets/{effect}", tag = "presets",
    params(("effect" = String, Path, example = "cut")),
    responses((status = OK, description = "Their names", body = Vec<String>)))]
async fn list_presets(
    State(app): Shared,
    Path(effect): Path<String>,
) -> Result<Json<BTreeSet<String>>, Problem> {
    app.require(&effect)?;
    app.aside(move |app| Ok(Json(app.engine.keeper().presets(&effect)))).await
}

/// Save the current values as a preset
#[utoipa::path(put, path = "/api/presets/{effect}/{name}", tag = "presets", params(Preset),
    responses((status = NO_CONTENT, description = "It is on disk")))]
async fn save_preset(State(app): Shared, Path(preset): Path<Preset>) -> Result<StatusCode, Problem> {
    change(&app, preset, Keeper::save_preset).await
}

/// Remove a preset
#[utoipa::path(delete, path = "/api/presets/{effect}/{name}", tag = "presets", params(Preset),
    responses((status = NO_CONTENT, description = "It is gone")))]
async fn delete_preset(State(app): Shared, Path(preset): Path<Preset>) -> Result<StatusCode, Problem> {
    change(&app, preset, Keeper::delete_preset).await
}

async fn change(
    app: &Arc<App>,
    Preset { effect, name }: Preset,
    action: fn(&Keeper, &str, &str) -> Result<(), project::Error>,
) -> Result<StatusCode, Problem> {
    app.access.may_write("presets")?;
    app.require(&effect)?;
    let changed = app.aside(move |app| {
        action(app.engine.keeper(), &effect, &name)?;
        app.presets_changed.send(effect).ok();
        Ok(StatusCode::NO_CONTENT)
    });
    changed.await
}

/// Apply a preset
///
/// The values that it replaces are kept as the preset `previous`.
#[utoipa::path(post, path = "/api/presets/{effect}/{name}/apply", tag = "presets", params(Preset, Timing),
    responses((status = OK, description = "All that fits has been applied", body = Applied)))]
async fn apply_preset(
    State(app): Shared,
    Path(Preset { effect, name }): Path<Preset>,
    Query(timing): Query<Timing>,
) -> Result<Json<Applied>, Problem> {
    let over = timing.transition()?;
    app.require(&effect)?;
    app.aside(move |app| {
        Ok(Json(Applied { skipped: app.engine.keeper().apply_preset(&effect, &name, over)? }))
    })
    .await
}
