//! Builds a plan: walks the manifest's lists of passes, then gathers the parameters.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use toml::Spanned;

use super::manifest::{Bind, Document, Entry, Manifest, Numbers};
use super::names::Names;
use super::plan::*;
use super::resources::Resources;
use super::uniforms::{Block, COUNT_SUFFIX};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, suggestion};
use crate::files::Files;
use crate::params::{self, Kind, Schema};
use crate::scene;
use crate::shader::{self, Compiler, Shader};

const MAX_NESTING: usize = 32;
const MAX_ENTRIES: usize = 4096;

pub struct Loader<'a> {
    pub files: &'a dyn Files,
    compiler: &'a Compiler,
    options: shader::Options,
    manifest: &'a Manifest,
    pub names: Names<'a>,
    pub resources: Resources,
    shaders: IndexMap<String, Arc<Shader>>,
    pub blocks: Vec<Block>,
    passes: Vec<Pass>,
    /// Names that the plan fills in some pass, and that are therefore no parameters in any.
    given: HashSet<&'a str>,
    /// The `bind` and `values` keys that no variable has matched yet.
    pub unmatched: IndexMap<Location, &'a str>,
    entries: usize,
}

/// What an entry inherits from those around it.
#[derive(Clone)]
pub struct Scope<'a> {
    pub phase: Phase,
    pub document: &'a Document,
    pub indices: Vec<&'a str>,
    pub name: Option<&'a str>,
    pub bind: IndexMap<&'a str, (&'a Bind, Location)>,
    pub values: IndexMap<&'a str, Vec<Amount>>,
    nesting: usize,
}

impl Plan {
    /// Loads a lone shader or an `effect.toml`. Needs no GPU.
    pub fn load(
        path: &str,
        files: &dyn Files,
        compiler: &Compiler,
        loop_budget: u32,
    ) -> Result<Self, Diagnostics> {
        let manifest =
            if path.ends_with(".toml") { Manifest::read(path, files)? } else { Manifest::of_shader(path) };
        let scenes =
            manifest.scenes.iter().map(|(name, at)| scene_named(name, at)).collect::<Result<Vec<_>, _>>()?;
        let mut names = Names::new(&manifest.lets, &scenes);
        let mut loader = Loader {
            files,
            compiler,
            options: shader::Options { loop_budget: Some(loop_budget), common: manifest.common.clone() },
            manifest: &manifest,
            resources: Resources::declare(&manifest, &mut names, files)?,
            names,
            shaders: IndexMap::new(),
            blocks: Vec::new(),
            passes: Vec::new(),
            given: manifest.lets.keys().map(String::as_str).collect(),
            unmatched: IndexMap::new(),
            entries: 0,
        };
        let (document, lists) = &manifest.phases;
        if lists.iter().all(Vec::is_empty) {
            return Err(document
                .at(0..0)
                .error("this effect has no passes; add a `[[draw]]` with a `shader`")
                .into());
        }
        let mut phases = [const { Vec::new() }; 3];
        for phase in Phase::ALL {
            let (bind, values) = Default::default();
            let scope = Scope { phase, document, indices: Vec::new(), name: None, bind, values, nesting: 0 };
            phases[phase as usize] = loader.list(&lists[phase as usize], &scope)?;
        }
        let plan = loader.finish(phases)?;
        plan.rehearse()?;
        Ok(plan)
    }
}

fn scene_named(name: &str, at: &Location) -> Result<&'static scene::Kind, Diagnostic> {
    scene::KINDS.iter().copied().find(|kind| kind.name == name).ok_or_else(|| {
        let known: Vec<_> = scene::KINDS.iter().map(|kind| kind.name).collect();
        at.error(format!("there is no scene `{name}`; the scenes are {}", known.join(", ")))
    })
}

