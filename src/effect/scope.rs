//! What an item of a list of passes inherits from those around it.

use std::ops::Range;

use indexmap::IndexMap;

use super::blame::Blame;
use super::manifest::Document;
use super::plan::{Amount, Reference};
use super::written::Bind;
use crate::diagnostic::Location;
use crate::formula::{Formula, component};

#[derive(Clone)]
pub struct Scope<'a> {
    pub document: &'a Document,
    /// Of the item itself.
    pub location: Location,
    /// The indices of repeats and the numbers that groups were given, the outermost first.
    pub locals: Vec<Local<'a>>,
    /// The resources that groups were given.
    pub arguments: IndexMap<&'a str, Reference>,
    pub name: Option<&'a str>,
    pub bind: IndexMap<&'a str, (&'a Bind, Location)>,
    pub values: IndexMap<&'a str, Vec<Amount>>,
    /// The user's line that runs the built-in group that this is in.
    pub caller: Option<Blame>,
    pub nesting: usize,
}

#[derive(Clone)]
pub struct Local<'a> {
    pub name: &'a str,
    /// Where its numbers are on the stack that unrolling keeps.
    depths: Range<usize>,
    pub location: Location,
}

impl<'a> Scope<'a> {
    pub fn new(document: &'a Document, location: Location) -> Self {
        let (locals, arguments, bind, values) = Default::default();
        Self { document, location, locals, arguments, name: None, bind, values, caller: None, nesting: 0 }
    }

    pub fn at(&self, span: Range<usize>) -> Location {
        self.document.at(span)
    }

    /// Names the next numbers on the stack, in place of anything of that name from farther out.
    pub fn push(&mut self, name: &'a str, numbers: usize, at: &Location) {
        let start = self.locals.last().map_or(0, |local| local.depths.end);
        self.locals.push(Local { name, depths: start..start + numbers, location: at.clone() });
        self.arguments.shift_remove(name);
        self.values.shift_remove(name);
    }

    pub fn local(&self, name: &str) -> Option<&Local<'a>> {
        self.locals.iter().rfind(|local| local.name == name)
    }

    /// Where on the stack the number is that a name in a formula stands for.
    pub fn depth(&self, path: &[&str]) -> Option<usize> {
        let mut depths = self.local(path[0])?.depths.clone();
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
