//! An effect's targets, buffers and images, and what the shaders that bind them say of them.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use indexmap::IndexMap;

use super::declare::{IMAGE_SAMPLING, LEVEL, declare};
use super::load::Scope;
use super::manifest::{Manifest, Named};
use super::names::{Locals, Names, leaves};
use super::plan::*;
use super::written::{Bind, Declared, Image, Target};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, suggestion};
use crate::files::Files;
use crate::params::{Kind, Layout, Schema};
use crate::shader;
use crate::texture::{Dimension, Request, Source};

/// How Shadertoy's channels are named. One without an input is black there, and shaders rely on it.
const CHANNEL: &str = "iChannel";

pub struct Resources {
    pub all: IndexVec<ResourceId, Resource>,
    pub warnings: Diagnostics,
    /// The `file` parameters that a lone shader's textures have become.
    pub params: IndexMap<String, Schema>,
    is_lone: bool,
    /// Images that will take their dimension from the first variable that is bound to them.
    shapeless: Vec<String>,
    /// What draw passes write, to be held against what lasts once all phases are read.
    drawn: Vec<(ResourceId, Location)>,
}

impl Resources {
    pub fn declare(manifest: &Manifest, names: &mut Names, files: &dyn Files) -> Result<Self, Diagnostic> {
        let (mut all, mut shapeless) = (IndexVec::new(), Vec::new());
        if !manifest.resources.contains_key(PICTURE) {
            let (document, value) = (manifest.document.clone(), Declared::Target(Target::default()));
            all.push(declare(
                PICTURE,
                &Named { location: document.at(0..0), document, value },
                names,
                files,
            )?);
        }
        for (name, declared) in &manifest.resources {
            all.push(declare(name, declared, names, files)?);
            if let Declared::Image(Image { dimension: None, .. }) = declared.value {
                shapeless.push(name.clone());
            }
        }
        let is_lone = manifest.document.is_implied;
        Ok(Self { all, warnings: Vec::new(), params: IndexMap::new(), is_lone, shapeless, drawn: Vec::new() })
    }

    /// The variables that would get a texture that is not flat, for a language whose channels have no type.
    pub fn dimensions(&self, scope: &Scope) -> BTreeMap<String, Dimension> {
        let declared = self.all.iter().map(|resource| resource.name.as_str());
        let variables =
            declared.chain(scope.bind.keys().copied()).chain(scope.locals.resources.keys().copied());
        let dimension = |variable: &str| {
            let (name, _) =
                split_level(scope.bind.get(variable).map_or(variable, |(bind, _)| bind.resource()));
            let given = scope.locals.resources.get(name).map(|argument| &self.all[argument.resource]);
            match given.or_else(|| self.all.iter().find(|resource| resource.name == name))?.kind {
                ResourceKind::Target { dimension, .. }
                | ResourceKind::Image { request: Request { dimension, .. }, .. } => {
                    (dimension != Dimension::Flat).then(|| (variable.to_owned(), dimension))
                }
                ResourceKind::Buffer { .. } => None,
            }
        };
        variables.filter_map(dimension).collect()
    }

    /// What `text` gives a group as an argument, if it names a declared resource. The level may be left open.
    pub fn argument(
        &self,
        text: &str,
        names: &mut Names,
        locals: &Locals,
        at: &Location,
    ) -> Result<Option<Reference>, Diagnostic> {
        let (name, level) = split_level(text);
        let is_declared = |resource: &Resource| match resource.kind {
            ResourceKind::Buffer { contents: Contents::List(_) | Contents::Scene(_), .. } => false,
            _ => resource.name == name && locals.get(name).is_none(),
        };
        let declared = self.all.position(is_declared).map(|resource| Reference { resource, level: None });
        let found = locals.resources.get(name).cloned().or(declared);
        found.map(|found| self.at_level(found, level, names, locals, at)).transpose()
    }

