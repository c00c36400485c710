//! The last run's live values meet this run's schemas as those load.

use std::sync::Arc;

use crate::params::Method;
use crate::playground::{Command, Playground};
use crate::project::Autosave;

/// Takes out those whose default has been edited since, and once the last effect has loaded, those that do not fit.
pub fn correct(playground: &mut Playground, autosave: &Autosave, has_last_loaded: bool) {
    let fitting = has_last_loaded.then(|| autosave.fitting(playground.store())).flatten();
    let edited = autosave.follow(playground.store().snapshots());
    // These name only what the schemas have, and so are not refused.
    for (effect, values) in fitting.unwrap_or_default() {
        let _ = playground.apply(Command::Restore { effect, values });
    }
    for (effect, edits) in edited {
        if let Some(resets) = edits.values {
            let _ = playground.apply(Command::update(&effect, Method::Patch, "", resets));
        }
        if !edits.drivers.is_empty() {
            let mut live = playground.store().live(&effect);
            Arc::make_mut(&mut live.drivers).retain(|at, _| !edits.drivers.contains_key(at));
            let _ = playground.apply(Command::Restore { effect, values: live.to_patch() });
        }
    }
}
