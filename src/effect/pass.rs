//! One entry of a manifest to a pass: picks the entry points, and binds each variable that they use.

use std::sync::Arc;

use naga::ShaderStage;
use toml::Spanned;

use super::formula::Formula;
use super::load::{Loader, Scope};
use super::manifest::{self, Bind, Clear, Entry};
use super::plan::*;
use super::uniforms::{Block, Fill};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::params::{Layout, Scalar};
use crate::shader::{self, Binding, Field, Shader};

impl<'a> Loader<'a> {
    pub fn zero_pass(&mut self, buffer: &Spanned<String>, scope: &Scope) -> Result<Pass, Diagnostic> {
        let location = scope.document.at(buffer.span());
        let bytes = Layout::Scalar(Scalar::U32);
        let reference = self.resources.refer(
            buffer.get_ref(),
            Some(&bytes),
            &mut self.names,
            &scope.indices,
            &location,
        )?;
        self.resources.write(reference.resource, scope.phase, &location)?;
        let Resource { name, kind: ResourceKind::Buffer { .. }, .. } =
            &self.resources.all[reference.resource]
        else {
            return Err(location.error("`zero` takes a buffer; a pass that draws to a target can `clear` it"));
        };
        let name = scope.name.map_or_else(|| format!("zero {name}"), str::to_owned);
        Ok(Pass { name, location, work: Work::Zero(reference), stages: Vec::new() })
    }

    pub fn shader_pass(
        &mut self,
        file: &Spanned<String>,
        entry: &Entry,
        at: &Location,
        scope: &Scope,
    ) -> Result<Pass, Diagnostics> {
        let path = scope.document.locate(file, self.files)?;
        let shader = self.shader(&path)?;
        let computes = entry.threads.is_some() || entry.workgroups.is_some();
        let draws = !computes && shader.entries.iter().any(|entry| entry.stage == ShaderStage::Fragment);
        let wanted = match entry.entry {
            Some(_) => &[ShaderStage::Fragment, ShaderStage::Compute][..],
            None if draws => &[ShaderStage::Fragment],
            None => &[ShaderStage::Compute],
        };
        let main = pick(&shader, wanted, entry.entry.as_ref(), "entry", at, scope)?;
        let main = main.ok_or_else(|| {
            let stage = if computes { "compute" } else { "fragment" };
            at.error(format!("`{file}` has no `@{stage}` entry point"))
        })?;
        let mut entries = vec![main.clone()];
        let work = if main.stage == ShaderStage::Compute {
            self.compute(entry, &main, at, scope)?
        } else {
            let vertex = pick(&shader, &[ShaderStage::Vertex], entry.vertex.as_ref(), "vertex", at, scope)?;
            entries.push(vertex.unwrap_or_else(shader::full_screen_vertex));
            self.draw(entry, &main, &entries[1], at, scope)?
        };
        let stem = std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
        let name = scope
            .name
            .or(entry.entry.as_ref().map(|name| name.get_ref().as_str()))
            .unwrap_or(&stem)
            .to_owned();
        let stages = entries.into_iter().map(|entry| self.stage(entry, scope)).collect::<Result<_, _>>()?;
        Ok(Pass { name, location: at.clone(), work, stages })
    }

    fn compute(
        &mut self,
        entry: &Entry,
        main: &shader::Entry,
        at: &Location,
        scope: &Scope,
    ) -> Result<Work, Diagnostic> {
        if entry.target.is_some() || entry.vertices.is_some() || entry.instances.is_some() {
            let message = format!(
                "`{}` is a compute entry point, so it takes no `target`, `vertices` or `instances`",
                main.name
            );
            return Err(at.error(message).note("it writes a target through a storage texture"));
        }
        let (counts, per_workgroup) = match (&entry.threads, &entry.workgroups) {
            (Some(threads), None) => {
                (self.names.amounts(scope.document, threads, &scope.indices)?, main.workgroup_size)
            }
            (None, Some(groups)) => (self.names.amounts(scope.document, groups, &scope.indices)?, [1; 3]),
            (None, None) => (
                self.names.exactly(scope.document, None, ["width", "height"], &[], at)?.into(),
                main.workgroup_size,
            ),
            (Some(_), Some(_)) => return Err(at.error("a pass takes `threads` or `workgroups`, not both")),
        };
        if !(1..=3).contains(&counts.len()) {
            return Err(at.error("a compute pass takes one to three counts"));
        }
        Ok(Work::Compute { counts, per_workgroup })
    }

