//! A timeline: updates, in the API's own JSON, at moments of the clock.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::params::{Ease, Method, Misfit, Store, Transition, Update, segments};
use crate::project::{Config, Project};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an update such as {\"at\": 1, \"path\": \"radius\", \"value\": 2}")]
pub struct Entry {
    #[serde(alias = "time")]
    at: f64,
    method: Option<Method>,
    #[serde(default)]
    path: String,
    #[serde(default, deserialize_with = "present")]
    value: Option<Json>,
    preset: Option<String>,
    over: Option<f64>,
    ease: Option<Ease>,
}

/// Tells a `null`, which resets, from a value that was left out.
fn present<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(json).map(Some)
}

struct Cue {
    at: f64,
    /// For messages: the file and the entry.
    origin: String,
    action: Action,
}

enum Action {
    Update(Update),
    Preset(Json, Option<Transition>),
}

/// What is still to happen to one effect's values, in order.
pub struct Script {
    store: Arc<Store>,
    effect: String,
    cues: VecDeque<Cue>,
}

/// `path` from the effect's own root. It may start with the effect's name, as it does in the API.
pub fn path_within(store: &Store, effect: &str, path: &str) -> String {
    let parts: Vec<_> = segments(path).collect();
    let names_a_parameter = store.snapshot(effect).is_some_and(|now| now.schema.at(&parts).is_some());
    parts.strip_prefix(&[effect]).filter(|_| !names_a_parameter).unwrap_or(&parts).join("/")
}

impl Script {
    pub fn new(store: &Arc<Store>, effect: &str) -> Self {
        Self { store: store.clone(), effect: effect.to_owned(), cues: VecDeque::new() }
    }

    /// Takes in a timeline. Entries at one moment keep their order.
    pub fn load(&mut self, project: &Project, file: &str, entries: Vec<Entry>) -> Result<()> {
        for (index, entry) in entries.into_iter().enumerate() {
            let (at, origin) = (entry.at, format!("{file}, entry {} (at {} s)", index + 1, entry.at));
            let action = self.action(project, entry).with_context(|| origin.clone())?;
            self.cues.push_back(Cue { at, origin, action });
        }
        self.cues.make_contiguous().sort_by(|a, b| a.at.total_cmp(&b.at));
        Ok(())
    }

    fn action(&self, project: &Project, entry: Entry) -> Result<Action> {
        let transition = Transition::requested(entry.over, entry.ease)?;
        let path = path_within(&self.store, &self.effect, &entry.path);
        let update = |method, value| Action::Update(Update { method, path: path.clone(), value, transition });
        Ok(match (entry.preset, entry.method, entry.value) {
            _ if entry.at < 0.0 => bail!("`at` cannot be before 0"),
            (Some(name), None, None) if path.is_empty() => {
                Action::Preset(project.preset(&self.effect, &name)?, transition)
            }
            (Some(_), ..) => bail!("an entry with a `preset` takes no `method`, `path` or `value`"),
            (None, Some(Method::Delete), _) => update(Method::Delete, Json::Null),
            (None, method, Some(value)) => update(method.unwrap_or(Method::Patch), value),
            (None, _, None) => bail!("expected a `value` or a `preset`"),
        })
    }

    /// When the last transition ends, if there is a timeline.
    pub fn end(&self) -> Option<f64> {
        let ends = self.cues.iter().map(|cue| {
            let (Action::Update(Update { transition, .. }) | Action::Preset(_, transition)) = &cue.action;
            cue.at + transition.map_or(0.0, |over| over.seconds)
        });
        ends.max_by(f64::total_cmp)
    }

    /// The moment of the next update, if that is no later than `time`.
    pub fn next_by(&self, time: f64) -> Option<f64> {
        /// Lets an entry written as 0.016667 mean the frame at 1/60 s.
        const ROUNDING: f64 = 1e-6;
        self.cues.front().filter(|cue| cue.at <= time + ROUNDING).map(|cue| cue.at.min(time))
    }

    pub fn play_next(&mut self) -> Result<()> {
        self.cues.pop_front().map_or(Ok(()), |cue| self.perform(&cue))
    }

    /// Puts stored values in place of all that was set.
    pub fn replace(&self, origin: &str, values: Json) -> Result<()> {
        self.perform(&Cue { at: 0.0, origin: origin.to_owned(), action: Action::Preset(values, None) })
    }

    fn perform(&self, cue: &Cue) -> Result<()> {
        for Misfit { path, reason } in cue.play(&self.store, &self.effect)? {
            tracing::warn!("{}: skipped `{path}`: {reason}", cue.origin);
        }
        Ok(())
    }

    /// Plays the whole timeline on a copy of the values, so that a mistake does not end an hour's render.
    pub fn rehearse(&self, config: &Config) -> Result<()> {
        let copy = Store::default();
        copy.configure(&config.params);
        copy.restore(self.store.live());
        if let Some(now) = self.store.snapshot(&self.effect) {
            copy.declare(&self.effect, now.schema, Arc::new(|_| Ok(())));
        }
        self.cues.iter().try_for_each(|cue| cue.play(&copy, &self.effect).map(drop))
    }
}

impl Cue {
    /// Gives what a preset had to skip.
    fn play(&self, store: &Store, effect: &str) -> Result<Vec<Misfit>> {
        let played = match &self.action {
            Action::Update(update) => store.apply(effect, update).map(|_| Vec::new()),
            Action::Preset(values, over) => store.replace(effect, values, *over),
        };
        played.with_context(|| self.origin.clone())
    }
}
