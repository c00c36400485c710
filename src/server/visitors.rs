//! What people may change under `--controls-only`: what the owner lists, and no file that the owner has not offered.

use axum::http::StatusCode;
use indexmap::IndexSet;
use serde_json::Value as Json;
use tokio::task::block_in_place;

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
    pub may_change: Option<Vec<String>>,
    /// Files and folders, from the project's root.
    files: Vec<String>,
    /// The camera and effects. These are offered by name alone, never with a folder.
    sources: Vec<Source>,
}

impl Visitors {
    pub fn new(config: &ServerConfig) -> Self {
        let tidy = |path: &String| plain(path.trim_start_matches("/api/"));
        let (mut files, mut sources) = (Vec::new(), Vec::new());
        for offer in &config.visitor_files {
            match Source::parse(offer) {
                source @ (Source::Camera | Source::Effect(_)) => sources.push(source),
                _ => files.extend(files::join("", offer)),
            }
        }
        Self {
            may_change: config.visitors_may.as_ref().map(|paths| paths.iter().map(tidy).collect()),
            files,
            sources,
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

    /// Refuses a value for a path within an effect, if it names something private that the owner has not offered.
    pub fn admit_files(
        &self,
        effect: &str,
        path: &str,
        value: &Json,
        engine: &Engine,
    ) -> Result<(), Refusal> {
        let values = engine.values();
        let schema = values.of(effect).and_then(|snapshot| snapshot.schema.at(segments(path)));
        let mut unknown = schema.map_or(Vec::new(), |schema| private_in(schema, value));
        unknown.retain(|source| !self.offers(source));
        if unknown.is_empty() {
            return Ok(());
        }
        // Updates are admitted on the threads that answer requests, which must not wait for the disk.
        block_in_place(|| {
            let mut offers = offered_by(effect, engine);
            while !unknown.is_empty() {
                let offer = offers.next().ok_or(Refusal::NotOffered)?;
                unknown.retain(|source| *source != offer);
            }
            Ok(())
        })
    }

    /// Drops the values of an effect's file parameter that would be refused.
    pub fn keep_offered(
        &self,
        values: &mut IndexSet<String>,
        schema: &Schema,
        effect: &str,
        engine: &Engine,
    ) {
        let offers: Vec<_> = offered_by(effect, engine).collect();
        let is_offered = |source: &Source| self.offers(source) || offers.contains(source);
        values.retain(|value| private_in(schema, &value.as_str().into()).iter().all(is_offered));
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

    fn offers(&self, source: &Source) -> bool {
        match source {
            Source::Path(file) => self.lists(file),
            // Whoever can switch to an effect can see it anyway.
            Source::Effect(_) if self.admit_path("active").is_ok() => true,
            _ => self.sources.contains(source),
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

/// What an effect's defaults, values and presets name. Presets are on disk, so each is read only once it is reached.
fn offered_by(effect: &str, engine: &Engine) -> impl Iterator<Item = Source> {
    let project = engine.project();
    engine.values().of(effect).cloned().into_iter().flat_map(move |snapshot| {
        let names = std::iter::once_with(move || project.presets(effect)).flatten();
        let presets = names.filter_map(move |name| project.preset(effect, &name).ok());
        let set = [snapshot.base, snapshot.destination].into_iter().map(|values| values.json());
        set.chain(presets).flat_map(move |values| private_in(&snapshot.schema, &values))
    })
}

/// With single slashes. Only within an effect's parameters do dots and brackets part names: a preset may be `v1.2`.
fn plain(path: &str) -> String {
    let mut parts = path.split('/').filter(|part| !part.is_empty());
    let mut plain: Vec<_> = parts.by_ref().take(2).collect();
    if matches!(plain[..], ["params" | "drivers", _]) {
        plain.extend(parts.flat_map(segments));
    } else {
        plain.extend(parts);
    }
    plain.join("/")
}

/// The files, effects and camera in a value for `schema`, or in an item that is to be appended to it.
fn private_in(schema: &Schema, value: &Json) -> Vec<Source> {
    match (&schema.kind, value) {
        (Kind::File { builtin, .. }, Json::String(text)) => {
            // As it will be stored: `effect:/../a.png` is a file.
            let text = files::join("", text).unwrap_or_else(|_| text.clone());
            match Source::parse(&text) {
                Source::Path(path) if builtin.contains(&path) => Vec::new(),
                source @ (Source::Path(_) | Source::Effect(_) | Source::Camera) => vec![source],
                Source::None | Source::Audio(_) | Source::Keyboard | Source::Generated(_) => Vec::new(),
            }
        }
        (Kind::Object(members), Json::Object(values)) => {
            let given = values.iter().filter_map(|(name, value)| Some((members.get(name)?, value)));
            given.flat_map(|(member, value)| private_in(member, value)).collect()
        }
        (Kind::List { item, .. }, Json::Array(items)) => {
            items.iter().flat_map(|value| private_in(item, value)).collect()
        }
        (Kind::List { item, .. }, _) => private_in(item, value),
        _ => Vec::new(),
    }
}
