//! The clock that shaders, simulations and transitions follow.

use axum::Json;
use axum::extract::State;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::object::Object;
use super::{Routes, Shared};
use crate::engine::{ClockChange, ClockReading};
use crate::server::problem::Problem;

/// Ten minutes of the clock.
const MAX_FRAMES: f64 = 36_000.0;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_clock, set_clock))
        .routes(routes!(step_clock))
        .routes(routes!(reset_clock))
}

#[derive(serde::Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    /// Steps of 1/60 s; one by default.
    #[schema(value_type = Option<u32>, maximum = 36_000)]
    frames: Option<f64>,
}

/// Read the clock
#[utoipa::path(get, path = "/api/clock", tag = "clock", responses((status = OK, description = "The clock", body = ClockReading)))]
async fn get_clock(State(app): Shared) -> Json<ClockReading> {
    Json(app.engine.clock())
}

/// Pause, resume, move or speed up the clock
#[utoipa::path(patch, path = "/api/clock", tag = "clock", request_body = Option<ClockChange>,
    responses((status = OK, description = "The clock as changed", body = ClockReading)))]
async fn set_clock(
    State(app): Shared,
    Object(change): Object<ClockChange>,
) -> Result<Json<ClockReading>, Problem> {
    Ok(Json(app.engine.set_clock(change).await?))
}

/// Run some steps
#[utoipa::path(post, path = "/api/clock/step", tag = "clock", request_body = Option<Step>,
    responses((status = OK, description = "The steps are done", body = ClockReading)))]
async fn step_clock(
    State(app): Shared,
    Object(Step { frames }): Object<Step>,
) -> Result<Json<ClockReading>, Problem> {
    let frames = frames.unwrap_or(1.0);
    if frames.fract() != 0.0 || !(0.0..=MAX_FRAMES).contains(&frames) {
        return Err(Problem::invalid(format!(
            "frames: expected a whole number from 0 to {MAX_FRAMES}, got {frames:?}"
        )));
    }
    Ok(Json(app.engine.step(frames as u32).await?))
}

/// Go back to time zero
///
/// Simulations start again, and transitions finish.
#[utoipa::path(post, path = "/api/clock/reset", tag = "clock",
    responses((status = OK, description = "The clock at zero", body = ClockReading)))]
async fn reset_clock(State(app): Shared) -> Result<Json<ClockReading>, Problem> {
    Ok(Json(app.engine.reset().await?))
}
