//! Parameters declared in TOML, by a manifest or a scene.

use std::ops::Range;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{DEFAULT_MAX_ITEMS, Handle, Kind, Number, Schema};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, suggestion};

/// The most that a list's `max` may be.
const LONGEST_LIST: usize = 1 << 20;

const COMMON_KEYS: &[&str] = &["type", "description", "default", "handle", "when"];

/// Each type, with the keys that it takes besides the common ones.
const TYPES: &[(&str, &[&str])] = &[
    ("number", &["range", "step"]),
    ("integer", &["range", "step"]),
    ("vec2", &["range", "step"]),
    ("vec3", &["range", "step"]),
    ("vec4", &["range", "step"]),
    ("color", &[]),
    ("toggle", &[]),
    ("choice", &["choices"]),
    ("file", &["builtin", "accepts"]),
    ("list", &["item", "max", "place"]),
];

type Toml<'a> = Spanned<DeValue<'a>>;

/// The object that the `[params]` table of a TOML file declares; empty if it has none. Other tables are ignored.
pub fn declared_in(file: &str, text: &str) -> Result<Schema, Diagnostics> {
    let file = TomlFile { file, text };
    let document = DeTable::parse(text).map_err(|error| file.toml_error(&error, 0..0))?;
    let document = DeValue::Table(document.into_inner());
    if let Some(span) = not_finite(&document) {
        return Err(file.at(span).error("expected a finite number").into());
    }
    document.get("params").map_or_else(|| Ok(Schema::empty()), |params| file.group(params))
}

/// Where a document has a `nan` or an `inf`. As JSON that would be `null`, and quietly mean the default.
pub fn not_finite(value: &DeValue) -> Option<Range<usize>> {
    let items = value.as_array().into_iter().flat_map(|items| items.iter());
    items.chain(value.as_table().into_iter().flat_map(DeTable::values)).find_map(|inner| {
        let number = inner.get_ref().as_float().and_then(|number| number.as_str().parse::<f64>().ok());
        number
            .filter(|number| !number.is_finite())
            .map(|_| inner.span())
            .or_else(|| not_finite(inner.get_ref()))
    })
}

struct TomlFile<'a> {
    file: &'a str,
    text: &'a str,
}

