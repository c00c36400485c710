//! Unites what several shaders, manifests and scenes say about the same parameters.

use indexmap::map::Entry;

use super::conform::{Validator, expected};
use super::{Kind, Schema, path};
use crate::diagnostic::Diagnostic;

impl Schema {
    /// Takes in another declaration. Objects and list items unite member by member; an owner wins over a bare
    /// reader of a fitting type; two owners that disagree are an error that names both places.
    pub fn merge(&mut self, other: Schema) -> Result<(), Diagnostic> {
        self.merge_at(other, "")
    }

    fn merge_at(&mut self, mut other: Schema, at: &str) -> Result<(), Diagnostic> {
        let is_leaf = !matches!(self.kind, Kind::Object(_));
        if is_leaf && other.outranks(self) {
            std::mem::swap(self, &mut other);
        }
        if let Some([here, there]) = self.disagreement(&other) {
            let message = format!("`{at}` is declared twice, and the two do not agree: here it is {here}");
            return Err(other.location.error(message).note(format!("at {} it is {there}", self.location)));
        }
        self.owned |= other.owned;
        self.button |= other.button;
        self.default = self.default.take().or(other.default);
        self.handle = self.handle.take().or(other.handle);
        self.driver = self.driver.take().or(other.driver);
        if self.description.is_empty() {
            self.description = other.description;
        }
        self.when.extend(other.when);
        match (&mut self.kind, other.kind) {
            (Kind::Object(members), Kind::Object(others)) => {
                for (name, other) in others {
                    let at = path::join(at, &name);
                    match members.entry(name) {
                        Entry::Occupied(member) => member.into_mut().merge_at(other, &at)?,
                        Entry::Vacant(slot) => drop(slot.insert(other)),
                    }
                }
            }
            (Kind::List { item, .. }, Kind::List { item: other, .. }) => {
                item.merge_at(*other, at)?;
                self.complete_default_items();
            }
            _ => {}
        }
        Ok(())
    }

    /// Among bare readers the one with whole numbers decides, since its values suit them all.
    fn outranks(&self, other: &Schema) -> bool {
        let rank = |schema: &Schema| {
            (schema.owned, !schema.owned && schema.kind.number().is_some_and(|n| n.integer))
        };
        rank(self) > rank(other)
    }

    /// What `other` says and what this says, if they conflict. `other` must not outrank this.
    fn disagreement(&self, other: &Schema) -> Option<[String; 2]> {
        let is_reader = !other.owned;
        let kinds_fit = match (&self.kind, &other.kind) {
            (Kind::Object(_), Kind::Object(_)) => true,
            (Kind::List { min, max, .. }, Kind::List { min: least, max: most, .. }) => {
                is_reader || (min, max) == (least, most)
            }
            (Kind::Number(_) | Kind::Toggle | Kind::Choice(_), Kind::Number(_)) if is_reader => true,
            (Kind::Vector { len, .. }, Kind::Vector { len: read, .. }) if is_reader => {
                len == read || (self.owned && read < len)
            }
            (kind, other) => kind == other,
        };
        if !kinds_fit {
            return Some([other, self].map(
                |schema| match schema.kind.number().and_then(|number| number.step) {
                    Some(step) => format!("{} in steps of {step}", expected(&schema.kind)),
                    None => expected(&schema.kind),
                },
            ));
        }
        match ((&other.default, &self.default), (&other.handle, &self.handle)) {
            ((Some(here), Some(there)), _) if other.owned && here != there => {
                Some([here, there].map(|default| format!("{} by default", default.json())))
            }
            (_, (Some(here), Some(there))) if here != there => {
                Some([here, there].map(|handle| format!("handled as {}", handle.name())))
            }
            _ => {
                let drivers =
                    other.driver.as_ref().zip(self.driver.as_ref()).filter(|(here, there)| here != there);
                drivers.map(|(here, there)| [here, there].map(|formula| format!("driven by {formula}")))
            }
        }
    }

    /// Gives a list's default items the members that its item has gained.
    fn complete_default_items(&mut self) {
        if let Some(before) = self.default.take() {
            let mut items = before.clone();
            let completed = Validator::lenient().merge(self, &mut items, &before, &before.json());
            self.default = completed.ok().map(|()| items);
        }
    }
}
