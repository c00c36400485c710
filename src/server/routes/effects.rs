//! What is running, what else could be, and what is wrong.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, Shared};
use crate::diagnostic::Diagnostic;
use crate::engine::{EffectInfo, Status};
use crate::server::extract::{self, Body};
use crate::server::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_status))
        .routes(routes!(list_effects))
        .routes(routes!(get_active, set_active))
        .routes(routes!(list_diagnostics))
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Active {
    #[schema(examples("cut"))]
    effect: String,
}

/// What is running, and how fast
#[utoipa::path(get, path = "/api/status", tag = "effects", responses((status = OK, description = "The status", body = Status)))]
async fn get_status(State(app): Shared) -> Json<Status> {
    Json(app.engine.status())
}

/// List the effects
#[utoipa::path(get, path = "/api/effects", tag = "effects",
    responses((status = OK, description = "The project's own, then the built-in ones", body = Vec<EffectInfo>)))]
async fn list_effects(State(app): Shared) -> Json<Vec<EffectInfo>> {
    Json(app.engine.effects())
}

/// Name the active effect
#[utoipa::path(get, path = "/api/active", tag = "effects", responses((status = OK, description = "Its name", body = Active)))]
async fn get_active(State(app): Shared) -> Json<Active> {
    Json(Active { effect: app.engine.status().effect })
}

/// Switch to another effect
#[utoipa::path(put, path = "/api/active", tag = "effects", request_body = Active,
    responses((status = OK, description = "The switch has been made", body = Active)))]
async fn set_active(State(app): Shared, Body(body): Body) -> Result<Json<Active>, Problem> {
    let active: Active = app.digest(body.len(), move |_| extract::object(&body)).await?;
    app.engine.activate(&active.effect).await?;
    Ok(Json(active))
}

/// List the mistakes in the project's files
#[utoipa::path(get, path = "/api/diagnostics", tag = "effects",
    responses((status = OK, description = "Empty when all is well", body = Vec<Diagnostic>)))]
async fn list_diagnostics(State(app): Shared) -> Json<Vec<Diagnostic>> {
    Json(app.engine.diagnostics())
}