impl TomlFile<'_> {
    fn at(&self, span: Range<usize>) -> Location {
        Location::of_span(self.file, self.text, span)
    }

    fn toml_error(&self, error: &toml::de::Error, otherwise: Range<usize>) -> Diagnostic {
        self.at(error.span().unwrap_or(otherwise)).error(error.message())
    }

    /// Points at a key's value, or at the table if it lacks the key.
    fn error(&self, table: &Toml, key: &str, message: impl std::fmt::Display) -> Diagnostics {
        self.at(table.get_ref().get(key).unwrap_or(table).span()).error(message).into()
    }

    fn key<'a, T: Deserialize<'a>>(&self, table: &Toml<'a>, key: &str) -> Result<Option<T>, Diagnostics> {
        let Some(node) = table.get_ref().get(key) else { return Ok(None) };
        let parsed = T::deserialize(node.clone().into_deserializer());
        parsed.map(Some).map_err(|error| self.toml_error(&error, node.span()).into())
    }

    fn table<'a>(&self, node: &'a Toml<'a>) -> Result<&'a DeTable<'a>, Diagnostics> {
        let message = "expected a table: a parameter with a `type`, or a group of parameters";
        node.get_ref().as_table().ok_or_else(|| self.at(node.span()).error(message).into())
    }

    fn declaration(&self, node: &Toml) -> Result<Schema, Diagnostics> {
        match node.get_ref().get("type").and_then(|name| name.get_ref().as_str()) {
            Some(type_name) => self.parameter(node, type_name),
            None => self.group(node),
        }
    }

    fn group(&self, node: &Toml) -> Result<Schema, Diagnostics> {
        let (mut members, mut description, mut errors) = (indexmap::IndexMap::new(), "", Vec::new());
        for (key, member) in self.table(node)? {
            let name: &str = key.get_ref();
            if let ("description", Some(text)) = (name, member.get_ref().as_str()) {
                description = text;
            } else if !is_name(name) {
                let message =
                    format!("`{name}` cannot name a parameter: use letters, digits and `_`, a letter first");
                errors.push(self.at(key.span()).error(message));
            } else {
                match self.declaration(member) {
                    Ok(schema) => drop(members.insert(name.to_owned(), schema)),
                    Err(more) => errors.extend(more),
                }
            }
        }
        let group = Schema::new(Kind::Object(members), self.at(node.span()));
        if errors.is_empty() {
            Ok(Schema { description: description.to_owned(), owned: true, ..group })
        } else {
            Err(errors)
        }
    }

    fn parameter(&self, node: &Toml, type_name: &str) -> Result<Schema, Diagnostics> {
        self.check_keys(node, type_name)?;
        let default: Option<serde_json::Value> = self.key(node, "default")?;
        let mut schema = Schema {
            description: self.key(node, "description")?.unwrap_or_default(),
            handle: self.handle(node)?,
            when: self.key(node, "when")?.unwrap_or_default(),
            accepts: self.key(node, "accepts")?,
            owned: true,
            ..Schema::new(self.kind(node, type_name)?, self.at(node.span()))
        };
        if let Some(default) = default {
            schema.set_default(&default).map_err(|error| self.error(node, "default", error))?;
        }
        Ok(schema)
    }

    fn check_keys(&self, node: &Toml, type_name: &str) -> Result<(), Diagnostics> {
        let Some((_, own_keys)) = TYPES.iter().find(|(name, _)| *name == type_name) else {
            let names: Vec<_> = TYPES.iter().map(|(name, _)| *name).collect();
            let message = format!("unknown type `{type_name}`{}", suggestion(type_name, names.clone()));
            let error = self.error(node, "type", message).remove(0);
            return Err(error.note(format!("the types are {}", names.join(", "))).into());
        };
        let known = [COMMON_KEYS, own_keys].concat();
        let unknown = self.table(node)?.keys().find(|key| !known.contains(&key.get_ref().as_ref()));
        unknown.map_or(Ok(()), |key| {
            let name = key.get_ref();
            let message = format!("a {type_name} has no key `{name}`{}", suggestion(name, known.clone()));
            Err(self.at(key.span()).error(message).note(format!("its keys are {}", known.join(", "))).into())
        })
    }

    fn kind(&self, node: &Toml, type_name: &str) -> Result<Kind, Diagnostics> {
        let number = self.number(node, type_name == "integer")?;
        let vector = |len| Kind::Vector { number, len, color: type_name == "color" };
        let default = node.get_ref().get("default").and_then(|default| default.get_ref().as_array());
        Ok(match type_name {
            "vec2" => vector(2),
            "color" if default.is_some_and(|channels| channels.len() == 4) => vector(4),
            "vec3" | "color" => vector(3),
            "vec4" => vector(4),
            "toggle" => Kind::Toggle,
            "choice" => match self.key::<Vec<String>>(node, "choices")? {
                Some(names) if !names.is_empty() => Kind::Choice(names),
                _ => return Err(self.error(node, "choices", "a choice needs `choices`, a list of names")),
            },
            "file" => Kind::File { builtin: self.key(node, "builtin")?.unwrap_or_default() },
            "list" => {
                let item = node
                    .get_ref()
                    .get("item")
                    .ok_or_else(|| self.error(node, "item", "a list needs an `item`"))?;
                let max = self.key(node, "max")?.unwrap_or(DEFAULT_MAX_ITEMS);
                if !(1..=LONGEST_LIST).contains(&max) {
                    return Err(self.error(node, "max", format!("`max` must be from 1 to {LONGEST_LIST}")));
                }
                Kind::List { item: Box::new(self.declaration(item)?), min: 0, max }
            }
            _ => Kind::Number(number),
        })
    }

    fn number(&self, node: &Toml, integer: bool) -> Result<Number, Diagnostics> {
        let number = Number {
            integer,
            unsigned: false,
            range: self.key(node, "range")?,
            step: self.key(node, "step")?,
        };
        if number.range.is_some_and(|[low, high]| low > high) {
            return Err(self.error(node, "range", "a range is two numbers, the lower one first"));
        }
        if integer && number.range.is_some_and(|[low, high]| low.ceil() > high) {
            return Err(self.error(node, "range", "this range holds no whole number"));
        }
        if number.step.is_some_and(|step| step <= 0.0) {
            return Err(self.error(node, "step", "a step must be above zero"));
        }
        Ok(number)
    }

    fn handle(&self, node: &Toml) -> Result<Option<Handle>, Diagnostics> {
        let Some(name) = self.key::<String>(node, "handle")? else {
            return Ok(self.key(node, "place")?.map(|target| Handle::Place { target }));
        };
        Handle::named(&name).map(Some).map_err(|message| self.error(node, "handle", message))
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
