//! What is running, what else could be, and what is wrong.

use super::prelude::*;
use crate::diagnostic::Diagnostic;
use crate::engine::{EffectInfo, Status};
use crate::playground::Command;
use crate::server::thumbnails;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_status))
        .routes(routes!(get_health))
        .routes(routes!(list_effects))
        .routes(routes!(get_thumbnail))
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
async fn get_status(app: AppState) -> Json<Status> {
    Json(app.engine.status())
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
}

/// Tell whether the picture is being drawn
#[utoipa::path(get, path = "/api/health", tag = "effects",
    responses((status = OK, description = "Frames that are due get drawn; otherwise 503 gives the cause", body = Health)))]
async fn get_health(app: AppState) -> Result<Json<Health>> {
    app.engine.health().map_err(|cause| Problem::new(StatusCode::SERVICE_UNAVAILABLE, cause))?;
    Ok(Json(Health { status: "ok" }))
}

/// List the effects
#[utoipa::path(get, path = "/api/effects", tag = "effects",
    responses((status = OK, description = "The project's own, then the built-in ones", body = Vec<EffectInfo>)))]
async fn list_effects(app: AppState) -> Json<Vec<EffectInfo>> {
    Json(app.engine.effects())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ThumbnailQuery {
    /// Draws nothing: gives the last picture, though it may be out of date, or 404 if there is none.
    #[serde(default)]
    cached: bool,
}

/// Take a small picture of any effect
///
/// It shows the effect with no live values, two seconds in. The first request after an edit has to draw it.
#[utoipa::path(get, path = "/api/effects/{effect}/thumbnail.jpg", tag = "effects",
    params(("effect" = String, Path, example = "lantern"), ThumbnailQuery),
    responses((status = OK, description = "320 by 180 pixels", content_type = "image/jpeg")))]
async fn get_thumbnail(
    app: AppState,
    Path(effect): Path<String>,
    Query(ThumbnailQuery { cached }): Query<ThumbnailQuery>,
) -> Result<impl IntoResponse> {
    if let Some(visitors) = &app.access.visitors {
        // Only those who can switch to an effect could see it anyway.
        visitors.admit_path("active")?;
    }
    app.require(&effect)?;
    let drawer = if cached { None } else { Some(app.thumbnails.clone().lock_owned().await) };
    let jpeg = app.blocking(move |app| match drawer {
        Some(mut drawer) => drawer.up_to_date(&app.engine, &effect).map_err(Problem::conflict),
        None => thumbnails::last(app.engine.project(), &effect)
            .ok_or_else(|| Problem::not_found(format!("`{effect}` has no thumbnail yet"))),
    });
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], jpeg.await?))
}

/// Name the active effect
#[utoipa::path(get, path = "/api/active", tag = "effects", responses((status = OK, description = "Its name", body = Active)))]
async fn get_active(app: AppState) -> Json<Active> {
    Json(Active { effect: app.engine.status().effect })
}

/// Switch to another effect
///
/// With `over`, the picture cross-fades, and both effects run meanwhile.
#[utoipa::path(put, path = "/api/active", tag = "effects", params(Timing), request_body = Active,
    responses((status = OK, description = "The effect has drawn a picture, and is the active one", body = Active)))]
async fn set_active(
    app: AppState,
    Query(Timing { over, ease, .. }): Query<Timing>,
    Object(active): Object<Active>,
) -> Result<Json<Active>> {
    app.engine.perform(Command::Switch { effect: active.effect.clone(), over, ease }).await?;
    Ok(Json(active))
}

/// List the mistakes in the project's files
#[utoipa::path(get, path = "/api/diagnostics", tag = "effects",
    responses((status = OK, description = "Empty when all is well", body = Vec<Diagnostic>)))]
async fn list_diagnostics(app: AppState) -> Json<Vec<Diagnostic>> {
    Json(app.engine.diagnostics())
}
