//! What lay beneath the live values when they were saved, so that an edit made between two runs shows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::params::Snapshot;

/// By effect.
pub(super) type Bases = BTreeMap<String, Base>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Base {
    version: String,
    defaults: Json,
    /// The defaults under the config.
    values: Json,
}

impl Base {
    pub fn of(snapshot: &Snapshot) -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Self { version, defaults: snapshot.schema.default_value().json(), values: snapshot.base.json() }
    }

    /// A merge patch that resets each of the `live` values beneath which something was edited since `earlier`.
    pub fn edits_since(&self, earlier: &Self, live: &Json) -> Option<Json> {
        self.edits_at("", earlier, live)
    }

    fn edits_at(&self, at: &str, earlier: &Self, live: &Json) -> Option<Json> {
        if let Json::Object(members) = live {
            let edits = members.iter().filter_map(|(name, member)| {
                Some((name.clone(), self.edits_at(&format!("{at}/{name}"), earlier, member)?))
            });
            return Some(edits.collect::<Map<_, _>>()).filter(|edits| !edits.is_empty()).map(Json::Object);
        }
        let differ = |a: &Json, b: &Json| a.pointer(at).zip(b.pointer(at)).is_some_and(|(a, b)| !agree(a, b));
        // A default that another release has brought is nobody's edit.
        let is_upgrade = self.version != earlier.version && differ(&self.defaults, &earlier.defaults);
        (differ(&self.values, &earlier.values) && !is_upgrade).then_some(Json::Null)
    }
}

/// Whether two are the same in all that both have, so that a list item's new member is not an edit.
fn agree(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Object(a), Json::Object(b)) => {
            a.iter().all(|(name, a)| b.get(name).is_none_or(|b| agree(a, b)))
        }
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b)),
        _ => a == b,
    }
}
