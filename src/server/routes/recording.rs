//! Records a performance, for `--timeline` to play.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use utoipa_axum::routes;

use super::{Routes, Shared};
use crate::engine::Recorded;
use crate::server::problem::Problem;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(start_recording, stop_recording))
}

/// Start recording
///
/// Simulations start again, and every command from then on goes to a new file in `recordings/`.
#[utoipa::path(post, path = "/api/recording", tag = "clock",
    responses((status = CREATED, description = "The recording has begun", body = Recorded)))]
async fn start_recording(State(app): Shared) -> Result<(StatusCode, Json<Recorded>), Problem> {
    app.access.may_write("recordings")?;
    Ok((StatusCode::CREATED, Json(app.engine.start_recording().await?)))
}

/// Stop recording
#[utoipa::path(delete, path = "/api/recording", tag = "clock",
    responses((status = OK, description = "The file is whole", body = Recorded)))]
async fn stop_recording(State(app): Shared) -> Result<Json<Recorded>, Problem> {
    app.access.may_write("recordings")?;
    Ok(Json(app.engine.stop_recording().await?))
}
