//! What happens inside shaders: watches, NaNs and loop rounds.

use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::prelude::*;
use crate::diagnostic::Location;
use crate::files::Files;
use crate::gpu::compiler_thread;
use crate::inspect::{self, Culprit, Focus, Invocation, Plot, Trace};
use crate::playground::Error;
use crate::renderer::{Player, Snapshot};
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
struct FocusQuery {
    /// A pass's name, or its index in `/api/passes`.
    pass: Option<String>,
    /// Skips pixels, so that neither side is longer than this.
    #[param(value_type = Option<u32>, minimum = 1)]
    within: Option<Whole<1>>,
}

impl From<FocusQuery> for Focus {
    fn from(FocusQuery { pass, within }: FocusQuery) -> Self {
        Self { pass, within: within.map(|side| side.0) }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct InvocationQuery {
    /// From 0 at the left to 1 at the right.
    #[param(value_type = Option<f64>, minimum = 0, maximum = 1)]
    x: Option<Share>,
    /// From 0 at the top to 1 at the bottom.
    #[param(value_type = Option<f64>, minimum = 0, maximum = 1)]
    y: Option<Share>,
    /// In place of `x` and `y`: a thread or a pixel, counted row by row from 0.
    thread: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct NanQuery {
    /// Which entry of `/api/nan` to mark; the first by default.
    #[serde(default)]
    index: usize,
    /// Skips pixels, so that neither side is longer than this.
    #[param(value_type = Option<u32>, minimum = 1)]
    within: Option<Whole<1>>,
}

/// Takes a snapshot when its turn comes, and looks at it on a blocking thread.
async fn look<T: Send + 'static>(
    app: &Arc<App>,
    at: impl FnOnce(&App, &mut Snapshot) -> Result<T, Error> + Send + 'static,
) -> Result<T> {
    // Each new place is a compile, which a visitor could ask for without end.
    app.access.refuse_visitors("shaders cannot be looked into")?;
    let _turn = app.probes.acquire().await;
    let mut snapshot = app.engine.inspect(Player::snapshot).await?;
    app.blocking(move |app| {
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
enum Encoding {
    Png,
    Exr,
}

fn answer(app: &App, Plot { mut legend, picture, raw }: Plot, encoding: Encoding) -> Response {
    legend.location.iter_mut().for_each(|location| name_as_source(app, location));
    let legend = serde_json::to_string(&legend).expect("a legend holds no maps");
    let (media_type, bytes) = match encoding {
        Encoding::Png => ("image/png", picture.png()),
        Encoding::Exr => ("image/x-exr", raw.exr()),
    };
    let legend = utf8_percent_encode(&legend, NON_ALPHANUMERIC).to_string();
    ([(header::CONTENT_TYPE, media_type), (LEGEND, &legend)], bytes).into_response()
}

/// As `/api/files` has it.
fn name_as_source(app: &App, location: &mut Location) {
    if let Some(name) = app.engine.project().source_name(&location.file) {
        location.file = name;
    }
}

/// The place with its path from the project's root. It is refused unless the file's text is the one that runs.
fn running(app: &App, snapshot: &Snapshot, place: Place) -> Result<Place, Error> {
    let folder = app.engine.project().source_folder();
    let name = place.file.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')).unwrap_or(&place.file);
    let file = crate::files::join(folder, name).map_err(|error| Error::Invalid(error.to_string()))?;
    let mut stages = snapshot.plan().passes.iter().flat_map(|pass| &pass.stages);
    let text = app.engine.project().text(&file);
    if text.is_ok_and(|text| stages.any(|stage| stage.entry.differs_from(&file, &text))) {
        return Err(Error::Conflict(format!(
            "an earlier text of `{name}` is running, since this one does not load"
        )));
    }
    Ok(Place { file, ..place })
}

type WatchRequest = (AppState, Query<Place>, Query<FocusQuery>);

async fn watch((app, Query(place), Query(focus)): WatchRequest, encoding: Encoding) -> Result<Response> {
    look(&app, move |app, snapshot| {
        let place = running(app, snapshot, place)?;
        Ok(answer(app, inspect::watch(snapshot, &place, &focus.into())?, encoding))
    })
    .await
}

async fn cost(app: &Arc<App>, focus: FocusQuery, encoding: Encoding) -> Result<Response> {
    look(app, move |app, snapshot| Ok(answer(app, inspect::cost(snapshot, &focus.into())?, encoding))).await
}

/// See a variable or an expression as a picture
///
/// It shows the last value at each pixel, in the last pass that has the place.
#[utoipa::path(get, path = "/api/watch.png", tag = "inside shaders", params(Place, FocusQuery),
    responses((status = OK, description = "The values, on a scale that fits them", content_type = "image/png",
        headers(("Cutwater-Legend" = String, description = "The code, its type, its range and the scale, as percent-encoded JSON")))))]
async fn get_watch_png(request: WatchRequest) -> Result<Response> {
    watch(request, Encoding::Png).await
}

/// Take a variable's or an expression's raw values as OpenEXR
#[utoipa::path(get, path = "/api/watch.exr", tag = "inside shaders", params(Place, FocusQuery),
    responses((status = OK, description = "A component in each channel; NaN with all bits set where it was never reached", content_type = "image/x-exr")))]
async fn get_watch_exr(request: WatchRequest) -> Result<Response> {
    watch(request, Encoding::Exr).await
}

/// List each value that a variable or an expression took for one pixel or thread
#[utoipa::path(get, path = "/api/watch", tag = "inside shaders", params(Place, InvocationQuery, FocusQuery),
    responses((status = OK, description = "The values, in order", body = Trace)))]
