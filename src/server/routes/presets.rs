//! Named sets of values, and those that something has replaced.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::prelude::*;
use crate::engine::Event;
use crate::params::{Misfit, Value};
use crate::playground::{Command, Reply};
use crate::project::{self, PREVIOUS, Project, SetId};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_presets))
        .routes(routes!(save_preset, delete_preset))
        .routes(routes!(apply_preset))
        .routes(routes!(list_history))
        .routes(routes!(get_replaced))
        .routes(routes!(apply_replaced))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PresetPath {
    #[param(example = "cut")]
    effect: String,
    #[param(example = "opening", max_length = 128, pattern = r#"^[^./\\:*?"<>|][^/\\:*?"<>|]*$"#)]
    name: String,
}

#[derive(Serialize, ToSchema)]
struct Applied {
    /// The preset's values that the effect no longer has room for.
    skipped: Vec<Misfit>,
    /// With `Prefer: return=representation`, all that the effect was set to just before.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Object, required = false)]
    before: Option<Value>,
    /// And just after.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Object, required = false)]
    after: Option<Value>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PresetsQuery {
    /// Only those that are files of the project, which are those that can be removed.
    #[serde(default)]
    own: bool,
}

/// List an effect's presets
#[utoipa::path(get, path = "/api/presets/{effect}", tag = "presets",
    params(("effect" = String, Path, example = "cut"), PresetsQuery),
    responses((status = OK, description = "Their names", body = Vec<String>)))]
async fn list_presets(
    app: AppState,
    Path(effect): Path<String>,
    Query(PresetsQuery { own }): Query<PresetsQuery>,
) -> Result<Json<BTreeSet<String>>> {
    app.require(&effect)?;
    let list = move |app: &App| {
        if own {
            return Ok(Json(app.engine.project().own_presets(&effect)));
        }
        let (history, mut names) = (&app.engine.autosave().history, app.engine.project().presets(&effect));
        let may_apply = |&latest: &SetId| {
            app.access.visitors.as_ref().is_none_or(|visitors| {
                let values = history.values(&effect, latest).unwrap_or_default();
                visitors.admit_files(&effect, "", &values, &app.engine).is_ok()
            })
        };
        if history.list(&effect).first().is_some_and(may_apply) {
            names.insert(PREVIOUS.to_owned());
        }
        Ok(Json(names))
    };
    app.blocking(list).await
}

/// Save the current values as a preset
///
/// Those in a transition are saved as they will be at its end.
#[utoipa::path(put, path = "/api/presets/{effect}/{name}", tag = "presets", params(PresetPath),
    responses((status = NO_CONTENT, description = "It is on disk")))]
async fn save_preset(app: AppState, Path(preset): Path<PresetPath>) -> Result<StatusCode> {
    app.access.refuse_visitors("presets cannot be changed")?;
    let values = app.require(&preset.effect)?.preset();
    change(&app, preset, move |project, effect, name| project.write_preset(effect, name, values.json())).await
}

/// Remove a preset
#[utoipa::path(delete, path = "/api/presets/{effect}/{name}", tag = "presets", params(PresetPath),
    responses((status = NO_CONTENT, description = "It is gone")))]
async fn delete_preset(app: AppState, Path(preset): Path<PresetPath>) -> Result<StatusCode> {
    app.access.refuse_visitors("presets cannot be changed")?;
    app.require(&preset.effect)?;
    change(&app, preset, Project::remove_preset).await
}

async fn change(
    app: &Arc<App>,
    PresetPath { effect, name }: PresetPath,
    action: impl FnOnce(&Project, &str, &str) -> Result<(), project::Error> + Send + 'static,
) -> Result<StatusCode> {
    let changed = app.blocking(move |app| {
        action(app.engine.project(), &effect, &name)?;
        app.engine.announce(Event::Presets(effect));
        Ok(StatusCode::NO_CONTENT)
    });
    changed.await
}

/// Apply a preset
///
/// The values that it replaces go into the history, whose latest set `previous` names.
#[utoipa::path(post, path = "/api/presets/{effect}/{name}/apply", tag = "presets", params(PresetPath, Timing),
    responses((status = OK, description = "All that fits has been applied", body = Applied)))]
async fn apply_preset(
    app: AppState,
    Path(PresetPath { effect, name }): Path<PresetPath>,
    options: ApplyOptions,
) -> Result<Json<Applied>> {
    let read = move |app: &App, effect: &str| {
        app.engine.autosave().history.preset(app.engine.project(), effect, &name)
    };
    apply(&app, effect, options, read).await
}

type ApplyOptions = (Query<Timing>, HeaderMap);

async fn apply(
    app: &Arc<App>,
    effect: String,
    (Query(Timing { over, ease, .. }), headers): ApplyOptions,
    read: impl FnOnce(&App, &str) -> Result<serde_json::Value, project::Error> + Send + 'static,
) -> Result<Json<Applied>> {
    app.require(&effect)?;
    let is_wanted = headers.get("prefer").is_some_and(|wish| wish == "return=representation");
    let name = effect.clone();
    let report = || Some(app.engine.values().of(&name).filter(|_| is_wanted)?.destination.clone());
    let preset = app.blocking(move |app| {
        let values = read(app, &effect)?;
        // The history holds files that the owner once tried, and never offered.
        if let Some(visitors) = &app.access.visitors {
            visitors.admit_files(&effect, "", &values, &app.engine)?;
        }
        Ok(Command::Preset { values: values.into(), effect, over, ease })
    });
    let preset = preset.await?;
    let before = report();
    let skipped =
        if let Reply::Skipped(skipped) = app.engine.perform(preset).await? { skipped } else { Vec::new() };
    Ok(Json(Applied { skipped, before, after: report() }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct HistoryPath {
    #[param(example = "cut")]
    effect: String,
    /// From the history's list.
    #[param(value_type = u64)]
    id: SetId,
}

/// List the sets of values that presets, resets and edited defaults have replaced
#[utoipa::path(get, path = "/api/history/{effect}", tag = "presets", params(("effect" = String, Path, example = "cut")),
    responses((status = OK, description = "When each was replaced, in milliseconds since 1970, the latest first", body = Vec<u64>)))]
async fn list_history(app: AppState, Path(effect): Path<String>) -> Result<Json<Vec<SetId>>> {
    app.require(&effect)?;
    app.blocking(move |app| Ok(Json(app.engine.autosave().history.list(&effect)))).await
}

/// Read a replaced set of values
#[utoipa::path(get, path = "/api/history/{effect}/{id}", tag = "presets", params(HistoryPath),
    responses((status = OK, description = "All that the effect held", body = Object)))]
async fn get_replaced(
    app: AppState,
    Path(HistoryPath { effect, id }): Path<HistoryPath>,
) -> Result<Json<serde_json::Value>> {
    // An old set can hold a file under a name that is no parameter now, so its files cannot be picked out.
    app.access
        .refuse_visitors("visitors may not read the history, which can name files that are not offered")?;
    app.require(&effect)?;
    app.blocking(move |app| Ok(Json(app.engine.autosave().history.values(&effect, id)?))).await
}

/// Bring back a replaced set of values
#[utoipa::path(post, path = "/api/history/{effect}/{id}/apply", tag = "presets", params(HistoryPath, Timing),
    responses((status = OK, description = "All that fits has been applied", body = Applied)))]
async fn apply_replaced(
    app: AppState,
    Path(HistoryPath { effect, id }): Path<HistoryPath>,
    options: ApplyOptions,
) -> Result<Json<Applied>> {
    apply(&app, effect, options, move |app, effect| app.engine.autosave().history.values(effect, id)).await
}
