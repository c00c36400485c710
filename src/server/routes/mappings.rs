//! What MIDI and OSC controllers do.

use std::sync::Arc;
use std::time::Duration;

use super::prelude::*;
use crate::control::{ControlAddress, Mapping};

const LEARNING_TIME: Duration = Duration::from_secs(60);

const NOT_FOR_VISITORS: &str = "mappings cannot be changed";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_mappings, add_mapping, remove_mapping))
        .routes(routes!(remove_mapping_at))
}

#[derive(Serialize, ToSchema)]
struct Mapped {
    /// Where the new mapping is in the list.
    index: usize,
    #[schema(value_type = String)]
    from: ControlAddress,
    /// What a control that was learnt did before.
    replaced: Vec<Mapping>,
}

/// List the mappings
#[utoipa::path(get, path = "/api/mappings", tag = "mappings", responses((status = OK, description = "In the order of their file", body = Vec<Mapping>)))]
async fn list_mappings(app: AppState) -> Json<Arc<[Mapping]>> {
    Json(app.mapper.mappings())
}

/// Map a controller
///
/// Without `from`, it waits a minute for the next control that moves, and that control then does nothing else.
#[utoipa::path(post, path = "/api/mappings", tag = "mappings", request_body = Mapping,
    responses((status = CREATED, description = "It is at work, and on disk", body = Mapped)))]
async fn add_mapping(app: AppState, Object(mapping): Object<Mapping>) -> Result<(StatusCode, Json<Mapped>)> {
    app.access.refuse_visitors(NOT_FOR_VISITORS)?;
    let mapping = app.blocking(|app| Ok(mapping.check(&app.engine).map(|()| mapping)?)).await?;
    let from = match mapping.from.clone() {
        Some(from) => from,
        None => tokio::time::timeout(LEARNING_TIME, app.mapper.learn()).await.map_err(|_| {
            Problem::conflict("no control moved; `cutwater devices` lists MIDI inputs, and OSC needs `--osc`")
        })?,
    };
    let add = move |app: &App| {
        let is_learnt = mapping.from.is_none();
        let (index, replaced) = app.mapper.add(Mapping { from: Some(from.clone()), ..mapping }, is_learnt)?;
        Ok((StatusCode::CREATED, Json(Mapped { index, from, replaced })))
    };
    app.blocking(add).await
}

/// Remove a mapping
///
/// The body is the mapping, as it is listed. Unlike an index, that stays right when another client removes one.
#[utoipa::path(delete, path = "/api/mappings", tag = "mappings", request_body = Mapping,
    responses((status = OK, description = "The mapping that was removed", body = Mapping)))]
async fn remove_mapping(app: AppState, Object(mapping): Object<Mapping>) -> Result<Json<Mapping>> {
    app.access.refuse_visitors(NOT_FOR_VISITORS)?;
    app.blocking(move |app| Ok(Json(app.mapper.remove(|_, other| other.is_like(&mapping))?))).await
}

/// Remove a mapping by its place in the list
#[utoipa::path(delete, path = "/api/mappings/{index}", tag = "mappings", params(("index" = usize, Path)),
    responses((status = OK, description = "The mapping that was removed", body = Mapping)))]
async fn remove_mapping_at(app: AppState, Path(index): Path<usize>) -> Result<Json<Mapping>> {
    app.access.refuse_visitors(NOT_FOR_VISITORS)?;
    app.blocking(move |app| Ok(Json(app.mapper.remove(|at, _| at == index)?))).await
}