    /// Reads `name` or `name[level]`, for a shader's `variable` or else to be drawn to.
    pub fn refer(
        &mut self,
        text: &str,
        variable: Option<&shader::Resource>,
        names: &mut Names,
        locals: &Locals,
        at: &Location,
    ) -> Result<Reference, Diagnostic> {
        let (name, level) = split_level(text);
        let found = match locals.resources.get(name) {
            Some(argument) => argument.clone(),
            None => Reference { resource: self.named(name, variable, names, at)?, level: None },
        };
        let reference = self.at_level(found, level, names, locals, at)?;
        if reference.level.is_some() || self.all[reference.resource].levels.is_none() {
            Ok(reference)
        } else if locals.get(LEVEL).is_some() {
            self.at_level(reference, Some(LEVEL), names, locals, at)
        } else {
            Err(at.error(format!("`{name}` has levels; bind one, as in `{name}[0]`")))
        }
    }

    fn at_level(
        &self,
        reference: Reference,
        level: Option<&str>,
        names: &mut Names,
        locals: &Locals,
        at: &Location,
    ) -> Result<Reference, Diagnostic> {
        let Resource { name, levels, .. } = &self.all[reference.resource];
        match (level, levels, &reference.level) {
            (None, ..) => Ok(reference),
            (Some(level), Some(_), None) => {
                Ok(Reference { level: Some(names.parse(level, locals, at)?), ..reference })
            }
            (Some(_), Some(_), Some(_)) => Err(at.error(format!("this is one level of `{name}` already"))),
            (Some(_), None, _) => Err(at.error(format!("`{name}` has no levels"))),
        }
    }

    /// A variable may also mean what no manifest declares: a scene's buffer, a list, or a lone shader's image.
    fn named(
        &mut self,
        name: &str,
        variable: Option<&shader::Resource>,
        names: &Names,
        at: &Location,
    ) -> Result<ResourceId, Diagnostic> {
        use shader::Resource::{Storage, StorageTexture, Texture};
        let fits = |resource: &Resource| match (&resource.kind, variable) {
            // A list is packed once for each way that shaders see it.
            (ResourceKind::Buffer { contents: Contents::List(_), layouts }, Some(Storage { layout, .. })) => {
                layouts.first() == Some(layout)
            }
            (ResourceKind::Target { .. }, Some(Texture { .. })) => !(self.is_lone && name == PICTURE),
            _ => true,
        };
        let known = self.all.position(|resource| resource.name == name && fits(resource));
        match (known, variable) {
            (Some(resource), _) => Ok(resource),
            (None, Some(Storage { .. })) => Ok(self.add_supplied(name, names, at)),
            (None, Some(&Texture { dimension, .. })) if self.is_lone || name.starts_with(CHANNEL) => {
                Ok(self.add_image(name, dimension, at))
            }
            // A lone compute shader has nothing but the picture to write, whatever it calls it.
            (None, Some(StorageTexture { .. })) if self.is_lone => self.named(PICTURE, variable, names, at),
            (None, _) => {
                let hint = suggestion(name, self.all.iter().map(|resource| resource.name.as_str()));
                let note = format!(
                    "declare it in the effect's `effect.toml`, as `[targets.{name}]` or `[images.{name}]`, or `bind` it to one that is there"
                );
                Err(at.error(format!("nothing is called `{name}`{hint}")).note(note))
            }
        }
    }

    fn add_supplied(&mut self, name: &str, names: &Names, location: &Location) -> ResourceId {
        let fed = names.scene_buffers().find(|fed| *fed == name);
        let contents = fed.map_or_else(|| Contents::List(name.to_owned()), Contents::Scene);
        let kind = ResourceKind::Buffer { contents, layouts: Vec::new() };
        self.add(name, location, kind)
    }

