//! The window's title: the active effect, or the first error.

use tokio::sync::broadcast::error::RecvError;

use crate::diagnostic::Diagnostic;
use crate::engine::Engine;

const MOST_CHARACTERS: usize = 200;

#[derive(Clone, PartialEq)]
pub struct Title(pub String);

impl Title {
    pub fn of(engine: &Engine) -> Self {
        let status = engine.status();
        let errors = engine.diagnostics().into_iter().filter(Diagnostic::is_error);
        let subject = match errors.min_by_key(|error| error.effect != status.effect) {
            Some(error) => error.to_string(),
            None if status.paused => format!("{} (paused)", status.effect),
            None => status.effect,
        };
        Self(format!("{} - Cutwater", one_line(&subject)))
    }

    /// With a caption before it, if there is one.
    pub fn after(&self, caption: &str) -> String {
        if caption.is_empty() { self.0.clone() } else { format!("{} - {}", one_line(caption), self.0) }
    }
}

/// A message may quote anything, and X11 takes no NUL.
fn one_line(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    line.chars().filter(|character| !character.is_control()).take(MOST_CHARACTERS).collect()
}

/// Gives `show` each new title, from another thread, until it answers `false`.
pub fn follow(engine: Engine, show: impl Fn(Title) -> bool + Send + 'static) {
    let mut events = engine.events();
    std::thread::spawn(move || {
        let mut shown = None;
        while !matches!(events.blocking_recv(), Err(RecvError::Closed)) {
            let title = Title::of(&engine);
            if shown.replace(title.clone()).as_ref() != Some(&title) && !show(title) {
                return;
            }
        }
    });
}
