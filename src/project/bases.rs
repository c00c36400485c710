//! The defaults and the config as they were when live values were saved. One that is edited between two runs then
//! replaces its live value, as it does during a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::params::{Formulas, Layer, Snapshot, agree, edited_drivers};

/// By effect.
pub(super) type Bases = BTreeMap<String, Base>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Base {
    version: String,
    defaults: Json,
    /// The defaults, with the config's values in their place.
    values: Json,
    drivers: Formulas,
}

/// The live values and drivers whose default or config has been edited.
pub struct Edits {
    /// A merge patch that resets them.
    pub values: Option<Json>,
    /// The edited formulas, by path.
    pub drivers: Map<String, Json>,
}

impl Base {
    pub fn of(snapshot: &Snapshot) -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Self {
            version,
            defaults: snapshot.schema.default_value().json(),
            values: snapshot.base.json(),
            drivers: snapshot.base_drivers.clone(),
        }
    }

    pub fn edits_since(&self, earlier: &Self, live: &Layer) -> Edits {
        let mut drivers = edited_drivers(&earlier.drivers, &self.drivers);
        drivers.retain(|at, _| live.drivers.contains_key(at) && self.version == earlier.version);
        Edits { values: self.edits_at("", earlier, &live.to_patch()), drivers }
    }

    fn edits_at(&self, at: &str, earlier: &Self, live: &Json) -> Option<Json> {
        if let Json::Object(members) = live {
            let edits = members.iter().filter_map(|(name, member)| {
                Some((name.clone(), self.edits_at(&format!("{at}/{name}"), earlier, member)?))
            });
            return Some(edits.collect::<Map<_, _>>()).filter(|edits| !edits.is_empty()).map(Json::Object);
        }
        let differ = |a: &Json, b: &Json| a.pointer(at).zip(b.pointer(at)).is_some_and(|(a, b)| !agree(a, b));
        // A default that changed with an upgrade is not the user's edit.
        let is_upgrade = self.version != earlier.version && differ(&self.defaults, &earlier.defaults);
        (differ(&self.values, &earlier.values) && !is_upgrade).then_some(Json::Null)
    }
}
