//! What the names in a manifest's arithmetic stand for.

use indexmap::IndexMap;

use super::formula::{Formula, Meaning};
use super::manifest::{Document, Numbers, Within};
use super::plan::{Amount, Source};
use crate::diagnostic::{Diagnostic, Location, suggestion};
use crate::params::{Kind, Schema};
use crate::scene;

pub struct Names<'a> {
    pub lets: &'a IndexMap<String, Within<Numbers>>,
    pub scenes: &'a [&'static scene::Kind],
    /// Each path that formulas read from outside, and where it first stood. Parameters are not known until
    /// every shader has been read, so `sources` tells what they are afterwards.
    inputs: IndexMap<Vec<String>, Location>,
}

impl<'a> Names<'a> {
    pub fn new(lets: &'a IndexMap<String, Within<Numbers>>, scenes: &'a [&'static scene::Kind]) -> Self {
        Self { lets, scenes, inputs: IndexMap::new() }
    }

    pub fn scene_number(&self, name: &str) -> Option<&'static str> {
        self.scenes.iter().flat_map(|scene| scene.numbers).copied().find(|fed| *fed == name)
    }

    pub fn scene_buffers(&self) -> impl Iterator<Item = &'static str> {
        self.scenes.iter().flat_map(|scene| scene.buffers).copied()
    }

    /// `indices` names the enclosing repeats, from the outermost.
    pub fn parse(&mut self, text: &str, indices: &[&str], location: &Location) -> Result<Amount, Diagnostic> {
        let mut resolve = |path: &[&str]| {
            if let Some(depth) = indices.iter().rposition(|index| path == [*index]) {
                return Meaning::Formula(Formula::Index(depth));
            }
            if let Some(text) =
                self.lets.get(path[0]).and_then(|(_, entry)| part(entry.get_ref(), &path[1..]))
            {
                return Meaning::Text(text);
            }
            let entry = self.inputs.entry(path.iter().map(|&part| part.to_owned()).collect());
            let input = entry.index();
            entry.or_insert_with(|| location.clone());
            Meaning::Formula(Formula::Input(input))
        };
        let formula = Formula::parse(text, &mut resolve).map_err(|reason| location.error(reason))?;
        Ok(Amount { formula, location: location.clone() })
    }

    /// One amount, or one for each item of a list. A `[let]` entry that is a list counts as that list.
    pub fn amounts(
        &mut self,
        at: &Document,
        numbers: &Numbers,
        indices: &[&str],
    ) -> Result<Vec<Amount>, Diagnostic> {
        let location = at.at(numbers.span());
        let named = numbers.get_ref().as_str().and_then(|name| self.lets.get(name));
        let list = named.map_or(numbers, |(_, entry)| entry).get_ref().as_array();
        let items = list.map_or(std::slice::from_ref(numbers.get_ref()), Vec::as_slice);
        let not_arithmetic = || location.error("expected a number, or arithmetic in quotes");
        items
            .iter()
            .map(|item| self.parse(&part(item, &[]).ok_or_else(not_arithmetic)?, indices, &location))
            .collect()
    }

    /// Exactly `N` amounts: those written, or else `default`.
    pub fn exactly<const N: usize>(
        &mut self,
        at: &Document,
        numbers: Option<&Numbers>,
        default: [&str; N],
        indices: &[&str],
        owner: &Location,
    ) -> Result<[Amount; N], Diagnostic> {
        let amounts: Vec<_> = match numbers {
            Some(numbers) => self.amounts(at, numbers, indices)?,
            None => default.iter().map(|text| self.parse(text, &[], owner)).collect::<Result<_, _>>()?,
        };
        amounts.try_into().map_err(|amounts: Vec<Amount>| {
            let location = amounts.first().map_or(owner, |amount| &amount.location);
            location.error(format!("expected {N} and found {} numbers", amounts.len()))
        })
    }

    pub fn sources(&self, schema: &Schema) -> Result<Vec<Source>, Diagnostic> {
        let sources = self.inputs.iter().map(|(path, location)| {
            self.source(path, schema).ok_or_else(|| {
                let name = path.join(".");
                let mut known: Vec<String> = self.lets.keys().cloned().collect();
                known.extend(self.scenes.iter().flat_map(|scene| scene.numbers).map(|&fed| fed.to_owned()));
                known.extend(["width", "height", "frame"].map(str::to_owned));
                known.extend(leaves(schema));
                known.retain(|candidate| *candidate != name);
                let hint = suggestion(&name, known.iter().map(String::as_str));
                location.error(format!("`{name}` is not a number that this effect knows{hint}"))
            })
        });
        sources.collect()
    }

    fn source(&self, path: &[String], schema: &Schema) -> Option<Source> {
        let (last, parent) = path.split_last()?;
        let axis = component(last).filter(|_| !parent.is_empty());
        if let Some(name) = self.scene_number(&path[0]) {
            return (path.len() == 1 + usize::from(axis.is_some()))
                .then_some(Source::Scene { name, component: axis });
        }
        if let Some(Kind::Vector { len, .. }) = schema.at(parent).map(|parent| &parent.kind) {
            return (axis? < *len).then(|| Source::Param { path: parent.to_vec(), component: axis });
        }
        match (schema.at(path).map(|declared| &declared.kind), path.join(".").as_str()) {
            (_, "width") => Some(Source::Side(0)),
            (_, "height") => Some(Source::Side(1)),
            (_, "frame") => Some(Source::Frame),
            (None | Some(Kind::Object(_) | Kind::Vector { .. } | Kind::File { .. }), _) => None,
            (Some(_), _) => Some(Source::Param { path: path.to_vec(), component: None }),
        }
    }
}

fn component(name: &str) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|axis| *axis == name).or_else(|| name.parse().ok())
}

/// The arithmetic in a TOML value, or in the item of it that `path` picks.
fn part(value: &toml::Value, path: &[&str]) -> Option<String> {
    match (value, path) {
        (toml::Value::Array(items), [axis]) => part(items.get(component(axis)?)?, &[]),
        (toml::Value::String(text), []) => Some(text.clone()),
        (toml::Value::Integer(number), []) => Some(number.to_string()),
        (toml::Value::Float(number), []) => Some(number.to_string()),
        (toml::Value::Boolean(holds), []) => Some(u8::from(*holds).to_string()),
        _ => None,
    }
}

/// The dotted path of every parameter.
pub fn leaves(schema: &Schema) -> Vec<String> {
    let Kind::Object(members) = &schema.kind else { return Vec::new() };
    let paths = members.iter().flat_map(|(name, member)| match &member.kind {
        Kind::Object(_) => leaves(member).iter().map(|leaf| format!("{name}.{leaf}")).collect(),
        Kind::Vector { .. } => vec![name.clone(), format!("{name}.x")],
        _ => vec![name.clone()],
    });
    paths.collect()
}
