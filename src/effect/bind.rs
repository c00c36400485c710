//! Binds each variable that an entry point uses.

use std::sync::Arc;

use super::loader::Loader;
use super::plan::*;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Location};
use crate::formula::Formula;
use crate::params::Layout;
use crate::shader::{self, Binding, Entry, Field};

impl Loader<'_> {
    /// `shader` is the index of the one that the entry point comes from.
    pub fn stage(&mut self, entry: Arc<Entry>, shader: usize, scope: &Scope) -> Result<Stage, Diagnostic> {
        let names = scope.locals.iter().map(|local| local.name).chain(scope.values.keys().copied());
        self.given.extend(names.map(str::to_owned));
        if let Some(caller) = &scope.caller {
            for place in entry.bindings.iter().map(|binding| &binding.location).chain([&entry.location]) {
                self.blames.add(&place.file, caller);
            }
        }
        let bindings = entry.bindings.iter().map(|binding| match &binding.resource {
            shader::Resource::Uniform { fields, size } => {
                let (mut block, mut given) = (Block { size: *size, fields: Vec::new() }, Vec::new());
                for field in fields {
                    let fill = self.fill(field, shader, &mut given, &binding.location, scope)?;
                    if matches!(fill, Fill::Param(_)) && entry.members_read.contains(&field.name) {
                        self.shaders[shader].1.wanted.insert(field.name.clone());
                    }
                    block.fields.push((field.offset, field.layout.clone(), fill));
                }
                Ok(self.uniform(block, given))
            }
            shader::Resource::Guard => Ok(Bound::Guard),
            shader::Resource::Sampler { .. }
                if let Some(declared) = self.manifest.samplers.get(&binding.name) =>
            {
                Ok(Bound::Sampler(declared.value))
            }
            shader::Resource::Sampler { texture } => {
                let texture = entry.bindings.iter().find(|other| Some(&other.name) == texture.as_ref());
                let sampling = texture.map(|texture| self.sampling(texture, scope)).transpose()?;
                Ok(Bound::Sampler(sampling.unwrap_or_default()))
            }
            _ => self.resource(binding, scope),
        });
        let bindings = bindings.collect::<Result<_, _>>()?;
        Ok(Stage { entry, bindings })
    }

    fn uniform(&mut self, block: Block, given: Vec<Vec<Formula>>) -> Bound {
        let known = self.blocks.iter().position(|known| *known == block);
        let block = known.unwrap_or_else(|| {
            self.blocks.push(block);
            self.blocks.len() - 1
        });
        Bound::Uniform { block, given }
    }

    /// What fills a uniform member. If the manifest does, its formulas join `given`.
    fn fill(
        &mut self,
        Field { name, layout, input, .. }: &Field,
        shader: usize,
        given: &mut Vec<Vec<Formula>>,
        at: &Location,
        scope: &Scope,
    ) -> Result<Fill, Diagnostic> {
        let (_, members) = &mut self.shaders[shader];
        let amounts = if let Some(amounts) = scope.values.get(name.as_str()) {
            amounts.iter().for_each(|amount| _ = self.unmatched.shift_remove(&amount.location));
            members.set.insert(name.clone());
            amounts.clone()
        } else if let Some(local) = scope.local(name) {
            members.taken.insert(name.clone(), ("an index or an argument", local.location.clone()));
            local.amounts(&local.location)
        } else if let Some(entry) = self.names.lets.get(name) {
            self.names.amounts(&entry.value, &Scope { document: &entry.document, ..scope.clone() })?
        } else if let Some(scene) =
            self.names.scenes.iter().find(|scene| scene.numbers.contains(&name.as_str()))
        {
            members
                .taken
                .insert(name.clone(), ("a scene's number", self.manifest.scenes[scene.name].clone()));
            return Ok(Fill::Scene(self.names.scene_number(name).expect("the scene feeds it")));
        } else {
            return Ok(input.map_or_else(|| Fill::Param(name.clone()), Fill::Input));
        };
        let room = match layout {
            Layout::Scalar(_) => 1,
            Layout::Vector(_, len) => *len,
            _ => 0,
        };
        if amounts.len() != room {
            let message =
                format!("the manifest gives `{name}` {} numbers, and it has room for {room}", amounts.len());
            let places = amounts.first().map(|amount| format!("they are given at {}", amount.location));
            return Err(at.error(message).notes(places));
        }
        given.push(amounts.into_iter().map(|amount| amount.formula).collect());
        Ok(Fill::Given)
    }

    /// What a variable is bound to, and the place that says so.
    fn bound_to(&mut self, binding: &Binding, scope: &Scope) -> Result<(Reference, Location), Diagnostic> {
        let (name, at) = match scope.bind.get(binding.name.as_str()) {
            Some((bind, at)) => (bind.resource(), at),
            None => (binding.name.as_str(), &binding.location),
        };
        self.unmatched.shift_remove(at);
        Ok((self.refer(name, Some(&binding.resource), scope, at)?, at.clone()))
    }

    fn resource(&mut self, binding: &Binding, scope: &Scope) -> Result<Bound, Diagnostic> {
        let (reference, at) = self.bound_to(binding, scope)?;
        self.resources.attach(reference.resource, binding, &at)?;
        let (writable, written) = match binding.resource {
            shader::Resource::Storage { writable, written, .. } => (writable, written),
            shader::Resource::StorageTexture { access, .. } => {
                [access.contains(naga::StorageAccess::STORE); 2].into()
            }
            shader::Resource::Texture { kind, sampled, .. } => {
                if sampled && kind != naga::ScalarKind::Float {
                    let message = format!("a sampler cannot read the whole numbers in `{}`", binding.name);
                    return Err(binding.location.error(message).note("use `textureLoad`"));
                }
                // `textureLoad` reads mipmaps too, with no sampler to ask for them.
                self.sampling(binding, scope)?;
                (false, false)
            }
            _ => (false, false),
        };
        if written {
            self.resources.write(reference.resource, self.phase, &at)?;
        }
        Ok(Bound::Resource { reference, writable })
    }

    fn sampling(&mut self, texture: &Binding, scope: &Scope) -> Result<Sampling, Diagnostic> {
        let (reference, at) = self.bound_to(texture, scope)?;
        let bind = scope.bind.get(texture.name.as_str()).map(|(bind, _)| *bind);
        self.resources.sampling(reference.resource, bind, &at)
    }
}
