//! The API paths in `visitors_may`. A misspelt one would allow nothing, so it is a mistake.

use crate::diagnostic::suggestion;
use crate::params::{Kind, Schema, segments};

/// The routes whose next segment is an effect.
const EFFECT_ROUTES: [&str; 4] = ["params", "drivers", "presets", "history"];

/// All else that visitors can change.
const OTHER_PATHS: [&str; 7] =
    ["active", "pointer", "clock", "clock/step", "clock/reset", "beat", "beat/tap"];

fn parts(path: &str) -> Vec<&str> {
    path.trim_start_matches("/api/").split('/').filter(|part| !part.is_empty()).collect()
}

pub(super) fn check_route(path: &str) -> Result<(), String> {
    let parts = parts(path);
    let whole = parts.join("/");
    if parts.first().is_none_or(|route| EFFECT_ROUTES.contains(route)) || OTHER_PATHS.contains(&&*whole) {
        return Ok(());
    }
    let known = EFFECT_ROUTES.into_iter().chain(OTHER_PATHS);
    let all = known.clone().collect::<Vec<_>>().join(", ");
    Err(format!("expected one of the paths that visitors can change ({all}){}", suggestion(&whole, known)))
}

pub(super) fn effect_in(path: &str) -> Option<&str> {
    match parts(path)[..] {
        [route, effect, ..] if EFFECT_ROUTES.contains(&route) => Some(effect),
        _ => None,
    }
}

/// Passes any path that is not about a parameter of `effect`.
pub(super) fn check_parameter(path: &str, effect: &str, mut schema: &Schema) -> Result<(), String> {
    let parts = parts(path);
    let ["params" | "drivers", named, within @ ..] = &parts[..] else { return Ok(()) };
    for name in within.iter().filter(|_| *named == effect).flat_map(|part| segments(part)) {
        schema = match &schema.kind {
            Kind::Object(members) => members.get(name).ok_or_else(|| {
                let hint = suggestion(name, members.keys().map(String::as_str));
                format!("`{effect}` has no parameter `{name}`{hint}")
            })?,
            Kind::List { item, .. } => item,
            _ => break,
        };
    }
    Ok(())
}