impl<'a> Loader<'a> {
    pub fn shader(&mut self, path: &str) -> Result<Arc<Shader>, Diagnostics> {
        if !self.shaders.contains_key(path) {
            let shader = self.compiler.compile(path, self.files, &self.options)?;
            self.shaders.insert(path.to_owned(), shader);
        }
        Ok(self.shaders[path].clone())
    }

    pub fn amount(
        &mut self,
        numbers: Option<&Numbers>,
        default: &str,
        scope: &Scope,
        owner: &Location,
    ) -> Result<Amount, Diagnostic> {
        self.names.exactly(scope.document, numbers, [default], &scope.indices, owner).map(|[amount]| amount)
    }

    fn list(&mut self, entries: &'a [Spanned<Entry>], scope: &Scope<'a>) -> Result<Vec<Node>, Diagnostics> {
        let mut nodes = Vec::new();
        for entry in entries {
            nodes.extend(self.entry(entry.get_ref(), &scope.document.at(entry.span()), scope)?);
        }
        Ok(nodes)
    }

    fn entry(
        &mut self,
        entry: &'a Entry,
        at: &Location,
        outer: &Scope<'a>,
    ) -> Result<Vec<Node>, Diagnostics> {
        self.entries += 1;
        if outer.nesting >= MAX_NESTING || self.entries > MAX_ENTRIES {
            let message = format!("passes nest at most {MAX_NESTING} deep and number at most {MAX_ENTRIES}");
            return Err(at.error(message).note("does a group run itself?").into());
        }
        if entry.repeat.is_none() && (entry.index.is_some() || entry.from.is_some() || entry.down) {
            return Err(at.error("`index`, `from` and `down` go with `repeat`").into());
        }
        let scope = self.enter(entry, outer)?;
        let mut body = self.body(entry, at, &scope)?;
        if let Some(when) = &entry.when {
            body = vec![Node::When { condition: self.amount(Some(when), "", &scope, at)?, body }];
        }
        if let Some(times) = &entry.repeat {
            let times = self.amount(Some(times), "", outer, at)?;
            let from = self.amount(entry.from.as_ref(), "0", outer, at)?;
            body = vec![Node::Repeat { times, from, down: entry.down, body }];
        }
        Ok(body)
    }

