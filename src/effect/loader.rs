//! A plan while it is being built, and how its passes find their shaders and resources.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use index_vec::IndexVec;
use indexmap::IndexMap;

use super::blame::Blames;
use super::declare::LEVEL;
use super::manifest::Manifest;
use super::names::FormulaNames;
use super::plan::*;
use super::resources::ResourceTable;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Files;
use crate::shader::dialect::Language;
use crate::shader::{self, Compiler, Shader};
use crate::texture::{Dimension, Request};

pub struct Loader<'a> {
    pub files: &'a dyn Files,
    pub compiler: &'a Compiler,
    pub options: shader::Options,
    pub manifest: &'a Manifest,
    /// The one whose passes are being read.
    pub phase: Phase,
    pub names: FormulaNames<'a>,
    pub resources: ResourceTable,
    pub shaders: IndexMap<(String, shader::Options), (Arc<Shader>, MemberUses)>,
    pub blocks: Vec<Block>,
    pub passes: IndexVec<PassId, Pass>,
    /// The names of all indices, arguments and `values`, in any pass.
    pub given: HashSet<String>,
    /// The `bind` and `values` keys that no variable has matched yet.
    pub unmatched: IndexMap<Location, &'a str>,
    pub steps_in_glsl: bool,
    pub blames: &'a mut Blames,
    /// How many items of lists have been read, counting a group's each time that it is run.
    pub items: usize,
}

/// What the passes of one shader have made of its uniform members.
#[derive(Default)]
pub struct MemberUses {
    /// Some pass reads these, and nothing fills them there but a parameter.
    pub wanted: HashSet<String>,
    /// Some pass has these from its `values`.
    pub set: HashSet<String>,
    /// Some pass has these only because something shares their name: what that is, and where.
    pub taken: IndexMap<String, (&'static str, Location)>,
}

impl Loader<'_> {
    /// Compiles a file for the textures that `scope` has, and gives its index in `shaders`.
    pub fn shader(&mut self, path: &str, scope: &Scope) -> Result<usize, Diagnostics> {
        let is_glsl = Language::of(path) == Some(Language::Glsl);
        self.steps_in_glsl |= is_glsl && self.phase == Phase::Step;
        let dimensions = if is_glsl { self.dimensions(scope) } else { BTreeMap::new() };
        let key = (path.to_owned(), shader::Options { dimensions, ..self.options.clone() });
        if let Some(index) = self.shaders.get_index_of(&key) {
            return Ok(index);
        }
        let shader = self.compiler.compile(path, self.files, &key.1)?;
        Ok(self.shaders.insert_full(key, (shader, MemberUses::default())).0)
    }

    /// The variables that would get a texture that is not flat, for a language whose channels have no type.
    fn dimensions(&self, scope: &Scope) -> BTreeMap<String, Dimension> {
        let all = &self.resources.all;
        let declared = all.iter().map(|resource| resource.name.as_str());
        let dimension = |variable: &str| {
            let (name, _) =
                split_level(scope.bind.get(variable).map_or(variable, |(bind, _)| bind.resource()));
            let given = scope.arguments.get(name).map(|argument| &all[argument.resource]);
            match given.or_else(|| all.iter().find(|resource| resource.name == name))?.kind {
                ResourceKind::Target { dimension, .. }
                | ResourceKind::Image { request: Request { dimension, .. }, .. } => {
                    (dimension != Dimension::Flat).then(|| (variable.to_owned(), dimension))
                }
                ResourceKind::Buffer { .. } => None,
            }
        };
        declared
            .chain(scope.bind.keys().chain(scope.arguments.keys()).copied())
            .filter_map(dimension)
            .collect()
    }

    /// What `text` gives a group as an argument, if it names a declared resource. The level may be left open.
    pub fn argument(
        &mut self,
        text: &str,
        scope: &Scope,
        at: &Location,
    ) -> Result<Option<Reference>, Diagnostic> {
        let (name, level) = split_level(text);
        let is_declared = |resource: &Resource| match resource.kind {
            ResourceKind::Buffer { contents: Contents::List(_) | Contents::Scene(_), .. } => false,
            _ => resource.name == name && scope.local(name).is_none(),
        };
        let declared =
            self.resources.all.position(is_declared).map(|resource| Reference { resource, level: None });
        let found = scope.arguments.get(name).cloned().or(declared);
        found.map(|found| self.at_level(found, level, scope, at)).transpose()
    }

    /// Reads `name` or `name[level]`, for a shader's `variable` or else to be drawn to.
    pub fn refer(
        &mut self,
        text: &str,
        variable: Option<&shader::Resource>,
        scope: &Scope,
        at: &Location,
    ) -> Result<Reference, Diagnostic> {
        let (name, level) = split_level(text);
        let found = match scope.arguments.get(name) {
            Some(argument) => argument.clone(),
            None => {
                Reference { resource: self.resources.named(name, variable, &self.names, at)?, level: None }
            }
        };
        let reference = self.at_level(found, level, scope, at)?;
        if reference.level.is_some() || self.resources.all[reference.resource].levels.is_none() {
            Ok(reference)
        } else if scope.local(LEVEL).is_some() {
            self.at_level(reference, Some(LEVEL), scope, at)
        } else {
            Err(at.error(format!("`{name}` has levels; bind one, as in `{name}[0]`")))
        }
    }

    fn at_level(
        &mut self,
        reference: Reference,
        level: Option<&str>,
        scope: &Scope,
        at: &Location,
    ) -> Result<Reference, Diagnostic> {
        let Some(level) = level else { return Ok(reference) };
        let Resource { name, levels, .. } = &self.resources.all[reference.resource];
        match (levels, &reference.level) {
            (Some(_), None) => {
                Ok(Reference { level: Some(self.names.parse(level, scope, at)?), ..reference })
            }
            (Some(_), Some(_)) => Err(at.error(format!("this is one level of `{name}` already"))),
            (None, _) => Err(at.error(format!("`{name}` has no levels"))),
        }
    }
}

fn split_level(text: &str) -> (&str, Option<&str>) {
    match text.trim().strip_suffix(']').and_then(|text| text.split_once('[')) {
        Some((name, level)) => (name.trim(), Some(level)),
        None => (text.trim(), None),
    }
}
