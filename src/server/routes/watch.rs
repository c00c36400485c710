//! What happens inside shaders: watches, NaNs and loop rounds.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Routes, Shared};
use crate::diagnostic::Location;
use crate::files::Files;
use crate::gpu::compiler_thread;
use crate::inspect::{self, Culprit, Focus, Invocation, Sight, Trace};
use crate::playground::Error;
use crate::renderer::{Player, Snapshot};
use crate::server::app::App;
use crate::server::extract::Query;
use crate::server::problem::Problem;
use crate::shader::probe::Place;

/// Holds a picture's legend, as percent-encoded JSON.
const LEGEND: header::HeaderName = header::HeaderName::from_static("cutwater-legend");

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_watch))
        .routes(routes!(get_watch_png))
        .routes(routes!(get_watch_exr))
        .routes(routes!(list_nans))
        .routes(routes!(get_nan_png))
        .routes(routes!(get_cost_png))
        .routes(routes!(get_cost_exr))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Which {
    /// A pass's name, or its index in `/api/passes`.
    pass: Option<String>,
    /// Skips pixels, so that neither side is longer than this.
    #[param(minimum = 1)]
    within: Option<u32>,
}

impl From<Which> for Focus {
    fn from(Which { pass, within }: Which) -> Self {
        Self { pass, within }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Whose {
    /// From 0 at the left to 1 at the right.
    #[param(minimum = 0, maximum = 1)]
    x: Option<f64>,
    /// From 0 at the top to 1 at the bottom.
    #[param(minimum = 0, maximum = 1)]
    y: Option<f64>,
    /// In place of `x` and `y`: a thread or a pixel, counted row by row from 0.
    thread: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Marked {
    /// Which entry of `/api/nan` to mark; the first by default.
    #[serde(default)]
    index: usize,
    /// Skips pixels, so that neither side is longer than this.
    #[param(minimum = 1)]
    within: Option<u32>,
}

/// Takes a snapshot when its turn comes, and looks at it aside.
async fn look<T: Send + 'static>(
    app: &Arc<App>,
    at: impl FnOnce(&App, &mut Snapshot) -> Result<T, Error> + Send + 'static,
) -> Result<T, Problem> {
    if app.access.controls_only {
        // Each new place is a compile, which a visitor could ask for without end.
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "this server runs with `--controls-only`, so shaders cannot be looked into",
        ));
    }
    let _turn = app.looks.acquire().await;
    let mut snapshot = app.engine.inspect(Player::snapshot).await?;
    app.aside(move |app| {
        std::thread::scope(|scope| {
            let thread = compiler_thread()
                .spawn_scoped(scope, || at(app, &mut snapshot))
                .expect("the system can start a thread");
            Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
        })
    })
    .await
}

#[derive(Clone, Copy)]
enum Format {
    Png,
    Exr,
}

fn answer(app: &App, Sight { mut legend, picture, raw }: Sight, format: Format) -> Response {
    legend.location.iter_mut().for_each(|location| as_editors_name_it(app, location));
    let legend = serde_json::to_string(&legend).expect("a legend holds no maps");
    let (media_type, bytes) = match format {
        Format::Png => ("image/png", picture.png()),
        Format::Exr => ("image/x-exr", raw.exr()),
    };
    (
        [
            (header::CONTENT_TYPE, media_type),
            (LEGEND, &utf8_percent_encode(&legend, NON_ALPHANUMERIC).to_string()),
        ],
        bytes,
    )
        .into_response()
}

fn as_editors_name_it(app: &App, location: &mut Location) {
    if let Some(name) = app.engine.project().source_name(&location.file) {
        location.file = name;
    }
}

/// With its path from the project's root, which it may have already. It is refused unless its text is what runs.
fn running(app: &App, snapshot: &Snapshot, place: Place) -> Result<Place, Error> {
    let folder = app.engine.project().source_folder();
    let name = place.file.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')).unwrap_or(&place.file);
    let file = crate::files::join(folder, name).map_err(|error| Error::Invalid(error.to_string()))?;
    let mut stages = snapshot.plan().passes.iter().flat_map(|pass| &pass.stages);
    if app
        .engine
        .project()
        .text(&file)
        .is_ok_and(|text| stages.any(|stage| stage.entry.differs_from(&file, &text)))
    {
        return Err(Error::Conflict(format!(
            "an earlier text of `{name}` is running, since this one does not load"
        )));
    }
    Ok(Place { file, ..place })
}

async fn watch(app: &Arc<App>, place: Place, which: Which, format: Format) -> Result<Response, Problem> {
    look(app, move |app, snapshot| {
        let place = running(app, snapshot, place)?;
        Ok(answer(app, inspect::watch(snapshot, &place, &which.into())?, format))
    })
    .await
}