    /// A parameter in a lone shader, and otherwise an empty channel.
    fn add_image(&mut self, name: &str, dimension: Dimension, at: &Location) -> ResourceId {
        if self.is_lone {
            let description = "An image, by its path from the project's root, or a source's name.".to_owned();
            let file = Schema::new(Kind::File { builtin: Vec::new() }, at.clone());
            self.params.insert(name.to_owned(), Schema { description, owned: true, ..file });
        } else {
            let note = format!(
                "give it an image or a target in an `effect.toml`: `bind = {{ {name} = \"photo\" }}`"
            );
            self.warnings.push(at.warning(format!("`{name}` has no input, so it is black")).note(note));
        }
        let blank = if name.starts_with(CHANNEL) { 0 } else { u8::MAX };
        let request = Request { source: Source::None, dimension, flip: false, srgb: false, blank };
        let param = self.is_lone.then(|| name.to_owned());
        self.add(name, at, ResourceKind::Image { param, request, sampling: IMAGE_SAMPLING })
    }

    fn add(&mut self, name: &str, location: &Location, kind: ResourceKind) -> ResourceId {
        self.all.push(Resource {
            name: name.to_owned(),
            location: location.clone(),
            levels: None,
            lasting: false,
            kind,
        })
    }

    /// Checks that a resource can serve a shader's variable, and notes what that asks of it.
    pub fn attach(
        &mut self,
        resource: ResourceId,
        binding: &shader::Binding,
        at: &Location,
    ) -> Result<(), Diagnostic> {
        let Resource { name, kind, .. } = &mut self.all[resource];
        if let (ResourceKind::Image { request, .. }, shader::Resource::Texture { dimension, .. }) =
            (&mut *kind, &binding.resource)
            && let Some(place) = self.shapeless.iter().position(|image| image == name)
        {
            self.shapeless.remove(place);
            request.dimension = *dimension;
        }
        let mismatch = |is: &str| {
            let message = format!("`{name}` is {is}, which does not fit the variable `{}`", binding.name);
            Err(at.error(message).note(format!("the variable is declared at {}", binding.location)))
        };
        match (kind, &binding.resource) {
            (ResourceKind::Buffer { layouts, .. }, shader::Resource::Storage { layout, .. }) => {
                layouts.retain(|known| known != layout || binding.name != *name);
                if !layouts.contains(layout) {
                    layouts.insert(if binding.name == *name { 0 } else { layouts.len() }, layout.clone());
                }
                Ok(())
            }
            (
                ResourceKind::Target { format, dimension, storage, .. },
                shader::Resource::StorageTexture { format: wanted, dimension: seen_as, .. },
            ) if Format::of_storage(*wanted) == Some(*format) && dimension.serves(*seen_as) => {
                *storage = true;
                Ok(())
            }
            (
                ResourceKind::Target { format, dimension, .. },
                shader::Resource::Texture { kind, dimension: seen_as, .. },
            ) if format.scalar() == *kind && dimension.serves(*seen_as) => Ok(()),
            (
                ResourceKind::Image { request, .. },
                shader::Resource::Texture { kind: naga::ScalarKind::Float, dimension: seen_as, .. },
            ) if request.dimension.serves(*seen_as) => Ok(()),
            (ResourceKind::Target { format, dimension, .. }, _) => {
                mismatch(&format!("a {} target of format {}", dimension.name(), format.name()))
            }
            (ResourceKind::Image { request, .. }, _) => {
                mismatch(&format!("a {} image", request.dimension.name()))
            }
            (ResourceKind::Buffer { .. }, _) => mismatch("a buffer"),
        }
    }

