//! What the names in a manifest's arithmetic stand for.

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexMap;

use super::manifest::{Document, Named};
use super::plan::{Amount, Reference, Source};
use super::written::Numbers;
use crate::diagnostic::{Diagnostic, Location, suggestion};
use crate::formula::{Formula, Meaning, component};
use crate::params::{Kind, Schema};
use crate::scene;

/// The names that enclosing entries have given: the indices of repeats, and the arguments of groups.
#[derive(Clone, Default)]
pub struct Locals<'a> {
    /// The outermost first.
    numbers: Vec<Local<'a>>,
    pub resources: IndexMap<&'a str, Reference>,
}

#[derive(Clone)]
pub struct Local<'a> {
    name: &'a str,
    /// Where its numbers are on the stack that unrolling keeps.
    depths: Range<usize>,
    pub location: Location,
}

impl<'a> Locals<'a> {
    pub fn push(&mut self, name: &'a str, numbers: usize, location: &Location) {
        let start = self.numbers.last().map_or(0, |local| local.depths.end);
        self.numbers.push(Local { name, depths: start..start + numbers, location: location.clone() });
    }

    pub fn get(&self, name: &str) -> Option<&Local<'a>> {
        self.numbers.iter().rfind(|local| local.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.numbers.iter().map(|local| local.name)
    }

    fn depth(&self, path: &[&str]) -> Option<usize> {
        let mut depths = self.get(path[0])?.depths.clone();
        match path[1..] {
            [] if depths.len() == 1 => Some(depths.start),
            [axis] if depths.len() > 1 => depths.nth(component(axis)?),
            _ => None,
        }
    }
}

impl Local<'_> {
    pub fn amounts(&self, location: &Location) -> Vec<Amount> {
        let amount = |depth| Amount { formula: Formula::Index(depth), location: location.clone() };
        self.depths.clone().map(amount).collect()
    }
}

pub struct Names<'a> {
    pub lets: &'a IndexMap<String, Named<Numbers>>,
    pub scenes: &'a [&'static scene::Kind],
    /// Each path that formulas read from outside, and where it first stood. Parameters are not known until
    /// every shader has been read, so `sources` tells what they are afterwards.
    inputs: IndexMap<Vec<String>, Location>,
    /// The inputs that formulas have mentioned since `take_mentioned`.
    mentioned: BTreeSet<usize>,
}

impl<'a> Names<'a> {
    pub fn new(lets: &'a IndexMap<String, Named<Numbers>>, scenes: &'a [&'static scene::Kind]) -> Self {
        Self { lets, scenes, inputs: IndexMap::new(), mentioned: BTreeSet::new() }
    }

    pub fn take_mentioned(&mut self) -> BTreeSet<usize> {
        std::mem::take(&mut self.mentioned)
    }

    /// Whether any formula reads this parameter, or a part of it.
    pub fn reads(&self, parameter: &str) -> bool {
        self.inputs.keys().any(|path| path[0] == parameter)
    }

    pub fn scene_number(&self, name: &str) -> Option<&'static str> {
        self.scenes.iter().flat_map(|scene| scene.numbers).copied().find(|fed| *fed == name)
    }

    pub fn scene_buffers(&self) -> impl Iterator<Item = &'static str> {
        self.scenes.iter().flat_map(|scene| scene.buffers).copied()
    }

    pub fn parse(&mut self, text: &str, locals: &Locals, location: &Location) -> Result<Amount, Diagnostic> {
        let mut resolve = |path: &[&str]| {
            if let Some(depth) = locals.depth(path) {
                return Meaning::Formula(Formula::Index(depth));
            }
            match self.lets.get(path[0]).and_then(|entry| part(entry.value.get_ref(), &path[1..])) {
                Some(text) => Meaning::Text(text),
                None => Meaning::Formula(self.input(path, location)),
            }
        };
        let formula = Formula::parse(text, &mut resolve).map_err(|reason| location.error(reason))?;
        Ok(Amount { formula, location: location.clone() })
    }

    fn input(&mut self, path: &[&str], location: &Location) -> Formula {
        let entry = self.inputs.entry(path.iter().map(|&part| part.to_owned()).collect());
        let input = entry.index();
        entry.or_insert_with(|| location.clone());
        self.mentioned.insert(input);
        Formula::Input(input)
    }

    /// The picture's width and height, whatever else goes by those names.
    pub fn sides(&mut self, location: &Location) -> [Amount; 2] {
        let side = |name| Amount { formula: self.input(&[name], location), location: location.clone() };
        ["width", "height"].map(side)
    }

    /// One amount, or one for each item of a list. A name that stands for a list counts as that list.
    pub fn amounts(
        &mut self,
        at: &Document,
        numbers: &Numbers,
        locals: &Locals,
    ) -> Result<Vec<Amount>, Diagnostic> {
        let (location, name) = (at.at(numbers.span()), numbers.get_ref().as_str());
        if let Some(local) = name.and_then(|name| locals.get(name)) {
            return Ok(local.amounts(&location));
        }
        let named = name.and_then(|name| self.lets.get(name));
        let list = named.map_or(numbers, |entry| &entry.value).get_ref().as_array();
        let items = list.map_or(std::slice::from_ref(numbers.get_ref()), Vec::as_slice);
        let not_arithmetic = || location.error("expected a number, or arithmetic in quotes");
        items
            .iter()
            .map(|item| self.parse(&part(item, &[]).ok_or_else(not_arithmetic)?, locals, &location))
            .collect()
    }

    pub fn exactly<const N: usize>(
        &mut self,
        at: &Document,
        numbers: &Numbers,
        locals: &Locals,
    ) -> Result<[Amount; N], Diagnostic> {
        self.amounts(at, numbers, locals)?.try_into().map_err(|amounts: Vec<Amount>| {
            at.at(numbers.span()).error(format!("expected {N} and found {} numbers", amounts.len()))
        })
    }

    /// The one amount that is written, or else `default`.
    pub fn one_or(
        &mut self,
        default: u32,
        at: &Document,
        numbers: Option<&Numbers>,
        locals: &Locals,
        owner: &Location,
    ) -> Result<Amount, Diagnostic> {
        match numbers {
            Some(numbers) => self.exactly(at, numbers, locals).map(|[amount]| amount),
            None => Ok(Amount::constant(default, owner)),
        }
    }

    pub fn sources(&self, schema: &Schema) -> Result<Vec<Source>, Diagnostic> {
        let sources = self.inputs.iter().map(|(path, location)| {
            self.source(path, schema).ok_or_else(|| {
                let name = path.join(".");
                let mut known: Vec<String> = self.lets.keys().cloned().collect();
                known.extend(self.scenes.iter().flat_map(|scene| scene.numbers).map(|&fed| fed.to_owned()));
                known.extend(["width", "height", "frame", "wants_alpha"].map(str::to_owned));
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
            (_, "wants_alpha") => Some(Source::WantsAlpha),
            (None | Some(Kind::Object(_) | Kind::Vector { .. } | Kind::File { .. }), _) => None,
            (Some(_), _) => Some(Source::Param { path: path.to_vec(), component: None }),
        }
    }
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
