//! Cuts a module into one per entry point, and lists what each needs bound.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use naga::back::pipeline_constants::process_overrides;
use naga::compact::{KeepUnused, compact};
use naga::valid::{GlobalUse, ModuleInfo};
use naga::{
    AddressSpace, EntryPoint, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, Module,
    ShaderStage, StorageAccess, TypeInner,
};

use super::key::key;
use super::reflect::{Declarations, name_of};
use super::source_map::SourceMap;
use super::validate::{renumber, validate};
use super::{Binding, Entry, Field, Resource, guard, ir, limits, software, stages, uniforms};
use crate::diagnostic::{Diagnostics, Location};
use crate::texture::Dimension;

/// What the entry points of one file have in common.
pub struct Isolator<'a> {
    /// The file's module, less its entry points.
    pub module: &'a Module,
    pub source: Arc<dyn SourceMap>,
    pub declarations: &'a Declarations,
    pub loop_budget: Option<u32>,
}

impl Isolator<'_> {
    pub fn entry(&self, point: EntryPoint) -> Result<Entry, Diagnostics> {
        let (name, stage) = (point.name.clone(), point.stage);
        let first_span = ir::statements(&point.function.body)
            .into_iter()
            .map(|(_, span)| span)
            .find(|span| span.is_defined());
        let location = self.source.locate(self.source.function(&name).or(first_span).unwrap_or_default());
        let mut module = self.isolate(point, &location)?;
        limits::check_entry(&module, &location, &*self.source)?;
        stages::check(&module, &location)?;
        let guard = self.loop_budget.and_then(|budget| guard::install(&mut module, budget));
        let group = u32::from(stage == ShaderStage::Vertex);
        renumber(&mut module, group);
        let info = validate(&module, &*self.source)?;
        limits::check_memory(&module, &info, &*self.source)?;
        let software_refusal = software::refusal(&module, &info, &*self.source);
        let mut resources: Vec<_> =
            module.global_variables.iter().filter(|(_, global)| global.binding.is_some()).collect();
        resources.sort_by_key(|(_, global)| &global.binding);
        let mut members_read = HashSet::new();
        let bind = |(handle, global): (_, &GlobalVariable)| {
            let binding = if guard.as_ref().is_some_and(|guard| guard.buffer == handle) {
                Binding {
                    name: name_of(&module, global),
                    resource: Resource::Guard,
                    location: location.clone(),
                }
            } else {
                self.binding(&module, handle, &info, &mut members_read)?
            };
            Ok((handle, binding))
        };
        let bound = resources.into_iter().map(bind).collect::<Result<_, Diagnostics>>()?;
        let bindings = uniforms::merge(&mut module, bound);
        renumber(&mut module, group);
        let loops = guard.into_iter().flat_map(|guard| guard.loops);
        Ok(Entry {
            name,
            stage,
            location,
            key: key(&module),
            bindings,
            workgroup_size: module.entry_points[0].workgroup_size,
            members_read,
            vertices: stages::vertices(&module),
            loops: loops.map(|span| self.source.locate(span)).collect(),
            software_refusal,
            source: self.source.clone(),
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
        let info = validate(&module, &*self.source)?;
        let resolved = process_overrides(&module, &info, None, &Default::default());
        Ok(resolved.map_err(|error| location.error(error))?.0.into_owned())
    }

    fn binding(
        &self,
        module: &Module,
        handle: Handle<GlobalVariable>,
        info: &ModuleInfo,
        members_read: &mut HashSet<String>,
    ) -> Result<Binding, Diagnostics> {
        let uses = info.get_entry_point(0);
        let global = &module.global_variables[handle];
        let name = name_of(module, global);
        let location = self.source.locate(module.global_variables.get_span(handle));
        let inner = &module.types[global.ty].inner;
        let resource = match (global.space, inner) {
            (AddressSpace::Uniform, _) => {
                let (read, declared) = (bytes_read(module, info, handle), &self.declarations.uniforms[&name]);
                let is_read = |field: &&Field| read.iter().any(|bytes| bytes.contains(&field.offset));
                members_read.extend(declared.iter().filter(is_read).map(|field| field.name.clone()));
                Resource::Uniform {
                    fields: declared
                        .iter()
                        .filter(|field| field.input.is_none() || is_read(field))
                        .cloned()
                        .collect(),
                    size: inner.size(module.to_ctx()) as usize,
                }
            }
            (AddressSpace::Storage { access }, _) => {
                let declared = self.declarations.buffers.iter().find(|(declared, _)| *declared == name);
                let (_, layout) = declared.expect("every storage buffer was reflected");
                Resource::Storage {
                    layout: layout.clone(),
                    writable: access.contains(StorageAccess::STORE),
                    written: uses[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC),
                }
            }
            (_, &TypeInner::Image { dim, arrayed, class }) => match (class, dimension(dim, arrayed)) {
                (ImageClass::Sampled { kind, multi: false }, Some(dimension)) => Resource::Texture {
                    kind,
                    dimension,
                    sampled: uses.sampling_set.iter().any(|pair| pair.image == handle),
                },
                (ImageClass::Storage { format, access }, Some(dimension)) => {
                    Resource::StorageTexture { format, dimension, access }
                }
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

/// The bytes of a uniform that some function may read: those of each member that it names, or else all.
fn bytes_read(module: &Module, info: &ModuleInfo, uniform: Handle<GlobalVariable>) -> Vec<Range<usize>> {
    let whole = || vec![Range { start: 0, end: usize::MAX }];
    let TypeInner::Struct { members, .. } = &module.types[module.global_variables[uniform].ty].inner else {
        return whole();
    };
    let mut named = BTreeSet::new();
    for (function, info) in ir::with_info(module, info) {
        let expressions = &function.expressions;
        let is_uniform =
            |handle| matches!(expressions[handle], Expression::GlobalVariable(global) if global == uniform);
        let (mut uses, mut accesses) = (0, 0);
        for (handle, expression) in expressions.iter() {
            match *expression {
                Expression::AccessIndex { base, index } if is_uniform(base) => {
                    accesses += 1;
                    named.insert(index as usize);
                }
                _ if is_uniform(handle) => uses += info[handle].ref_count,
                _ => {}
            }
        }
        if uses > accesses {
            return whole();
        }
    }
    let start = |index: usize| members.get(index).map_or(usize::MAX, |member| member.offset as usize);
    named.into_iter().map(|index| start(index)..start(index + 1)).collect()
}

fn dimension(dimension: ImageDimension, arrayed: bool) -> Option<Dimension> {
    match (dimension, arrayed) {
        (ImageDimension::D2, false) => Some(Dimension::Flat),
        (ImageDimension::D2, true) => Some(Dimension::Array),
        (ImageDimension::Cube, false) => Some(Dimension::Cube),
        (ImageDimension::D3, false) => Some(Dimension::Volume),
        _ => None,
    }
}

fn unbindable(location: &Location) -> Diagnostics {
    let message = "only buffers, `sampler`, and textures of colours or numbers that are 2d, 2d_array, cube or 3d can be bound";
    location.error(message).into()
}
