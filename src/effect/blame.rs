//! A built-in file has no mistakes of its own, so one that shows there is told at the user's line that led to it.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Files;

/// The user's line that brings built-in files into an effect.
#[derive(Clone)]
pub struct Blame {
    pub at: Location,
    /// Goes before the mistake's own message.
    pub lead: String,
    pub note: Option<&'static str>,
}

/// By the path of the built-in file.
#[derive(Clone, Default)]
pub struct Blames(HashMap<String, Blame>);

impl Blames {
    pub fn add(&mut self, path: &str, blame: &Blame) {
        self.0.insert(path.to_owned(), blame.clone());
    }

    pub fn redirect(&self, mistakes: Diagnostics, files: &dyn Files) -> Diagnostics {
        let is_pristine = |path: &str| files.text(path).is_ok_and(|text| files.is_pristine(path, &text));
        let redirect = |mut mistake: Diagnostic| {
            let path = &mistake.location.file;
            if let Some(Blame { at, lead, note }) = self.0.get(path).filter(|_| is_pristine(path)) {
                mistake.message = format!("{lead}: {}", mistake.message);
                let place = std::mem::replace(&mut mistake.location, at.clone());
                return mistake.note(format!("that is at {place}")).notes(note);
            }
            mistake
        };
        mistakes.into_iter().map(redirect).collect()
    }
}
