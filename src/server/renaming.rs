//! Renames a file. If it is an effect, all that the running server holds under its name goes with it.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use super::app::App;
use super::problem::Problem;
use crate::engine::Engine;
use crate::params::Layer;
use crate::playground::Command;
use crate::project::NewName;

/// Gives what could not follow, and why.
pub async fn rename(app: Arc<App>, from: String, to: String) -> Result<Vec<String>, Problem> {
    let live = app.engine.autosave().live();
    let renaming = app.blocking(move |app| {
        let mut renamed = app.engine.project().rename_source(&from, &to)?;
        if let Some(NewName { old, new }) = &renamed.effect {
            if let Err(error) = app.mapper.rename_effect(old, new) {
                renamed.warnings.push(format!("the mappings keep the old name: {error}"));
            }
            if let Err(error) = app.engine.autosave().history.rename(old, new) {
                renamed.warnings.push(format!("the replaced values keep the old name: {error}"));
            }
            app.engine.autosave().shelve(new);
        }
        Ok(renamed)
    });
    let renamed = renaming.await?;
    for path in &renamed.paths {
        app.engine.reload(path).await;
    }
    if let Some(name) = &renamed.effect {
        carry_values(&app.engine, name, live).await?;
        if app.engine.status().effect == name.old {
            // One that does not run has diagnostics to say why.
            let _ = app.engine.perform(Command::switch(&name.new)).await;
        }
        // The old name stays listed for as long as something shows it.
        app.engine.reload(&renamed.paths[0]).await;
    }
    Ok(renamed.warnings)
}

/// `before` holds the live values from before the files changed. A default or a config value that was rewritten
/// has cleared those over it, as any edit does, so they are put back.
async fn carry_values(engine: &Engine, name: &NewName, mut before: Map<String, Json>) -> Result<(), Problem> {
    let restore =
        |effect: &str, values| engine.perform(Command::Restore { effect: effect.to_owned(), values });
    let now = engine.autosave().live();
    // Even none must take the place of what a deleted effect has left under the new name.
    before.entry(&name.old).or_insert_with(|| json!({}));
    for (effect, before) in before {
        let mut layer = now.get(&effect).map(Layer::from_patch).unwrap_or_default();
        layer.fill_from(&Layer::from_patch(&before));
        let mut values = layer.to_patch();
        name.follow_in_values(&mut values);
        if effect == name.old {
            restore(&name.new, values).await?;
            restore(&name.old, json!({})).await?;
        } else if effect != name.new && now.get(&effect) != Some(&values) {
            restore(&effect, values).await?;
        }
    }
    Ok(())
}
