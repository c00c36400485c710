//! The window's title: the active effect, or the first error.

use crate::diagnostic::Diagnostic;
use crate::engine::Engine;

const MOST_CHARACTERS: usize = 200;

/// With the watches' caption before it, if there is one.
pub fn of(engine: &Engine, caption: &str) -> String {
    let status = engine.status();
    let errors = engine.diagnostics().into_iter().filter(Diagnostic::is_error);
    let subject = match errors.min_by_key(|error| error.effect != status.effect) {
        Some(error) => error.to_string(),
        None if status.paused => format!("{} (paused)", status.effect),
        None => status.effect,
    };
    let caption = if caption.is_empty() { String::new() } else { format!("{} - ", one_line(caption)) };
    format!("{caption}{} - Cutwater", one_line(&subject))
}

/// A message may quote anything, and X11 takes no NUL.
fn one_line(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    line.chars().filter(|character| !character.is_control()).take(MOST_CHARACTERS).collect()
}
