//! What each method does to a tree of values.

use std::borrow::Cow;

use serde_json::Value as Json;

use super::conform::{Validator, expected, unknown_member};
use super::{Error, Kind, Misfit, Schema, Transition, Value, path};
use crate::formula::component;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    #[default]
    Patch,
    Put,
    Post,
    Delete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub method: Method,
    /// Within the effect, with slashes: `holes/0/radius`. Empty for the whole effect.
    pub path: String,
    pub value: Json,
    pub transition: Option<Transition>,
}

impl Method {
    /// A POST without a value appends the default item.
    pub fn needs_value(self) -> bool {
        matches!(self, Self::Patch | Self::Put)
    }
}

impl Update {
    /// The effect and the path within it, from an address in the whole tree: `/cut/holes/0`.
    pub fn split_address(address: &str) -> (&str, &str) {
        let address = address.trim_start_matches('/');
        address.split_once('/').unwrap_or((address, ""))
    }
}

/// What an update left behind.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// What its path holds once any transition has ended, or the item that it added or removed.
    pub value: Value,
    /// Where a POST put its item.
    pub index: Option<usize>,
}

/// What a path leads to.
pub(super) struct Place<'a> {
    /// Without empty segments.
    pub path: String,
    pub schema: Cow<'a, Schema>,
    pub value: Value,
    /// What a reset puts there.
    default: Value,
    /// The outermost list or vector that it is a part of.
    pub container: Option<String>,
    /// The list and the index, if it is an item that can be removed.
    pub item_of: Option<(String, usize)>,
}

impl<'a> Place<'a> {
    /// The error says why there is no such place.
    pub fn find(schema: &'a Schema, values: &Value, defaults: &Value, at: &str) -> Result<Self, Misfit> {
        let root = Self {
            path: String::new(),
            schema: Cow::Borrowed(schema),
            value: values.clone(),
            default: defaults.clone(),
            container: None,
            item_of: None,
        };
        path::segments(at).try_fold(root, Self::enter)
    }

    fn enter(self, segment: &str) -> Result<Self, Misfit> {
        let axis = component(segment).filter(|_| matches!(self.value, Value::Vector(_)));
        let axis = axis.map(|index| index.to_string());
        let segment = axis.as_deref().unwrap_or(segment);
        let at = path::join(&self.path, segment);
        let missing = || Misfit::new(&at, self.why_no(segment));
        let value = self.value.get(segment).ok_or_else(missing)?;
        let Cow::Borrowed(parent) = self.schema else { return Err(missing()) };
        let schema = match parent.kind.number() {
            Some(number) => Cow::Owned(Schema::new(Kind::Number(number), Default::default())),
            None => Cow::Borrowed(parent.at([segment]).ok_or_else(missing)?),
        };
        let removable =
            path::index(segment).filter(|_| matches!(parent.kind, Kind::List { min, max, .. } if min < max));
        let default = self
            .default
            .get(segment)
            .filter(|_| removable.is_none())
            .unwrap_or_else(|| schema.default_value());
        let container =
            self.container.or_else(|| (!matches!(parent.kind, Kind::Object(_))).then(|| self.path.clone()));
        Ok(Self {
            path: at,
            schema,
            value,
            default,
            container,
            item_of: removable.map(|index| (self.path, index)),
        })
    }

    fn why_no(&self, segment: &str) -> String {
        match (&self.schema.kind, &self.value) {
            (Kind::Object(members), _) => unknown_member(segment, members),
            (_, Value::List(items)) if items.is_empty() => "the list is empty".to_owned(),
            (_, Value::List(items)) => format!("the list has the items 0 to {}", items.len() - 1),
            (_, Value::Vector(numbers)) => {
                format!("the vector has the components 0 to {}", numbers.len() - 1)
            }
            (kind, _) => format!("`{}` has no parts; it is {}", self.path, expected(kind)),
        }
    }

    /// The place of a new item at this list's end.
    pub fn append(self) -> Result<(Self, usize), Misfit> {
        let (Cow::Borrowed(Schema { kind: Kind::List { item, max, .. }, .. }), Value::List(items)) =
            (self.schema, self.value)
        else {
            return Err(Misfit::new(
                &self.path,
                "POST appends to a list, and this is not one; use PUT or PATCH",
            ));
        };
        if items.len() >= *max {
            return Err(Misfit::new(&self.path, format!("the list is full: it holds at most {max} items")));
        }
        let place = Self {
            path: path::join(&self.path, &items.len().to_string()),
            schema: Cow::Borrowed(item),
            value: item.default_value(),
            default: item.default_value(),
            container: self.container.or(Some(self.path)),
            item_of: None,
        };
        Ok((place, items.len()))
    }

    /// What the place would hold after the update.
    pub fn updated(&self, update: &Update) -> Result<Value, Misfit> {
        if update.method == Method::Delete {
            return Ok(self.default.clone());
        }
        let resets_members = update.method != Method::Patch && update.value.is_object();
        let mut value = if resets_members { &self.default } else { &self.value }.clone();
        let merged = Validator::strict().merge(&self.schema, &mut value, &self.default, &update.value);
        merged.map(|()| value).map_err(|misfit| misfit.under(&self.path))
    }
}

/// A path that leads nowhere, as an error.
pub(super) fn not_found(effect: &str, misfit: Misfit) -> Error {
    Error::NotFound(misfit.refusal(effect).to_string())
}
