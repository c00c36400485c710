//! Builds a plan: walks the manifest's lists of passes, then gathers the parameters.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use index_vec::IndexVec;
use indexmap::IndexMap;
use toml::Spanned;

use super::blame::{Blame, Blames};
use super::loader::Loader;
use super::manifest::{Definition, Manifest};
use super::names::FormulaNames;
use super::plan::*;
use super::resources::ResourceTable;
use super::scope::Scope;
use super::written::{Group, PassItem};
use super::{guess, parameters};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, suggestion};
use crate::files::Files;
use crate::scene::{self, SceneKind};
use crate::shader::{self, Compiler, Shader};

const MAX_NESTING: usize = 32;
const MAX_ITEMS: usize = 4096;

impl Plan {
    /// Loads a lone shader or an `effect.toml`. Needs no GPU. With no `loop_budget`, no loop is guarded.
    pub fn load(
        path: &str,
        files: &dyn Files,
        compiler: &Compiler,
        loop_budget: impl Into<Option<u32>>,
    ) -> Result<Self, Diagnostics> {
        Self::load_for_size(path, files, compiler, loop_budget.into(), None)
    }

    /// For a picture whose size is known.
    pub fn load_for_size(
        path: &str,
        files: &dyn Files,
        compiler: &Compiler,
        loop_budget: Option<u32>,
        size: Option<[u32; 2]>,
    ) -> Result<Self, Diagnostics> {
        let (manifest, size) = if path.ends_with(".toml") {
            (Manifest::read(path, files)?, None)
        } else {
            let options = shader::Options { loop_budget, size, ..Default::default() };
            let implied = compiler.manifest(path, files, &options)?;
            (Manifest::implied(path, implied.to_string(), files)?, implied.compiled_for)
        };
        let loop_budget = loop_budget.filter(|_| !manifest.is_pristine(files));
        let options =
            shader::Options { loop_budget, size, common: manifest.common.clone(), ..Default::default() };
        let mut blames = manifest.blames.clone();
        Self::of(&manifest, files, compiler, options, &mut blames)
            .map_err(|mistakes| blames.redirect(mistakes, files))
    }

    fn of(
        manifest: &Manifest,
        files: &dyn Files,
        compiler: &Compiler,
        options: shader::Options,
        blames: &mut Blames,
    ) -> Result<Self, Diagnostics> {
        let scenes =
            manifest.scenes.iter().map(|(name, at)| scene_named(name, at)).collect::<Result<Vec<_>, _>>()?;
        let document = &*manifest.document;
        if manifest.phases.iter().all(Vec::is_empty) {
            let message = "this effect has no passes; add a `[[draw]]` with a `shader`";
            return Err(document.at(0..0).error(message).into());
        }
        let mut names = FormulaNames::new(&manifest.lets, &scenes);
        let mut loader = Loader {
            files,
            compiler,
            options,
            manifest,
            phase: Phase::Reset,
            resources: ResourceTable::declare(manifest, &mut names, files)?,
            names,
            shaders: IndexMap::new(),
            blocks: Vec::new(),
            passes: IndexVec::new(),
            given: HashSet::new(),
            unmatched: IndexMap::new(),
            steps_in_glsl: false,
            blames,
            items: 0,
        };
        let size_inputs = loader.names.take_mentioned().len();
        let (mut phases, mut phase_inputs): ([_; 3], [_; 3]) = Default::default();
        for phase in Phase::ALL {
            loader.phase = phase;
            phases[phase as usize] =
                loader.list(&manifest.phases[phase as usize], &Scope::new(document, document.at(0..0)))?;
            phase_inputs[phase as usize] = loader.names.take_mentioned();
        }
        let mut plan = loader.finish(phases, phase_inputs, size_inputs)?;
        guess::complete(&mut plan, document.is_implied);
        parameters::check_drivers(&mut plan)?;
        plan.rehearse()?;
        Ok(plan)
    }
}

fn scene_named(name: &str, at: &Location) -> Result<&'static SceneKind, Diagnostic> {
    scene::KINDS.iter().copied().find(|kind| kind.name == name).ok_or_else(|| {
        let known: Vec<_> = scene::KINDS.iter().map(|kind| kind.name).collect();
        at.error(format!("there is no scene `{name}`; the scenes are {}", known.join(", ")))
    })
}

