//! The config's values and the live ones, each a set of overrides by path.
//!
//! A layer keeps what it was given whether or not today's schema has room for it, since a parameter may come back.
//! Lists and vectors are overridden whole.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::conform::Validator;
use super::drivers::{DRIVERS_KEY, Formulas};
use super::{Gate, Misfit, Schema, Value, gate, path};

#[derive(Clone, Debug, PartialEq)]
enum Override {
    Checked(Value),
    Unchecked(Arc<Json>),
}

impl Override {
    fn json(&self) -> Json {
        match self {
            Self::Checked(value) => value.json(),
            Self::Unchecked(json) => Json::clone(json),
        }
    }
}

/// All that an effect is set to.
#[derive(Clone, Debug)]
pub struct Preset {
    pub values: Value,
    /// Only those that were set live.
    pub drivers: Formulas,
}

impl PartialEq for Preset {
    fn eq(&self, other: &Self) -> bool {
        self.values.same(&other.values) && self.drivers == other.drivers
    }
}

impl Preset {
    pub fn json(&self) -> Json {
        with_drivers(self.values.json(), &self.drivers)
    }
}

fn with_drivers(mut values: Json, drivers: &Formulas) -> Json {
    if let Some(members) = values.as_object_mut().filter(|_| !drivers.is_empty()) {
        members.insert(DRIVERS_KEY.to_owned(), Json::Object((**drivers).clone()));
    }
    values
}

#[derive(Clone, Debug, Default)]
pub struct Layer {
    overrides: IndexMap<String, Override>,
    pub drivers: Formulas,
    /// What the last `lay_over` had no room for.
    pub misfits: Vec<Misfit>,
}

impl Layer {
    pub fn from_patch(patch: &Json) -> Self {
        let drivers = patch.get(DRIVERS_KEY).and_then(Json::as_object);
        let leaves = path::leaves("", patch).into_iter();
        let leaves = leaves.filter(|(at, _)| drivers.is_none() || !path::is_within(at, DRIVERS_KEY));
        let overrides =
            leaves.map(|(at, json)| (path::tidy(&at), Override::Unchecked(Arc::new(json.clone()))));
        let overrides = overrides.collect();
        Self { overrides, drivers: Arc::new(drivers.cloned().unwrap_or_default()), misfits: Vec::new() }
    }

    pub fn to_patch(&self) -> Json {
        with_drivers(
            path::nest(self.overrides.iter().map(|(at, value)| (at.clone(), value.json()))),
            &self.drivers,
        )
    }

    pub fn is_empty(&self) -> bool {
        self.overrides.is_empty() && self.drivers.is_empty()
    }

    /// The values and drivers that it has and `other` has not.
    pub fn lacking_in(&self, other: &Self) -> Self {
        let mut lacking = Self { misfits: Vec::new(), ..self.clone() };
        lacking.overrides.retain(|at, _| !other.overrides.contains_key(at));
        Arc::make_mut(&mut lacking.drivers).retain(|at, _| !other.drivers.contains_key(at));
        lacking
    }

    /// Takes those of `other`'s values and drivers that it has none of its own for.
    pub fn fill_from(&mut self, other: &Self) {
        let Self { overrides, drivers, .. } = other.lacking_in(self);
        self.overrides.extend(overrides);
        Arc::make_mut(&mut self.drivers).extend(Arc::unwrap_or_clone(drivers));
    }

    pub fn set(&mut self, at: &str, value: Value) {
        let overlaps = |other: &str| path::is_within(other, at) || path::is_within(at, other);
        self.misfits.retain(|misfit| !overlaps(&misfit.path));
        if let Some(slot) = self.overrides.get_mut(at) {
            *slot = Override::Checked(value);
        } else {
            self.overrides.retain(|other, _| !overlaps(other));
            self.overrides.insert(at.to_owned(), Override::Checked(value));
        }
    }

    /// Drops all at and under a path, and says whether there was any.
    pub fn clear(&mut self, at: &str) -> bool {
        let before = self.overrides.len();
        self.misfits.retain(|misfit| !path::is_within(&misfit.path, at));
        self.overrides.retain(|other, _| !path::is_within(other, at));
        self.overrides.len() < before
    }

    /// The paths that `older` lacks or holds something else at, less those that do not fit.
    pub fn changed_since(&self, older: &Layer) -> Vec<String> {
        let changed = self.overrides.iter().filter(|(at, value)| older.overrides.get(*at) != Some(value));
        changed.map(|(at, _)| at.clone()).filter(|at| self.takes_effect(at)).collect()
    }

    fn takes_effect(&self, at: &str) -> bool {
        !self.misfits.iter().any(|misfit| path::is_within(at, &misfit.path))
    }

    /// Only what found room in `values`, which `lay_over` gave, and in the form that it has there.
    pub fn fitted(&self, values: &Value) -> Self {
        let fitting = self.overrides.keys().filter(|at| self.takes_effect(at));
        let overrides =
            fitting.filter_map(|at| Some((at.clone(), Override::Checked(values.get(at)?)))).collect();
        Self { overrides, drivers: self.drivers.clone(), misfits: Vec::new() }
    }

    /// `below` with every override that the schema and the gate allow.
    pub fn lay_over(&mut self, below: &Value, schema: &Schema, gate: &Gate) -> Value {
        let values = self.lay_each(below, schema, |_, _| Ok(()));
        if gate(&values).is_ok() {
            return values;
        }
        self.lay_each(below, schema, |before, after| gate::admit(gate, schema, before, after))
    }

    fn lay_each(
        &mut self,
        below: &Value,
        schema: &Schema,
        admit: impl Fn(&Value, &Value) -> Result<(), Misfit>,
    ) -> Value {
        let mut values = below.clone();
        self.misfits.clear();
        for (at, value) in &self.overrides {
            let (mut next, mut validator) = (values.clone(), Validator::lenient());
            let merged = validator.merge(schema, &mut next, below, &path::nest([(at.clone(), value.json())]));
            match merged.and_then(|()| admit(&values, &next)) {
                Ok(()) => values = next,
                Err(misfit) => self.misfits.push(Misfit::new(at, misfit.reason)),
            }
            self.misfits.extend(validator.skipped());
        }
        // The members of a group that is gone all give the same misfit.
        self.misfits.dedup();
        values
    }
}
