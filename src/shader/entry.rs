//! Cuts a module into one per entry point, and lists what each needs bound.

use naga::back::pipeline_constants::process_overrides;
use naga::compact::{KeepUnused, compact};
use naga::valid::{GlobalUse, ModuleInfo};
use naga::{
    AddressSpace, EntryPoint, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, Module,
    ShaderStage, StorageAccess, TypeInner,
};

use super::key::key;
use super::parsed::SourceMap;
use super::reflect::{Declarations, name_of};
use super::validate::{renumber, validate};
use super::{Binding, Entry, Resource, guard, ir, limits, literals, stages, uniforms};
use crate::diagnostic::{Diagnostics, Location};

/// What the entry points of one file have in common.
pub struct Shared<'a> {
    /// The file's module, less its entry points.
    pub module: &'a Module,
    pub source: &'a dyn SourceMap,
    pub declarations: &'a Declarations,
    pub loop_budget: Option<u32>,
    /// The values of the lifted literals, if there are any.
    pub literals: Option<&'a [u8]>,
}

impl Shared<'_> {
    pub fn entry(&self, point: EntryPoint) -> Result<Entry, Diagnostics> {
        let (name, stage) = (point.name.clone(), point.stage);
        let first_span = ir::statements(&point.function.body)
            .into_iter()
            .map(|(_, span)| span)
            .find(|span| span.is_defined());
        let location = self.source.locate(self.source.function(&name).or(first_span).unwrap_or_default());
        let mut module = self.isolate(point, &location)?;
        limits::check_entry(&module, &location, self.source)?;
        stages::check(&module, &location)?;
        // One edited file can make any loop endless, through what it passes or returns.
        let budget = self.loop_budget.filter(|_| !self.source.is_pristine());
        let guard = budget.and_then(|budget| guard::install(&mut module, budget));
        let group = u32::from(stage == ShaderStage::Vertex);
        renumber(&mut module, group);
        let info = validate(&module, self.source)?;
        limits::check_memory(&module, &info, self.source)?;
        let software_refusal = limits::software_refusal(&module, &info, self.source);
        let mut resources: Vec<_> =
            module.global_variables.iter().filter(|(_, global)| global.binding.is_some()).collect();
        resources.sort_by_key(|(_, global)| &global.binding);
        let bind = |(handle, global)| match &guard {
            Some(guard) if guard.buffer == handle => Ok((
                handle,
                Binding {
                    name: name_of(&module, global),
                    resource: Resource::Guard,
                    location: location.clone(),
                },
            )),
            _ => self.binding(&module, handle, &info).map(|binding| (handle, binding)),
        };
        let bound = resources.into_iter().map(bind).collect::<Result<_, _>>()?;
        let bindings = uniforms::merge(&mut module, bound);
        renumber(&mut module, group);
        Ok(Entry {
            name,
            stage,
            location,
            key: key(&module),
            bindings,
            workgroup_size: module.entry_points[0].workgroup_size,
            outputs: stages::outputs(&module),
            vertices: stages::vertices(&module),
            loops: guard
                .iter()
                .flat_map(|guard| &guard.loops)
                .map(|span| self.source.locate(*span))
                .collect(),
            software_refusal,
            module,
        })
    }

    /// A module of just what the entry point uses, with each `override` at its default.
    fn isolate(&self, point: EntryPoint, location: &Location) -> Result<Module, Diagnostics> {
        let mut module = self.module.clone();
        module.entry_points.push(point);
        // Compaction keeps every constant that has a name.
        module.constants.iter_mut().for_each(|(_, constant)| constant.name = None);
        compact(&mut module, KeepUnused::No);
        if module.overrides.is_empty() {
            return Ok(module);
        }
        if let Some((handle, _)) = module.overrides.iter().find(|(_, constant)| constant.init.is_none()) {
            let message = "an `override` needs a value here; for one that changes, use a uniform";
            return Err(self.source.locate(module.overrides.get_span(handle)).error(message).into());
        }
        let info = validate(&module, self.source)?;
        let resolved = process_overrides(&module, &info, None, &Default::default());
        Ok(resolved.map_err(|error| location.error(error))?.0.into_owned())
    }

    fn binding(
        &self,
        module: &Module,
        handle: Handle<GlobalVariable>,
        info: &ModuleInfo,
    ) -> Result<Binding, Diagnostics> {
        let uses = info.get_entry_point(0);
        let global = &module.global_variables[handle];
        let name = name_of(module, global);
        let location = self.source.locate(module.global_variables.get_span(handle));
        let inner = &module.types[global.ty].inner;
        let resource = match (global.space, inner) {
            _ if let Some(bytes) = self.literals.filter(|_| name == literals::BUFFER) => {
                Resource::Literals(bytes.to_vec())
            }
            (AddressSpace::Uniform, _) => Resource::Uniform {
                fields: self.declarations.uniforms[&name]
                    .iter()
                    .filter(|field| field.input.is_none() || reads(module, info, handle, field.offset))
                    .cloned()
                    .collect(),
                size: inner.size(module.to_ctx()) as usize,
            },
            (AddressSpace::Storage { access }, _) => {
                let declared = self.declarations.buffers.iter().find(|(declared, _)| *declared == name);
                let (_, layout) = declared.expect("every storage buffer was reflected");
                Resource::Storage {
                    layout: layout.clone(),
                    writable: access.contains(StorageAccess::STORE),
                    written: uses[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC),
                }
            }
            (_, &TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class }) => match class {
                ImageClass::Sampled { kind, multi: false } => Resource::Texture {
                    kind,
                    sampled: uses.sampling_set.iter().any(|pair| pair.image == handle),
                },
                ImageClass::Storage { format, access } => Resource::StorageTexture { format, access },
                _ => return Err(unbindable(&location)),
            },
            (_, TypeInner::Sampler { comparison: false }) => {
                let images =
                    uses.sampling_set.iter().filter(|pair| pair.sampler == handle).map(|pair| pair.image);
                Resource::Sampler {
                    texture: images.min().map(|image| name_of(module, &module.global_variables[image])),
                }
            }
            _ => return Err(unbindable(&location)),
        };
        Ok(Binding { name, resource, location })
    }
}

/// Whether any function may read the member at `offset` of a uniform.
fn reads(module: &Module, info: &ModuleInfo, uniform: Handle<GlobalVariable>, offset: usize) -> bool {
    let TypeInner::Struct { members, .. } = &module.types[module.global_variables[uniform].ty].inner else {
        return true;
    };
    ir::with_info(module, info).any(|(function, info)| {
        let expressions = &function.expressions;
        let is_uniform = |handle| matches!(expressions[handle], Expression::GlobalVariable(global) if global == uniform);
        let uses: usize = expressions.iter().filter(|(handle, _)| is_uniform(*handle)).map(|(handle, _)| info[handle].ref_count).sum();
        let is_other_member = |expression: &Expression| {
            matches!(*expression, Expression::AccessIndex { base, index } if is_uniform(base) && members[index as usize].offset as usize != offset)
        };
        uses > expressions.iter().filter(|(_, expression)| is_other_member(expression)).count()
    })
}

fn unbindable(location: &Location) -> Diagnostics {
    location.error("only buffers, `texture_2d`, `texture_storage_2d` and `sampler` can be bound").into()
}