impl<'a> Loader<'a> {
    fn list(&mut self, items: &'a [Spanned<PassItem>], outer: &Scope<'a>) -> Result<Vec<Node>, Diagnostics> {
        let mut nodes = Vec::new();
        for item in items {
            nodes.extend(
                self.item(item.get_ref(), &Scope { location: outer.at(item.span()), ..outer.clone() })?,
            );
        }
        Ok(nodes)
    }

    fn item(&mut self, item: &'a PassItem, outer: &Scope<'a>) -> Result<Vec<Node>, Diagnostics> {
        let at = &outer.location;
        self.items += 1;
        if outer.nesting >= MAX_NESTING || self.items > MAX_ITEMS {
            let message = format!("passes nest at most {MAX_NESTING} deep and number at most {MAX_ITEMS}");
            return Err(at.error(message).note("does a group run itself?").into());
        }
        if item.repeat.is_none() && (item.index.is_some() || item.from.is_some() || item.down) {
            return Err(at.error("`index`, `from` and `down` go with `repeat`").into());
        }
        if item.group.is_none() && !item.with.is_empty() {
            return Err(at.error("`with` goes with `group`; a shader takes `values` and `bind`").into());
        }
        let scope = self.enter(item, outer)?;
        let mut body = self.body(item, &scope)?;
        if let Some(when) = &item.when {
            body = vec![Node::When { condition: self.names.one_or(0, Some(when), &scope)?, body }];
        }
        if let Some(times) = &item.repeat {
            let times = self.names.one_or(0, Some(times), outer)?;
            let from = self.names.one_or(0, item.from.as_ref(), outer)?;
            body = vec![Node::Repeat { times, from, down: item.down, body }];
        }
        Ok(body)
    }