async fn get_watch(request: WatchRequest, Query(invocation): Query<InvocationQuery>) -> Result<Json<Trace>> {
    let (app, Query(place), Query(focus)) = request;
    let invocation = match invocation {
        InvocationQuery { x: Some(x), y: Some(y), thread: None } => Invocation::At([x.0, y.0]),
        InvocationQuery { x: None, y: None, thread: Some(index) } => Invocation::Index(index),
        _ => return Err(Problem::invalid("expected `x` and `y` from 0 to 1, or else `thread`")),
    };
    look(&app, move |app, snapshot| {
        let place = running(app, snapshot, place)?;
        inspect::trace(snapshot, &place, &focus.into(), invocation)
    })
    .await
    .map(Json)
}

/// Find where NaNs and infinities are first made
#[utoipa::path(get, path = "/api/nan", tag = "inside shaders",
    responses((status = OK, description = "The operations, the earliest pass first", body = Vec<Culprit>)))]
async fn list_nans(app: AppState) -> Result<Json<Vec<Culprit>>> {
    let mut culprits = look(&app, |_, snapshot| inspect::find_nans(snapshot)).await?;
    culprits.iter_mut().for_each(|culprit| name_as_source(&app, &mut culprit.location));
    Ok(Json(culprits))
}

/// See the pixels at which an operation makes NaNs or infinities
#[utoipa::path(get, path = "/api/nan.png", tag = "inside shaders", params(NanQuery),
    responses((status = OK, description = "The picture in grey, with those pixels in magenta", content_type = "image/png")))]
async fn get_nan_png(app: AppState, Query(NanQuery { index, within }): Query<NanQuery>) -> Result<Response> {
    let within = within.map(|side| side.0);
    let png = look(&app, move |_, snapshot| Ok(inspect::mark_nans(snapshot, index, within)?.png())).await?;
    Ok(([(header::CONTENT_TYPE, "image/png")], png).into_response())
}

/// See each pixel's loop rounds as a heat map
///
/// By default it adds up the step and draw passes that are as large as the picture.
#[utoipa::path(get, path = "/api/cost.png", tag = "inside shaders", params(FocusQuery),
    responses((status = OK, description = "From black at none to white at the most", content_type = "image/png",
        headers(("Cutwater-Legend" = String, description = "The code, its type, its range and the scale, as percent-encoded JSON")))))]
async fn get_cost_png(app: AppState, Query(focus): Query<FocusQuery>) -> Result<Response> {
    cost(&app, focus, Encoding::Png).await
}

/// Take each pixel's loop rounds as OpenEXR
#[utoipa::path(get, path = "/api/cost.exr", tag = "inside shaders", params(FocusQuery),
    responses((status = OK, description = "One channel", content_type = "image/x-exr")))]
async fn get_cost_exr(app: AppState, Query(focus): Query<FocusQuery>) -> Result<Response> {
    cost(&app, focus, Encoding::Exr).await
}
