//! A built-in file has no mistakes of its own, so one that shows there is told at the user's line that led to it.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Files;

/// A line that brings files into an effect.
#[derive(Clone)]
pub struct Culprit {
    pub at: Location,
    /// Goes before the mistake's own message.
    pub lead: String,
    pub note: Option<&'static str>,
}

/// By the path of each file that they bring in.
#[derive(Clone, Default)]
pub struct Culprits(HashMap<String, Culprit>);

impl Culprits {
    pub fn add(&mut self, path: &str, culprit: &Culprit) {
        self.0.insert(path.to_owned(), culprit.clone());
    }

    pub fn blame(&self, mistakes: Diagnostics, files: &dyn Files) -> Diagnostics {
        let is_pristine = |path: &str| files.text(path).is_ok_and(|text| files.is_pristine(path, &text));
        let blame = |mut mistake: Diagnostic| {
            let path = &mistake.location.file;
            if let Some(Culprit { at, lead, note }) = self.0.get(path).filter(|_| is_pristine(path)) {
                mistake.message = format!("{lead}: {}", mistake.message);
                mistake.notes.push(format!("that is at {}", mistake.location));
                mistake.notes.extend(note.map(str::to_owned));
                mistake.location = at.clone();
            }
            mistake
        };
        mistakes.into_iter().map(blame).collect()
    }
}
