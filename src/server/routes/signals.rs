//! What is heard, and the beat.

use super::prelude::*;
use crate::playground::Command;
use crate::sound::{Beat, Signals};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_signals))
        .routes(routes!(set_beat, release_beat))
        .routes(routes!(tap_beat))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TempoRequest {
    #[schema(minimum = 20, maximum = 400)]
    bpm: f64,
}

/// Read the signals that drivers get
#[utoipa::path(get, path = "/api/signals", tag = "drivers", responses((status = OK, description = "As of the last step", body = Signals)))]
async fn get_signals(app: AppState) -> Json<Signals> {
    Json(app.engine.sounding().signals)
}

/// Set the tempo, in place of the one that is heard
#[utoipa::path(put, path = "/api/beat", tag = "drivers", request_body = TempoRequest, responses((status = OK, description = "The beat", body = Beat)))]
async fn set_beat(app: AppState, Object(TempoRequest { bpm }): Object<TempoRequest>) -> Result<Json<Beat>> {
    change(&app, Command::Tempo { bpm: Some(bpm), beats: None }).await
}

/// Find the beat in the sound again
#[utoipa::path(delete, path = "/api/beat", tag = "drivers", responses((status = OK, description = "The beat", body = Beat)))]
async fn release_beat(app: AppState) -> Result<Json<Beat>> {
    change(&app, Command::Tempo { bpm: None, beats: None }).await
}

/// Tap the beat
#[utoipa::path(post, path = "/api/beat/tap", tag = "drivers", responses((status = OK, description = "The beat", body = Beat)))]
async fn tap_beat(app: AppState) -> Result<Json<Beat>> {
    change(&app, Command::Tap).await
}

async fn change(app: &App, command: Command) -> Result<Json<Beat>> {
    app.engine.perform(command).await?;
    Ok(Json(app.engine.sounding().signals.beat))
}
