//! One item of a manifest's list to a pass: picks the entry points, and says how much work they do and where.

use std::sync::Arc;

use naga::ShaderStage;
use toml::Spanned;

use super::loader::Loader;
use super::pipeline;
use super::plan::*;
use super::scope::Scope;
use super::written::{Clear, PassItem, TargetNames};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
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
        entry: &PassItem,
        at: &Location,
        scope: &Scope,
    ) -> Result<Pass, Diagnostics> {
        let path = scope.document.locate(file, self.files)?;
        let index = self.shader(&path, scope)?;
        let shader = self.shaders[index].0.clone();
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
        let (mut entries, mut scope) = (vec![main.clone()], scope.clone());
        let work = if main.stage == ShaderStage::Compute {
            self.compute(entry, &main, at, &scope)?
        } else {
            let vertex = pick(&shader, &[ShaderStage::Vertex], entry.vertex.as_ref(), "vertex", at, &scope)?;
            entries.push(vertex.unwrap_or_else(shader::full_screen_vertex));
            self.draw(entry, &main, &entries[1], at, &mut scope)?
        };
        let stem = std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
        let name = scope
            .name
            .or(entry.entry.as_ref().map(|name| name.get_ref().as_str()))
            .unwrap_or(&stem)
            .to_owned();
        let stages =
            entries.into_iter().map(|entry| self.stage(entry, index, &scope)).collect::<Result<_, _>>()?;
        Ok(Pass { name, location: at.clone(), work, stages })
    }

    fn compute(
        &mut self,
        entry: &PassItem,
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
        entry: &PassItem,
        fragment: &shader::Entry,
        vertex: &shader::Entry,
        at: &Location,
        scope: &mut Scope,
    ) -> Result<Work, Diagnostic> {
        if entry.threads.is_some() || entry.workgroups.is_some() {
            return Err(at.error(format!(
                "`{}` is a fragment entry point, so it takes no `threads` or `workgroups`",
                fragment.name
            )));
        }
        let target_at = entry.target.as_ref().map_or(at.clone(), |target| scope.at(target.span()));
        let names = match entry.target.as_ref().map(Spanned::get_ref) {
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
            if entry.multisample {
                return Err(target_at.error("only a 2d target can be multisampled"));
            }
            scope.push(LAYER, 1, &target_at);
        }
        let &PassItem { blend, cull, depth, multisample, .. } = entry;
        let strip = entry.vertices.is_none() && vertex.vertices == 4;
        let raster = Raster { formats, blend, cull, depth, strip, multisample };
        let blamed = if scope.document.is_implied { &fragment.location } else { &target_at };
        pipeline::check_targets(fragment, &names, &raster, blamed)?;
        pipeline::check_stages(vertex, fragment)?;
        Ok(Work::Draw {
            targets,
            vertices: self.names.one_or(vertex.vertices, entry.vertices.as_ref(), scope, at)?,
            instances: self.names.one_or(1, entry.instances.as_ref(), scope, at)?,
            clear: match entry.clear {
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
                .at(name.span())
                .error(format!("there is no such entry point `{name}`; the file has {}", listed()))),
        },
    }
}
