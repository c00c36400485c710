//! Checks JSON against a schema, and says what is allowed when it does not fit.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::{Error, Kind, Misfit, Number, Schema, Value, path};
use crate::diagnostic::suggestion;
use crate::files;

const MAX_PATH_BYTES: usize = 4096;

/// A member that thousands of list items share is reported only this often.
const MAX_SKIPPED: usize = 16;

/// How much of a refused value a message quotes, in characters.
const QUOTED: usize = 60;

pub struct Validator {
    /// Members and items that were passed over. `None` if the first misfit ends the check.
    skipped: Option<Vec<Misfit>>,
}

impl Validator {
    pub fn strict() -> Self {
        Self { skipped: None }
    }

    /// Leaves a member or item that does not fit as it was, and goes on.
    pub fn lenient() -> Self {
        Self { skipped: Some(Vec::new()) }
    }

    pub fn skipped(self) -> Vec<Misfit> {
        self.skipped.unwrap_or_default()
    }

    /// Applies `json` to `value` as a merge patch in which `null` means `default`.
    pub fn merge(
        &mut self,
        schema: &Schema,
        value: &mut Value,
        default: &Value,
        json: &Json,
    ) -> Result<(), Misfit> {
        let unexpected =
            || Misfit::new("", format!("expected {}, got {}", expected(&schema.kind), quote(json)));
        *value = match (&schema.kind, json) {
            (_, Json::Null) => default.clone(),
            (Kind::Object(members), Json::Object(patch)) => {
                return patch.iter().try_for_each(|(name, json)| {
                    self.within(name, |validator| {
                        match (members.get(name), value.part_mut(name), default.part(name)) {
                            (Some(member), Some(value), Some(default)) => {
                                validator.merge(member, value, default, json)
                            }
                            _ => Err(Misfit::new("", unknown_member(name, members))),
                        }
                    })
                });
            }
            (Kind::List { item, min, max }, Json::Array(items)) if (*min..=*max).contains(&items.len()) => {
                let (default, none) = (item.default_value(), imbl::Vector::new());
                let mut held = if let Value::List(held) = value { &*held } else { &none }.iter();
                let items = items.iter().enumerate().map(|(index, json)| {
                    let mut value = default.clone();
                    self.within(index, |validator| validator.merge(item, &mut value, &default, json))?;
                    // An item that is sent again unchanged stays shared, so that later comparisons skip it.
                    Ok(held.next().filter(|held| held.same(&value)).cloned().unwrap_or(value))
                });
                Value::List(items.collect::<Result<_, Misfit>>()?)
            }
            (Kind::Number(number), _) => Value::Number(allowed(number, json).ok_or_else(unexpected)?),
            (Kind::Vector { len, .. }, Json::Array(components)) if components.len() == *len => {
                let number = schema.kind.number().unwrap_or_default();
                // Collected without a `Result` around it, which would cost a second allocation.
                let numbers: Arc<[f64]> =
                    components.iter().map(|json| allowed(&number, json).unwrap_or(f64::NAN)).collect();
                if numbers.iter().any(|number| number.is_nan()) {
                    return Err(unexpected());
                }
                Value::Vector(numbers)
            }
            (Kind::Toggle, Json::Bool(on)) => Value::Toggle(*on),
            (Kind::Choice(names), Json::String(name)) => match names.iter().position(|known| known == name) {
                Some(index) => Value::Choice { index: index as u32, name: name.as_str().into() },
                None => return Err(Misfit::new("", unexpected().reason + &nearest(name, names))),
            },
            (Kind::File { .. }, Json::String(path))
                if path.len() <= MAX_PATH_BYTES && !path.contains(char::is_control) =>
            {
                Value::Text(files::join("", path).map_err(|error| Misfit::new("", error.to_string()))?.into())
            }
            _ => return Err(unexpected()),
        };
        Ok(())
    }

    /// Runs the check of a member or item, and puts its name in front of what that finds.
    fn within(
        &mut self,
        name: impl ToString,
        check: impl FnOnce(&mut Self) -> Result<(), Misfit>,
    ) -> Result<(), Misfit> {
        let known = self.skipped.as_ref().map_or(0, Vec::len);
        let outcome = check(self);
        let Some(skipped) = &mut self.skipped else {
            return outcome.map_err(|misfit| misfit.under(&name.to_string()));
        };
        skipped.extend(outcome.err());
        skipped.truncate(MAX_SKIPPED);
        for misfit in &mut skipped[known..] {
            *misfit = misfit.clone().under(&name.to_string());
        }
        Ok(())
    }
}

impl Schema {
    /// Checks `json` and makes it the default; an object's members that it leaves out keep theirs.
    pub fn set_default(&mut self, json: &serde_json::Value) -> Result<(), Error> {
        let before = self.default_value();
        let mut value = before.clone();
        Validator::strict().merge(self, &mut value, &before, json)?;
        for (leaf, _) in path::leaves("", json) {
            if let Some(member) = self.at_mut(path::segments(&leaf)) {
                member.default = value.get(&leaf);
            }
        }
        Ok(())
    }
}

fn allowed(number: &Number, json: &Json) -> Option<f64> {
    json.as_f64().filter(|&given| number.clamp(given) == given)
}

fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a String>) -> String {
    suggestion(&shorten(name), known.into_iter().map(String::as_str))
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

pub fn unknown_member(name: &str, members: &IndexMap<String, Schema>) -> String {
    let hint = match nearest(name, members.keys()) {
        _ if members.is_empty() => "; there are none here".to_owned(),
        hint if hint.is_empty() => format!("; there are {}", listed(members.keys())),
        hint => hint,
    };
    format!("no parameter is called `{}`{hint}", shorten(name))
}

/// What a kind allows, in words.
pub fn expected(kind: &Kind) -> String {
    let number = kind.number().unwrap_or_default();
    let noun = if number.integer { "whole number" } else { "number" };
    let range = || match number.bounds() {
        [low, high] if number.range.is_some() || number.integer => format!("from {low} to {high}"),
        _ => "within ±3.4e38".to_owned(),
    };
    match kind {
        Kind::Number(_) => format!("a {noun} {}", range()),
        Kind::Vector { len, color: true, .. } => format!("a colour of {len} numbers {}", range()),
        Kind::Vector { len, .. } => format!("an array of {len} {noun}s {}", range()),
        Kind::Toggle => "true or false".to_owned(),
        Kind::Choice(names) => format!("one of {}", listed(names)),
        Kind::File { builtin } if builtin.is_empty() => "a file's path".to_owned(),
        Kind::File { builtin } => format!("a file's path or one of {}", listed(builtin)),
        Kind::Object(members) if members.is_empty() => "an empty object".to_owned(),
        Kind::Object(members) => format!("an object with any of {}", listed(members.keys())),
        Kind::List { min, max, .. } if min == max => format!("a list of {max} items"),
        Kind::List { min, max, .. } => format!("a list of {min} to {max} items"),
    }
}

fn quote(json: &Json) -> String {
    match json {
        Json::Array(items) if items.len() > 4 => format!("{} items", items.len()),
        _ => shorten(&json.to_string()),
    }
}

fn shorten(text: &str) -> String {
    text.char_indices().nth(QUOTED).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
