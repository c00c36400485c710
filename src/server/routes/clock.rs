//! The clock that shaders, simulations and transitions follow, and recordings of what happens on it.

use super::prelude::*;
use crate::engine::{ClockChange, ClockReading, Recorded};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_clock, set_clock))
        .routes(routes!(step_clock))
        .routes(routes!(reset_clock))
        .routes(routes!(start_recording, stop_recording))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct StepRequest {
    /// Steps of 1/60 s; one by default, and at most ten minutes of them.
    #[schema(value_type = Option<u32>, maximum = 36_000)]
    frames: Option<Whole<0, 36_000>>,
}

/// Read the clock
#[utoipa::path(get, path = "/api/clock", tag = "clock", responses((status = OK, description = "The clock", body = ClockReading)))]
async fn get_clock(app: AppState) -> Json<ClockReading> {
    Json(app.engine.clock())
}

/// Pause, resume, move or speed up the clock
#[utoipa::path(patch, path = "/api/clock", tag = "clock", request_body = Option<ClockChange>,
    responses((status = OK, description = "The clock as changed", body = ClockReading)))]
async fn set_clock(app: AppState, Object(change): Object<ClockChange>) -> Result<Json<ClockReading>> {
    Ok(Json(app.engine.set_clock(change).await?))
}

/// Run some steps
#[utoipa::path(post, path = "/api/clock/step", tag = "clock", request_body = Option<StepRequest>,
    responses((status = OK, description = "The steps are done", body = ClockReading)))]
async fn step_clock(
    app: AppState,
    Object(StepRequest { frames }): Object<StepRequest>,
) -> Result<Json<ClockReading>> {
    Ok(Json(app.engine.step(frames.map_or(1, |frames| frames.0)).await?))
}

/// Go back to time zero
///
/// Simulations start again, and transitions finish.
#[utoipa::path(post, path = "/api/clock/reset", tag = "clock",
    responses((status = OK, description = "The clock at zero", body = ClockReading)))]
async fn reset_clock(app: AppState) -> Result<Json<ClockReading>> {
    Ok(Json(app.engine.reset().await?))
}

/// Start recording
///
/// Simulations start again, and every command from then on goes to a new file in `recordings/`.
#[utoipa::path(post, path = "/api/recording", tag = "clock",
    responses((status = CREATED, description = "The recording has begun", body = Recorded)))]
async fn start_recording(app: AppState) -> Result<(StatusCode, Json<Recorded>)> {
    app.access.refuse_visitors("nothing can be recorded")?;
    Ok((StatusCode::CREATED, Json(app.engine.start_recording().await?)))
}

/// Stop recording
#[utoipa::path(delete, path = "/api/recording", tag = "clock",
    responses((status = OK, description = "The file is whole", body = Recorded)))]
async fn stop_recording(app: AppState) -> Result<Json<Recorded>> {
    app.access.refuse_visitors("nothing can be recorded")?;
    Ok(Json(app.engine.stop_recording().await?))
}