    fn draw(
        &mut self,
        entry: &Entry,
        fragment: &shader::Entry,
        vertex: &shader::Entry,
        at: &Location,
        scope: &Scope,
    ) -> Result<Work, Diagnostic> {
        if entry.threads.is_some() || entry.workgroups.is_some() {
            return Err(at.error(format!(
                "`{}` is a fragment entry point, so it takes no `threads` or `workgroups`",
                fragment.name
            )));
        }
        let target_at = entry.target.as_ref().map_or(at.clone(), |target| scope.document.at(target.span()));
        let names = match entry.target.as_ref().map(Spanned::get_ref) {
            None => vec![PICTURE],
            Some(manifest::Names::One(name)) => vec![name.as_str()],
            Some(manifest::Names::Many(names)) => names.iter().map(String::as_str).collect(),
        };
        if names.is_empty() || names.len() > fragment.outputs {
            let message = format!(
                "`{}` returns {} colours for {} targets",
                fragment.name,
                fragment.outputs,
                names.len()
            );
            return Err(target_at.error(message).note(format!("it is declared at {}", fragment.location)));
        }
        let (mut targets, mut formats) = (Vec::new(), Vec::new());
        for name in names {
            let target = self.resources.refer(name, None, &mut self.names, &scope.indices, &target_at)?;
            let ResourceKind::Target { format, .. } = self.resources.all[target.resource].kind else {
                return Err(target_at.error(format!("`{name}` is not a target")));
            };
            self.resources.write(target.resource, scope.phase, &target_at)?;
            targets.push(target);
            formats.push(format);
        }
        let strip = entry.vertices.is_none() && vertex.vertices == 4;
        Ok(Work::Draw {
            targets,
            vertices: self.amount(entry.vertices.as_ref(), &vertex.vertices.to_string(), scope, at)?,
            instances: self.amount(entry.instances.as_ref(), "1", scope, at)?,
            clear: match entry.clear {
                None if scope.phase == Phase::Draw => Clearing::First,
                None | Some(Clear::Whether(false)) => Clearing::Never,
                Some(Clear::Whether(true)) => Clearing::To([0.0; 4]),
                Some(Clear::To(color)) => Clearing::To(color),
            },
            raster: Raster { formats, blend: entry.blend, cull: entry.cull, depth: entry.depth, strip },
        })
    }

    fn stage(&mut self, entry: Arc<shader::Entry>, scope: &Scope) -> Result<Stage, Diagnostic> {
        let bindings = entry.bindings.iter().map(|binding| match &binding.resource {
            shader::Resource::Uniform { fields, size } => {
                self.uniform(fields, vec![0; *size], &binding.location, scope)
            }
            shader::Resource::Literals(bytes) => self.uniform(&[], bytes.clone(), &binding.location, scope),
            shader::Resource::Guard => Ok(Bound::Guard),
            shader::Resource::Sampler { texture } => {
                let texture = entry.bindings.iter().find(|other| Some(&other.name) == texture.as_ref());
                Ok(Bound::Sampler(
                    texture.map(|texture| self.sampling(texture, scope)).transpose()?.unwrap_or_default(),
                ))
            }
            _ => self.resource(binding, scope),
        });
        let bindings = bindings.collect::<Result<_, _>>()?;
        Ok(Stage { entry, bindings })
    }

    fn uniform(
        &mut self,
        fields: &[Field],
        initial: Vec<u8>,
        at: &Location,
        scope: &Scope,
    ) -> Result<Bound, Diagnostic> {
        let mut block = Block { initial, fields: Vec::new() };
        let mut given = Vec::new();
        for Field { name, offset, layout, input } in fields {
            let fill = if let Some(formulas) = self.given(name, at, scope)? {
                let wanted = match layout {
                    Layout::Scalar(_) => 1,
                    Layout::Vector(_, len) => *len,
                    _ => 0,
                };
                if formulas.len() != wanted {
                    let message = format!(
                        "the manifest gives `{name}` {} numbers, and it has room for {wanted}",
                        formulas.len()
                    );
                    return Err(at.error(message));
                }
                given.push(formulas);
                Fill::Given
            } else {
                let fed = self.names.scene_number(name).map(Fill::Scene);
                fed.or(input.map(Fill::Input)).unwrap_or_else(|| Fill::Param(name.clone()))
            };
            block.fields.push((*offset, layout.clone(), fill));
        }
        let known = self.blocks.iter().position(|known| *known == block);
        let block = known.unwrap_or_else(|| {
            self.blocks.push(block);
            self.blocks.len() - 1
        });
        Ok(Bound::Uniform { block, given })
    }

