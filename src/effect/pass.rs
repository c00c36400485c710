//! One item of a manifest's list to a pass: picks the entry points, and says how much work they do and where.

use std::sync::Arc;

use naga::ShaderStage;
use toml::Spanned;

use super::loader::Loader;
use super::pipeline;
use super::plan::*;
use super::scope::Scope;
use super::written::{Clear, PassItem, TargetNames};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::params::{Layout, Scalar};
use crate::shader::{self, Shader};
use crate::texture::Dimension;

/// The index of a pass that draws each layer of its targets in turn.
const LAYER: &str = "layer";

impl Loader<'_> {
    pub fn zero_pass(&mut self, buffer: &Spanned<String>, scope: &Scope) -> Result<Pass, Diagnostic> {
        let location = scope.at(buffer.span());
        let words =
            shader::Resource::Storage { layout: Layout::Scalar(Scalar::U32), writable: true, written: true };
        let reference = self.refer(buffer.get_ref(), Some(&words), scope, &location)?;
        self.resources.write(reference.resource, self.phase, &location)?;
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
        item: &PassItem,
        scope: &Scope,
    ) -> Result<Pass, Diagnostics> {
        let at = &scope.location;
        let path = scope.document.locate(file, self.files)?;
        let index = self.shader(&path, scope)?;
        let shader = self.shaders[index].0.clone();
        let computes = item.threads.is_some() || item.workgroups.is_some();
        let draws = !computes && shader.entries.iter().any(|entry| entry.stage == ShaderStage::Fragment);
        let wanted = match item.entry {
            Some(_) => &[ShaderStage::Fragment, ShaderStage::Compute][..],
            None if draws => &[ShaderStage::Fragment],
            None => &[ShaderStage::Compute],
        };
        let main = pick(&shader, wanted, item.entry.as_ref(), "entry", scope)?;
        let main = main.ok_or_else(|| {
            let stage = if computes { "compute" } else { "fragment" };
            at.error(format!("`{file}` has no `@{stage}` entry point"))
        })?;
        let (mut entries, mut scope) = (vec![main.clone()], scope.clone());
        let work = if main.stage == ShaderStage::Compute {
            self.compute(item, &main, &scope)?
        } else {
            let vertex = pick(&shader, &[ShaderStage::Vertex], item.vertex.as_ref(), "vertex", &scope)?;
            entries.push(vertex.unwrap_or_else(shader::full_screen_vertex));
            self.draw(item, &main, &entries[1], &mut scope)?
        };
        let stem = std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
        let entry_name = item.entry.as_ref().map(|name| name.get_ref().as_str());
        let name = scope.name.or(entry_name).unwrap_or(&stem).to_owned();
        let stages =
            entries.into_iter().map(|entry| self.stage(entry, index, &scope)).collect::<Result<_, _>>()?;
        Ok(Pass { name, location: at.clone(), work, stages })
    }

    fn compute(&mut self, item: &PassItem, main: &shader::Entry, scope: &Scope) -> Result<Work, Diagnostic> {
        let at = &scope.location;
        if item.target.is_some() || item.vertices.is_some() || item.instances.is_some() {
            let reason = "is a compute entry point, so it takes no `target`, `vertices` or `instances`";
            let message = format!("`{}` {reason}", main.name);
            return Err(at.error(message).note("it writes a target through a storage texture"));
        }
        let (counts, per_workgroup) = match (&item.threads, &item.workgroups) {
            (Some(threads), None) => (self.names.amounts(threads, scope)?, main.workgroup_size),
            (None, Some(groups)) => (self.names.amounts(groups, scope)?, [1; 3]),
            (None, None) => (self.names.sides(at).into(), main.workgroup_size),
            (Some(_), Some(_)) => return Err(at.error("a pass takes `threads` or `workgroups`, not both")),
        };
        if !(1..=3).contains(&counts.len()) {
            return Err(at.error("a compute pass takes one to three counts"));
        }
        Ok(Work::Compute { counts, per_workgroup })
    }

    fn draw(
        &mut self,
        item: &PassItem,
        fragment: &shader::Entry,
        vertex: &shader::Entry,
        scope: &mut Scope,
    ) -> Result<Work, Diagnostic> {
        if item.threads.is_some() || item.workgroups.is_some() {
            let reason = "is a fragment entry point, so it takes no `threads` or `workgroups`";
            return Err(scope.location.error(format!("`{}` {reason}", fragment.name)));
        }
        let target_at = item.target.as_ref().map_or(scope.location.clone(), |target| scope.at(target.span()));
        let names = match item.target.as_ref().map(Spanned::get_ref) {
            None => vec![PICTURE],
            Some(TargetNames::One(name)) => vec![name.as_str()],
            Some(TargetNames::Many(names)) => names.iter().map(String::as_str).collect(),
        };
        let (mut targets, mut formats, mut layered) = (Vec::new(), Vec::new(), false);
        for name in &names {
            let target = self.refer(name, None, scope, &target_at)?;
            let ResourceKind::Target { format, dimension, .. } = self.resources.all[target.resource].kind
            else {
                return Err(target_at.error(format!("`{name}` is not a target")));
            };
            self.resources.write(target.resource, self.phase, &target_at)?;
            targets.push(target);
            formats.push(format);
            layered |= dimension != Dimension::Flat;
        }
        if layered {
            if item.multisample {
                return Err(target_at.error("only a 2d target can be multisampled"));
            }
            scope.push(LAYER, 1, &target_at);
        }
        let &PassItem { blend, cull, depth, multisample, .. } = item;
        let strip = item.vertices.is_none() && vertex.vertices == 4;
        let raster = Raster { formats, blend, cull, depth, strip, multisample };
        let blamed = if scope.document.is_implied { &fragment.location } else { &target_at };
        pipeline::check_targets(fragment, &names, &raster, blamed)?;
        pipeline::check_stages(vertex, fragment)?;
        Ok(Work::Draw {
            targets,
            vertices: self.names.one_or(vertex.vertices, item.vertices.as_ref(), scope)?,
            instances: self.names.one_or(1, item.instances.as_ref(), scope)?,
            clear: match item.clear {
                None if self.phase == Phase::Draw => Clearing::First,
                None | Some(Clear::Whether(false)) => Clearing::Never,
                Some(Clear::Whether(true)) => Clearing::To([0.0; 4]),
                Some(Clear::To(color)) => Clearing::To(color),
            },
            raster,
            layered,
        })
    }
}

/// The entry point that the manifest's `key` names, or else the only one of those stages.
fn pick(
    shader: &Shader,
    stages: &[ShaderStage],
    name: Option<&Spanned<String>>,
    key: &str,
    scope: &Scope,
) -> Result<Option<Arc<shader::Entry>>, Diagnostic> {
    let entries: Vec<_> = shader.entries.iter().filter(|entry| stages.contains(&entry.stage)).collect();
    let listed = || entries.iter().map(|entry| format!("`{}`", entry.name)).collect::<Vec<_>>().join(", ");
    let Some(name) = name else {
        let choose =
            || format!("choose one of the entry points {} with `{key}` in an `effect.toml`", listed());
        return if entries.len() > 1 {
            Err(scope.location.error(choose()))
        } else {
            Ok(entries.first().copied().cloned())
        };
    };
    let found = entries.iter().find(|entry| entry.name == *name.get_ref());
    let missing = || format!("there is no such entry point `{name}`; the file has {}", listed());
    found.map(|&entry| Some(entry.clone())).ok_or_else(|| scope.at(name.span()).error(missing()))
}
