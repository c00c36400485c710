//! What people may change under `--controls-only`: what the owner lists, and no file that the owner has not offered.

use axum::http::StatusCode;
use serde_json::Value as Json;

use super::problem::Problem;
use crate::engine::Engine;
use crate::files;
use crate::params::{Kind, Method, Schema, is_within, segments};
use crate::playground::Command;
use crate::project::ServerConfig;
use crate::texture::Source;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("visitors may not change `{0}`; `visitors_may` in config.toml lists what they may")]
    Unlisted(String),
    /// The same whether or not there is such a file.
    #[error("visitors can choose only the files that the owner offers, in the config or in a preset")]
    NotOffered,
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::new(StatusCode::FORBIDDEN, refusal)
    }
}

pub struct Visitors {
    /// API paths, less their `/api/`. `None` allows all.
    may_change: Option<Vec<String>>,
    /// Files and folders, from the project's root.
    files: Vec<String>,
}

impl Visitors {
    pub fn new(config: &ServerConfig) -> Self {
        let tidy = |path: &String| plain(path.trim_start_matches("/api/"));
        Self {
            may_change: config.visitors_may.as_ref().map(|paths| paths.iter().map(tidy).collect()),
            files: config.visitor_files.iter().filter_map(|path| files::join("", path).ok()).collect(),
        }
    }

    /// Refuses a change at an API path, such as `active` or `params/cut/gloss`, that is not on the owner's list.
    pub fn admit_path(&self, path: &str) -> Result<(), Refusal> {
        let path = plain(path);
        if self
            .may_change
            .as_ref()
            .is_none_or(|allowed| allowed.iter().any(|allowed| is_within(&path, allowed)))
        {
            return Ok(());
        }
        Err(Refusal::Unlisted(path))
    }

    /// Of commands other than updates, a client can send only those of its pointer and keys.
    pub fn admit(&self, command: &Command, engine: &Engine) -> Result<(), Refusal> {
        let Command::Update { effect, method, path, value, .. } = command else {
            return self.admit_path("pointer");
        };
        self.admit_patch(
            &format!("params/{effect}/{path}"),
            if *method == Method::Patch { value } else { &Json::Null },
        )?;
        self.admit_files(effect, path, value, engine)
    }

    /// Refuses a value for a path within an effect, if it names a file that the owner has not offered.
    pub fn admit_files(
        &self,
        effect: &str,
        path: &str,
        value: &Json,
        engine: &Engine,
    ) -> Result<(), Refusal> {
        let values = engine.values();
        let Some(snapshot) = values.of(effect) else { return Ok(()) };
        let named = snapshot.schema.at(segments(path)).map_or(Vec::new(), |schema| files_in(schema, value));
        let mut unknown: Vec<String> = named.into_iter().filter(|file| !self.lists(file)).collect();
        // Presets are on disk, so they are read only for a file that is offered in no other way.
        let presets = std::iter::once(()).flat_map(|()| engine.project().presets(effect));
        let presets = presets.filter_map(|name| engine.project().preset(effect, &name).ok());
        let mut offers =
            [&snapshot.base, &snapshot.destination].into_iter().map(|values| values.json()).chain(presets);
        while !unknown.is_empty() {
            let offer = offers.next().ok_or(Refusal::NotOffered)?;
            let offered = files_in(&snapshot.schema, &offer);
            unknown.retain(|file| !offered.contains(file));
        }
        Ok(())
    }

    /// A merge patch changes only its leaves.
    fn admit_patch(&self, path: &str, patch: &Json) -> Result<(), Refusal> {
        match (self.admit_path(path), patch) {
            (Err(_), Json::Object(members)) => members
                .iter()
                .try_for_each(|(name, patch)| self.admit_patch(&format!("{path}/{name}"), patch)),
            (verdict, _) => verdict,
        }
    }

    /// What is hidden inside a listed folder is not offered with it.
    fn lists(&self, file: &str) -> bool {
        let holders = self.files.iter().filter(|offered| is_within(file, offered));
        holders
            .map(|offered| &file[offered.len()..])
            .any(|rest| !rest.split('/').any(|part| part.starts_with('.')))
    }
}

fn plain(path: &str) -> String {
    segments(path).collect::<Vec<_>>().join("/")
}

/// The paths in a value for `schema`, or in an item that is to be appended to it.
fn files_in(schema: &Schema, value: &Json) -> Vec<String> {
    match (&schema.kind, value) {
        (Kind::File { builtin, .. }, Json::String(text)) => {
            // As it will be stored: `effect:/../a.png` is a file.
            let text = files::join("", text).unwrap_or_else(|_| text.clone());
            let is_path = !builtin.contains(&text) && matches!(Source::parse(&text), Source::Path(_));
            is_path.then_some(text).into_iter().collect()
        }
        (Kind::Object(members), Json::Object(values)) => {
            let given = values.iter().filter_map(|(name, value)| Some((members.get(name)?, value)));
            given.flat_map(|(member, value)| files_in(member, value)).collect()
        }
        (Kind::List { item, .. }, Json::Array(items)) => {
            items.iter().flat_map(|value| files_in(item, value)).collect()
        }
        (Kind::List { item, .. }, _) => files_in(item, value),
        _ => Vec::new(),
    }
}