    fn enter(&mut self, item: &'a PassItem, outer: &Scope<'a>) -> Result<Scope<'a>, Diagnostic> {
        let mut scope =
            Scope { nesting: outer.nesting + 1, name: item.name.as_deref().or(outer.name), ..outer.clone() };
        if item.repeat.is_some() {
            scope.push(item.index.as_deref().unwrap_or("i"), 1, &outer.location);
        }
        for (name, bind) in &item.bind {
            let at = scope.at(bind.span());
            self.unmatched.insert(at.clone(), name);
            scope.bind.insert(name, (bind.get_ref(), at));
        }
        for (name, numbers) in &item.values {
            self.unmatched.insert(scope.at(numbers.span()), name);
            scope.values.insert(name, self.names.amounts(numbers, &scope)?);
        }
        Ok(scope)
    }

    fn body(&mut self, item: &'a PassItem, scope: &Scope<'a>) -> Result<Vec<Node>, Diagnostics> {
        let pass = match (&item.shader, &item.zero, &item.group, &item.passes) {
            (Some(shader), None, None, None) => self.shader_pass(shader, item, scope)?,
            (None, Some(buffer), None, None) => self.zero_pass(buffer, scope)?,
            (None, None, Some(group), None) => return self.group(group, item, scope),
            (None, None, None, Some(passes)) => return self.list(passes, scope),
            _ => {
                let message = "a pass takes exactly one of `shader`, `zero`, `group` and `passes`";
                return Err(scope.location.error(message).into());
            }
        };
        Ok(vec![Node::Pass(self.passes.push(pass))])
    }

    fn group(
        &mut self,
        name: &Spanned<String>,
        item: &'a PassItem,
        outer: &Scope<'a>,
    ) -> Result<Vec<Node>, Diagnostics> {
        let (groups, at) = (&self.manifest.groups, outer.at(name.span()));
        let Some(Definition { document, value: group, .. }) = groups.get(name.get_ref()) else {
            let hint = suggestion(name.get_ref(), groups.keys().map(String::as_str));
            return Err(at.error(format!("there is no group `{name}`{hint}")).into());
        };
        let mut scope = Scope { document, ..outer.clone() };
        let arguments = self.give_arguments(name, group, item, outer, &mut scope)?;
        if document.is_pristine && !outer.document.is_pristine {
            scope.caller =
                Some(Blame { at, lead: format!("the group `{name}` cannot run here"), note: None });
        }
        Ok(vec![Node::With { arguments, body: self.list(&group.passes, &scope)? }])
    }

    /// Reads `with` in `outer`, and names each argument in `inner`. Gives those that are numbers.
    fn give_arguments(
        &mut self,
        name: &Spanned<String>,
        group: &Group,
        item: &'a PassItem,
        outer: &Scope<'a>,
        inner: &mut Scope<'a>,
    ) -> Result<Vec<Amount>, Diagnostic> {
        let mut numbers = Vec::new();
        for (argument, value) in &item.with {
            let at = outer.at(value.span());
            if !group.takes.contains(argument) {
                let hint = suggestion(argument, group.takes.iter().map(String::as_str));
                return Err(at.error(format!("the group `{name}` takes no `{argument}`{hint}")));
            }
            let text = value.get_ref().as_str().unwrap_or_default();
            if let Some(resource) = self.argument(text, outer, &at)? {
                inner.arguments.insert(argument, resource);
                inner.bind.shift_remove(argument.as_str());
            } else {
                let amounts = self.names.amounts(value, outer)?;
                inner.push(argument, amounts.len(), &at);
                numbers.extend(amounts);
            }
        }
        // One that is left out is handed on, if the caller has something of that name.
        let is_known = |wanted: &str| {
            inner.local(wanted).is_some()
                || inner.arguments.contains_key(wanted)
                || inner.bind.contains_key(wanted)
        };
        let Some(wanted) = group.takes.iter().find(|wanted| !is_known(wanted)) else { return Ok(numbers) };
        let example = format!("with = {{ {wanted} = ... }}");
        Err(outer
            .at(name.span())
            .error(format!("the group `{name}` takes `{wanted}`; give it as in `{example}`")))
    }

    fn finish(
        self,
        phases: [Vec<Node>; 3],
        phase_inputs: [BTreeSet<usize>; 3],
        size_inputs: usize,
    ) -> Result<Plan, Diagnostics> {
        let schema = self.schema()?;
        let shaders = || self.shaders.values().map(|(shader, _)| shader);
        let unmatched =
            self.unmatched.iter().filter(|(_, name)| !shaders().any(|shader| declares(shader, name)));
        let unmatched =
            unmatched.map(|(at, name)| at.warning(format!("no shader of this pass uses `{name}`")));
        let warnings = shaders()
            .flat_map(|shader| shader.warnings.clone())
            .chain(unmatched)
            .chain(self.resources.warnings.clone())
            .collect();
        let mut resources = self.resources.finish(&schema, &self.names)?;
        for Resource { name, kind, .. } in &mut resources {
            // A buffer that no pass binds takes its declared layout, so that its contents outlast that edit.
            if let ResourceKind::Buffer { layouts, .. } = kind
                && layouts.is_empty()
            {
                let declared = shaders().flat_map(|shader| &shader.buffers).find(|buffer| buffer.0 == *name);
                layouts.extend(declared.map(|buffer| buffer.1.clone()));
            }
        }
        let inputs = self.names.resolve_inputs(&schema)?;
        let is_sized_by_params = |id: &ResourceId| {
            resources[*id].size_reads(|input| matches!(inputs[input], FormulaInput::Param(_)))
                && !resources[*id].size_reads(|input| matches!(inputs[input], FormulaInput::Scene(_)))
        };
        Ok(Plan {
            location: Location::of_file(&self.manifest.document.path),
            description: self.manifest.description.clone(),
            sized_by_params: resources.indices().filter(is_sized_by_params).collect(),
            inputs,
            size_inputs,
            schema: Arc::new(schema),
            warnings,
            scenes: self.names.scenes.to_vec(),
            reset_on: self.manifest.reset_on.iter().map(|(path, _)| path.clone()).collect(),
            step_first: self.manifest.step_first.unwrap_or(self.steps_in_glsl),
            compiled_for: self.options.size,
            resources,
            passes: self.passes,
            phases,
            phase_inputs,
            blocks: self.blocks,
        })
    }
}

/// A variable that a shader declares and has stopped using is no mistake in the manifest.
fn declares(shader: &Shader, name: &str) -> bool {
    shader.params.at([name]).is_some() || shader.buffers.iter().any(|buffer| buffer.0 == name)
}
