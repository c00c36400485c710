//! The values at one moment, for any thread to read.

use std::sync::Arc;

use super::update::{Place, not_found};
use super::{Drivers, Error, Formulas, Preset, Schema, Value};

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub schema: Arc<Schema>,
    pub values: Value,
    /// What `values` will be once every transition has ended.
    pub destination: Value,
    /// What a reset gives: the defaults under the config.
    pub base: Value,
    pub base_drivers: Formulas,
    pub in_transition: bool,
    pub drivers: Arc<Drivers>,
    /// Those among them that were set live.
    pub(super) live_drivers: Formulas,
}

impl Snapshot {
    /// What brings it back: transitions have ended there.
    pub fn preset(&self) -> Preset {
        Preset { values: self.destination.clone(), drivers: self.live_drivers.clone() }
    }

    pub fn of_defaults(schema: Schema) -> Self {
        let values = schema.default_value();
        Self {
            schema: schema.into(),
            destination: values.clone(),
            base: values.clone(),
            base_drivers: Arc::default(),
            values,
            in_transition: false,
            drivers: Arc::default(),
            live_drivers: Arc::default(),
        }
    }
}

pub fn no_such_effect(effect: &str) -> Error {
    Error::NotFound(format!("there is no effect `{effect}`"))
}

/// Of every effect that has been declared. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Snapshots(pub(super) imbl::HashMap<Arc<str>, Snapshot>);

impl Snapshots {
    pub fn of(&self, effect: &str) -> Option<&Snapshot> {
        self.0.get(effect)
    }

    /// The schema and the current value at a path, which may end in a vector's component.
    pub fn inspect<T>(
        &self,
        effect: &str,
        path: &str,
        look: impl FnOnce(&Schema, Value) -> T,
    ) -> Result<T, Error> {
        self.inspect_in(|snapshot| &snapshot.values, effect, path, look)
    }

    /// As `inspect`, with the value that will be there once every transition has ended.
    pub fn inspect_destination<T>(
        &self,
        effect: &str,
        path: &str,
        look: impl FnOnce(&Schema, Value) -> T,
    ) -> Result<T, Error> {
        self.inspect_in(|snapshot| &snapshot.destination, effect, path, look)
    }

    fn inspect_in<T>(
        &self,
        tree: fn(&Snapshot) -> &Value,
        effect: &str,
        path: &str,
        look: impl FnOnce(&Schema, Value) -> T,
    ) -> Result<T, Error> {
        let snapshot = self.of(effect).ok_or_else(|| no_such_effect(effect))?;
        let values = tree(snapshot);
        let place = Place::find(&snapshot.schema, values, values, path)
            .map_err(|misfit| not_found(effect, misfit))?;
        Ok(look(&place.schema, place.value))
    }

    /// Whether any effect has a transition under way.
    pub fn in_transition(&self) -> bool {
        self.0.values().any(|snapshot| snapshot.in_transition)
    }

    /// Whether nothing has changed since `other` was cloned from this.
    pub fn same(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}