    /// How a sampler reads a resource, with what `bind` changes. A target gets mipmaps if that needs them.
    pub fn sampling(
        &mut self,
        resource: ResourceId,
        bind: Option<&Bind>,
        at: &Location,
    ) -> Result<Sampling, Diagnostic> {
        let Resource { name, kind, .. } = &mut self.all[resource];
        let (ResourceKind::Target { sampling, .. } | ResourceKind::Image { sampling, .. }) = *kind else {
            return Ok(Sampling::default());
        };
        let sampling = match bind {
            Some(&Bind::Sampled { filter, wrap, mipmaps, .. }) => sampling.with(filter, wrap, mipmaps),
            _ => sampling,
        };
        if let ResourceKind::Target { format, mipmaps, .. } = kind {
            if sampling.mipmaps && format.scalar() != naga::ScalarKind::Float {
                return Err(at.error(format!("`{name}` holds whole numbers, so it can have no mipmaps")));
            }
            *mipmaps |= sampling.mipmaps;
        }
        Ok(sampling)
    }

    pub fn write(&mut self, resource: ResourceId, phase: Phase, at: &Location) -> Result<(), Diagnostic> {
        let Resource { name, kind, lasting, .. } = &mut self.all[resource];
        if !matches!(
            kind,
            ResourceKind::Target { .. } | ResourceKind::Buffer { contents: Contents::Computed { .. }, .. }
        ) {
            let message =
                format!("`{name}` cannot be written: only what `[targets]` and `[buffers]` declare can");
            return Err(at.error(message));
        }
        match phase {
            _ if matches!(
                kind,
                ResourceKind::Buffer { contents: Contents::Computed { scratch: true, .. }, .. }
            ) => {}
            Phase::Draw => self.drawn.push((resource, at.clone())),
            Phase::Reset | Phase::Step => *lasting = true,
        }
        Ok(())
    }

    pub fn finish(
        self,
        schema: &Schema,
        names: &Names,
    ) -> Result<IndexVec<ResourceId, Resource>, Diagnostic> {
        if let Some((resource, at)) = self.drawn.iter().find(|(resource, _)| self.all[*resource].lasting) {
            let name = &self.all[*resource].name;
            let message =
                format!("a draw pass writes `{name}`, which `reset` or `step` keeps from frame to frame");
            return Err(at.error(message).note("move the pass to `[[step]]`, or draw into another resource"));
        }
        for Resource { kind, location, .. } in &self.all {
            let declared = |path: &str| schema.at(path.split('.')).map(|declared| &declared.kind);
            match kind {
                ResourceKind::Buffer { contents: Contents::List(path), .. }
                    if !matches!(declared(path), Some(Kind::List { .. })) =>
                {
                    let (params, others) = (leaves(schema), self.all.iter().map(|other| other.name.as_str()));
                    let known = others
                        .chain(params.iter().map(String::as_str))
                        .chain(names.scene_buffers().map(|fed| -> &str { fed }));
                    let hint = suggestion(path, known.filter(|name| name != path));
                    let note = format!(
                        "declare it in the effect's `effect.toml` as `[buffers.{path}]`, or write `/// @param` above it to make it a list"
                    );
                    return Err(location
                        .error(format!("there is no buffer or list called `{path}`{hint}"))
                        .note(note));
                }
                ResourceKind::Image { param: Some(path), .. }
                    if !matches!(declared(path), Some(Kind::File { .. })) =>
                {
                    return Err(location.error(format!("`{path}` is not a parameter of type `file`")));
                }
                ResourceKind::Buffer { contents: Contents::Computed { live: Some(live), .. }, layouts }
                    if layouts.first().is_some_and(|layout| !has_member(layout, live)) =>
                {
                    return Err(location.error(format!("this buffer's items have no member `{live}`")));
                }
                _ => {}
            }
        }
        Ok(self.all)
    }
}

fn split_level(text: &str) -> (&str, Option<&str>) {
    match text.trim().strip_suffix(']').and_then(|text| text.split_once('[')) {
        Some((name, level)) => (name.trim(), Some(level)),
        None => (text.trim(), None),
    }
}

fn has_member(layout: &Layout, name: &str) -> bool {
    match layout {
        Layout::Array { item, .. } => has_member(item, name),
        Layout::Struct { members, .. } => members.iter().any(|member| member.name == name),
        _ => false,
    }
}