async fn cost(app: &Arc<App>, which: Which, format: Format) -> Result<Response, Problem> {
    look(app, move |app, snapshot| Ok(answer(app, inspect::cost(snapshot, &which.into())?, format))).await
}

/// See a variable or an expression as a picture
///
/// It shows the last value at each pixel, in the last pass that has the place.
#[utoipa::path(get, path = "/api/watch.png", tag = "inside shaders", params(Place, Which),
    responses((status = OK, description = "The values, on a scale that fits them", content_type = "image/png",
        headers(("Cutwater-Legend" = String, description = "The code, its type, its range and the scale, as percent-encoded JSON")))))]
async fn get_watch_png(
    State(app): Shared,
    Query(place): Query<Place>,
    Query(which): Query<Which>,
) -> Result<Response, Problem> {
    watch(&app, place, which, Format::Png).await
}

/// Take a variable's or an expression's raw values as OpenEXR
#[utoipa::path(get, path = "/api/watch.exr", tag = "inside shaders", params(Place, Which),
    responses((status = OK, description = "A component in each channel; NaN with all bits set where it was never reached", content_type = "image/x-exr")))]
async fn get_watch_exr(
    State(app): Shared,
    Query(place): Query<Place>,
    Query(which): Query<Which>,
) -> Result<Response, Problem> {
    watch(&app, place, which, Format::Exr).await
}

/// List each value that a variable or an expression took for one pixel or thread
#[utoipa::path(get, path = "/api/watch", tag = "inside shaders", params(Place, Whose, Which),
    responses((status = OK, description = "The values, in order", body = Trace)))]
async fn get_watch(
    State(app): Shared,
    Query(place): Query<Place>,
    Query(whose): Query<Whose>,
    Query(which): Query<Which>,
) -> Result<Json<Trace>, Problem> {
    let invocation = match whose {
        Whose { x: Some(x), y: Some(y), thread: None }
            if [x, y].iter().all(|share| (0.0..=1.0).contains(share)) =>
        {
            Invocation::At([x, y])
        }
        Whose { x: None, y: None, thread: Some(index) } => Invocation::Index(index),
        _ => return Err(Problem::invalid("expected `x` and `y` from 0 to 1, or else `thread`")),
    };
    look(&app, move |app, snapshot| {
        let place = running(app, snapshot, place)?;
        inspect::trace(snapshot, &place, &which.into(), invocation)
    })
    .await
    .map(Json)
}

/// Find where NaNs and infinities are first made
#[utoipa::path(get, path = "/api/nan", tag = "inside shaders",
    responses((status = OK, description = "The operations, the earliest pass first", body = Vec<Culprit>)))]
async fn list_nans(State(app): Shared) -> Result<Json<Vec<Culprit>>, Problem> {
    let mut culprits = look(&app, |_, snapshot| inspect::find_nans(snapshot)).await?;
    culprits.iter_mut().for_each(|culprit| as_editors_name_it(&app, &mut culprit.location));
    Ok(Json(culprits))
}

/// See the pixels at which an operation makes NaNs or infinities
#[utoipa::path(get, path = "/api/nan.png", tag = "inside shaders", params(Marked),
    responses((status = OK, description = "The picture in grey, with those pixels in magenta", content_type = "image/png")))]
async fn get_nan_png(
    State(app): Shared,
    Query(Marked { index, within }): Query<Marked>,
) -> Result<Response, Problem> {
    let png = look(&app, move |_, snapshot| Ok(inspect::mark_nans(snapshot, index, within)?.png())).await?;
    Ok(([(header::CONTENT_TYPE, "image/png")], png).into_response())
}

/// See each pixel's loop rounds as a heat map
///
/// By default it adds up the step and draw passes that are as large as the picture.
#[utoipa::path(get, path = "/api/cost.png", tag = "inside shaders", params(Which),
    responses((status = OK, description = "From black at none to white at the most", content_type = "image/png",
        headers(("Cutwater-Legend" = String, description = "The code, its type, its range and the scale, as percent-encoded JSON")))))]
async fn get_cost_png(State(app): Shared, Query(which): Query<Which>) -> Result<Response, Problem> {
    cost(&app, which, Format::Png).await
}

/// Take each pixel's loop rounds as OpenEXR
#[utoipa::path(get, path = "/api/cost.exr", tag = "inside shaders", params(Which),
    responses((status = OK, description = "One channel", content_type = "image/x-exr")))]
async fn get_cost_exr(State(app): Shared, Query(which): Query<Which>) -> Result<Response, Problem> {
    cost(&app, which, Format::Exr).await
}
