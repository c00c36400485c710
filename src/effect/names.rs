//! What the names in a manifest's arithmetic stand for.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::manifest::Definition;
use super::plan::{Amount, FormulaInput};
use super::scope::Scope;
use super::written::Numbers;
use crate::diagnostic::{Diagnostic, Location, suggestion};
use crate::formula::{Formula, Meaning, component};
use crate::params::Schema;
use crate::scene::SceneKind;

const BUILT_IN: [(&str, FormulaInput); 4] = [
    ("width", FormulaInput::Side(0)),
    ("height", FormulaInput::Side(1)),
    ("frame", FormulaInput::Frame),
    ("wants_alpha", FormulaInput::WantsAlpha),
];

pub struct FormulaNames<'a> {
    pub lets: &'a IndexMap<String, Definition<Numbers>>,
    pub scenes: &'a [&'static SceneKind],
    /// Each path that formulas read from outside, and where it first stood. Parameters are not known until
    /// every shader has been read, so `resolve_inputs` tells what they are afterwards.
    inputs: IndexMap<Vec<String>, Location>,
    /// The inputs that formulas have mentioned since `take_mentioned`.
    mentioned: BTreeSet<usize>,
}

impl<'a> FormulaNames<'a> {
    pub fn new(lets: &'a IndexMap<String, Definition<Numbers>>, scenes: &'a [&'static SceneKind]) -> Self {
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

    pub fn parse(&mut self, text: &str, scope: &Scope, location: &Location) -> Result<Amount, Diagnostic> {
        let mut resolve = |path: &[&str]| {
            if let Some(depth) = scope.depth(path) {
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
    pub fn amounts(&mut self, numbers: &Numbers, scope: &Scope) -> Result<Vec<Amount>, Diagnostic> {
        let (location, name) = (scope.at(numbers.span()), numbers.get_ref().as_str());
        if let Some(local) = name.and_then(|name| scope.local(name)) {
            return Ok(local.amounts(&location));
        }
        let named = name.and_then(|name| self.lets.get(name));
        let list = named.map_or(numbers, |entry| &entry.value).get_ref().as_array();
        let items = list.map_or(std::slice::from_ref(numbers.get_ref()), Vec::as_slice);
        let not_arithmetic = || location.error("expected a number, or arithmetic in quotes");
        items
            .iter()
            .map(|item| self.parse(&part(item, &[]).ok_or_else(not_arithmetic)?, scope, &location))
            .collect()
    }

    pub fn exactly<const N: usize>(
        &mut self,
        numbers: &Numbers,
        scope: &Scope,
    ) -> Result<[Amount; N], Diagnostic> {
        self.amounts(numbers, scope)?.try_into().map_err(|amounts: Vec<Amount>| {
            scope.at(numbers.span()).error(format!("expected {N} and found {} numbers", amounts.len()))
        })
    }

    /// The one amount that is written, or else `default`.
    pub fn one_or(
        &mut self,
        default: u32,
        numbers: Option<&Numbers>,
        scope: &Scope,
    ) -> Result<Amount, Diagnostic> {
        match numbers {
            Some(numbers) => self.exactly(numbers, scope).map(|[amount]| amount),
            None => Ok(Amount::constant(default, &scope.location)),
        }
    }

    pub fn resolve_inputs(&self, schema: &Schema) -> Result<Vec<FormulaInput>, Diagnostic> {
        let resolved = self.inputs.iter().map(|(path, location)| {
            self.resolve(path, schema).ok_or_else(|| {
                let name = path.join(".");
                let mut known: Vec<String> = self.lets.keys().cloned().collect();
                known.extend(self.scenes.iter().flat_map(|scene| scene.numbers).map(|&fed| fed.to_owned()));
                known.extend(BUILT_IN.map(|(name, _)| name.to_owned()));
                known.extend(schema.names(".x"));
                known.retain(|candidate| *candidate != name);
                let hint = suggestion(&name, known.iter().map(String::as_str));
                location.error(format!("`{name}` is not a number that this effect knows{hint}"))
            })
        });
        resolved.collect()
    }

    fn resolve(&self, path: &[String], schema: &Schema) -> Option<FormulaInput> {
        if self.scene_number(&path[0]).is_some() {
            let is_number = path.len() <= 2 && path[1..].iter().all(|axis| component(axis).is_some());
            return is_number.then(|| FormulaInput::Scene(path.to_vec()));
        }
        let built_in = BUILT_IN.into_iter().find(|(name, _)| path == [*name]).map(|(_, source)| source);
        built_in.or_else(|| schema.has_number_at(path).then(|| FormulaInput::Param(path.to_vec())))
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