    fn enter(&mut self, entry: &'a Entry, outer: &Scope<'a>) -> Result<Scope<'a>, Diagnostic> {
        let mut scope =
            Scope { nesting: outer.nesting + 1, name: entry.name.as_deref().or(outer.name), ..outer.clone() };
        if entry.repeat.is_some() {
            let index = entry.index.as_deref().unwrap_or("i");
            scope.indices.push(index);
            scope.values.shift_remove(index);
            self.given.insert(index);
        }
        for (name, bind) in &entry.bind {
            let at = scope.document.at(bind.span());
            self.unmatched.insert(at.clone(), name);
            scope.bind.insert(name, (bind.get_ref(), at));
        }
        for (name, numbers) in &entry.values {
            self.unmatched.insert(scope.document.at(numbers.span()), name);
            scope.values.insert(name, self.names.amounts(scope.document, numbers, &scope.indices)?);
            self.given.insert(name);
        }
        Ok(scope)
    }

    fn body(&mut self, entry: &'a Entry, at: &Location, scope: &Scope<'a>) -> Result<Vec<Node>, Diagnostics> {
        let pass = match (&entry.shader, &entry.zero, &entry.group, &entry.passes) {
            (Some(shader), None, None, None) => self.shader_pass(shader, entry, at, scope)?,
            (None, Some(buffer), None, None) => self.zero_pass(buffer, scope)?,
            (None, None, Some(group), None) => return self.group(group, scope),
            (None, None, None, Some(passes)) => return self.list(passes, scope),
            _ => {
                return Err(at
                    .error("a pass takes exactly one of `shader`, `zero`, `group` and `passes`")
                    .into());
            }
        };
        self.passes.push(pass);
        Ok(vec![Node::Pass(self.passes.len() - 1)])
    }

    fn group(&mut self, name: &Spanned<String>, scope: &Scope<'a>) -> Result<Vec<Node>, Diagnostics> {
        let groups = &self.manifest.groups;
        let Some((document, entries)) = groups.get(name.get_ref()) else {
            let hint = suggestion(name.get_ref(), groups.keys().map(String::as_str));
            return Err(scope
                .document
                .at(name.span())
                .error(format!("there is no group `{name}`{hint}"))
                .into());
        };
        self.list(entries, &Scope { document, ..scope.clone() })
    }

    fn finish(self, phases: [Vec<Node>; 3]) -> Result<Plan, Diagnostics> {
        let schema = self.schema()?;
        if let Some((path, at)) =
            self.manifest.reset_on.iter().find(|(path, _)| schema.at(path.split('.')).is_none())
        {
            return Err(at.error(format!("there is no parameter `{path}`")).into());
        }
        let unmatched = self
            .unmatched
            .iter()
            .filter(|(_, name)| !self.shaders.values().any(|shader| declares(shader, name)));
        let unmatched =
            unmatched.map(|(at, name)| at.warning(format!("no shader of this pass uses `{name}`")));
        let warnings = self
            .shaders
            .values()
            .flat_map(|shader| shader.warnings.clone())
            .chain(unmatched)
            .chain(self.resources.warnings.clone())
            .collect();
        let mut resources = self.resources.finish(&schema, &self.names)?;
        for Resource { name, kind, .. } in &mut resources {
            // A buffer that no pass uses just now keeps the layout that it is declared with, and so its contents.
            if let ResourceKind::Buffer { layouts, .. } = kind
                && layouts.is_empty()
            {
                let declared = self.shaders.values().flat_map(|shader| &shader.buffers);
                layouts.extend(
                    declared.filter(|buffer| buffer.0 == *name).map(|buffer| buffer.1.clone()).take(1),
                );
            }
        }
        Ok(Plan {
            location: Location::of_file(&self.manifest.paths[0]),
            description: self.manifest.description.clone(),
            inputs: self.names.sources(&schema)?,
            schema: Arc::new(schema),
            warnings,
            scenes: self.names.scenes.to_vec(),
            reset_on: self.manifest.reset_on.iter().map(|(path, _)| path.clone()).collect(),
            resources,
            passes: self.passes,
            phases,
            blocks: self.blocks,
        })
    }

    fn schema(&self) -> Result<Schema, Diagnostics> {
        let mut schema = Schema::empty();
        for scene in self.names.scenes {
            schema.merge(params::declared_in(&format!("the scene `{}`", scene.name), scene.params)?)?;
        }
        for declared in &self.manifest.params {
            schema.merge(declared.clone())?;
        }
        for shader in self.shaders.values() {
            let mut declared = shader.params.clone();
            let is_filled = |name: &str| self.given.contains(name) || self.names.scene_number(name).is_some();
            drop_bare_members(&mut declared, is_filled);
            schema.merge(declared)?;
        }
        let whole = schema.clone();
        drop_bare_members(&mut schema, |name| {
            let counted = name.strip_suffix(COUNT_SUFFIX).and_then(|list| whole.at([list]));
            counted.is_some_and(|list| matches!(list.kind, Kind::List { .. }))
        });
        for (patch, at) in &self.manifest.defaults {
            schema.set_default(patch).map_err(|error| at.error(error))?;
        }
        Ok(schema)
    }
}

fn drop_bare_members(schema: &mut Schema, unwanted: impl Fn(&str) -> bool) {
    if let Kind::Object(members) = &mut schema.kind {
        members.retain(|name, member| member.owned || !unwanted(name));
    }
}

/// A variable that a shader declares and has stopped using is no mistake in the manifest.
fn declares(shader: &Shader, name: &str) -> bool {
    shader.params.at([name]).is_some() || shader.buffers.iter().any(|buffer| buffer.0 == name)
}