    /// The formulas with which the manifest fills a uniform member, if it does.
    fn given(
        &mut self,
        name: &str,
        at: &Location,
        scope: &Scope,
    ) -> Result<Option<Vec<Formula>>, Diagnostic> {
        let amounts = if let Some(amounts) = scope.values.get(name) {
            amounts.iter().for_each(|amount| _ = self.unmatched.shift_remove(&amount.location));
            amounts.clone()
        } else if scope.indices.contains(&name) {
            vec![self.names.parse(name, &scope.indices, at)?]
        } else if let Some((document, numbers)) = self.names.lets.get(name) {
            self.names.amounts(document, numbers, &scope.indices)?
        } else {
            return Ok(None);
        };
        Ok(Some(amounts.into_iter().map(|amount| amount.formula).collect()))
    }

    /// What a variable is bound to, and the place that says so.
    fn refer(&mut self, binding: &Binding, scope: &Scope) -> Result<(Reference, Location), Diagnostic> {
        let (name, at) = match scope.bind.get(binding.name.as_str()) {
            Some((Bind::Name(from) | Bind::Sampled { from, .. }, at)) => (from.as_str(), at),
            // A lone compute shader has nothing but the picture to write, whatever it calls it.
            None if scope.document.text.is_empty()
                && matches!(binding.resource, shader::Resource::StorageTexture { .. }) =>
            {
                (PICTURE, &binding.location)
            }
            None => (binding.name.as_str(), &binding.location),
        };
        self.unmatched.shift_remove(at);
        let layout = match &binding.resource {
            shader::Resource::Storage { layout, .. } => Some(layout),
            _ => None,
        };
        Ok((self.resources.refer(name, layout, &mut self.names, &scope.indices, at)?, at.clone()))
    }

    fn resource(&mut self, binding: &Binding, scope: &Scope) -> Result<Bound, Diagnostic> {
        let (reference, at) = self.refer(binding, scope)?;
        self.resources.attach(reference.resource, binding, &at)?;
        let (writable, written) = match binding.resource {
            shader::Resource::Storage { writable, written, .. } => (writable, written),
            shader::Resource::StorageTexture { access, .. } => {
                [access.contains(naga::StorageAccess::STORE); 2].into()
            }
            _ => (false, false),
        };
        if written {
            self.resources.write(reference.resource, scope.phase, &at)?;
        }
        Ok(Bound::Resource { reference, writable })
    }

    fn sampling(&mut self, texture: &Binding, scope: &Scope) -> Result<Sampling, Diagnostic> {
        let (reference, _) = self.refer(texture, scope)?;
        let own = match self.resources.all[reference.resource].kind {
            ResourceKind::Target { sampling, .. } | ResourceKind::Image { sampling, .. } => sampling,
            ResourceKind::Buffer { .. } => Sampling::default(),
        };
        Ok(match scope.bind.get(texture.name.as_str()) {
            Some((Bind::Sampled { filter, wrap, .. }, _)) => own.with(*filter, *wrap),
            _ => own,
        })
    }
}

/// The entry point that the manifest's `key` names, or else the only one of those stages.
fn pick(
    shader: &Shader,
    stages: &[ShaderStage],
    name: Option<&Spanned<String>>,
    key: &str,
    at: &Location,
    scope: &Scope,
) -> Result<Option<Arc<shader::Entry>>, Diagnostic> {
    let entries: Vec<_> = shader.entries.iter().filter(|entry| stages.contains(&entry.stage)).collect();
    let listed = || entries.iter().map(|entry| format!("`{}`", entry.name)).collect::<Vec<_>>().join(", ");
    match (name, entries.as_slice()) {
        (None, [] | [_]) => Ok(entries.first().copied().cloned()),
        (None, _) => Err(
            at.error(format!("choose one of the entry points {} with `{key}` in an `effect.toml`", listed()))
        ),
        (Some(name), _) => match entries.iter().find(|entry| entry.name == *name.get_ref()) {
            Some(&entry) => Ok(Some(entry.clone())),
            None => Err(scope
                .document
                .at(name.span())
                .error(format!("there is no such entry point `{name}`; the file has {}", listed()))),
        },
    }
}
