//! An effect's targets, buffers and images, and what the shaders that bind them say of them.

use index_vec::IndexVec;
use indexmap::IndexMap;

use super::declare::{IMAGE_SAMPLING, declare};
use super::manifest::{Definition, Manifest};
use super::names::FormulaNames;
use super::plan::*;
use super::written::{Bind, WrittenImage, WrittenResource, WrittenTarget};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, suggestion};
use crate::files::Files;
use crate::params::{Kind, Layout, Schema};
use crate::shader;
use crate::texture::{Dimension, Request, Source};

/// How Shadertoy's channels are named. One without an input is black there, and shaders rely on it.
const CHANNEL: &str = "iChannel";

pub struct ResourceTable {
    pub all: IndexVec<ResourceId, Resource>,
    pub warnings: Diagnostics,
    /// The `file` parameters that a lone shader's textures have become.
    pub params: IndexMap<String, Schema>,
    is_lone: bool,
    /// Images that will take their dimension from the first variable that is bound to them.
    without_dimension: Vec<String>,
    /// What draw passes write, to be held against what lasts once all phases are read.
    drawn: Vec<(ResourceId, Location)>,
}

impl ResourceTable {
    pub fn declare(
        manifest: &Manifest,
        names: &mut FormulaNames,
        files: &dyn Files,
    ) -> Result<Self, Diagnostic> {
        let (mut all, mut without_dimension) = (IndexVec::new(), Vec::new());
        if !manifest.resources.contains_key(PICTURE) {
            let (document, value) =
                (manifest.document.clone(), WrittenResource::Target(WrittenTarget::default()));
            let picture = Definition { location: document.at(0..0), document, value };
            all.push(declare(PICTURE, &picture, names, files)?);
        }
        for (name, declared) in &manifest.resources {
            all.push(declare(name, declared, names, files)?);
            if let WrittenResource::Image(WrittenImage { dimension: None, .. }) = declared.value {
                without_dimension.push(name.clone());
            }
        }
        let is_lone = manifest.document.is_implied;
        Ok(Self {
            all,
            warnings: Vec::new(),
            params: IndexMap::new(),
            is_lone,
            without_dimension,
            drawn: Vec::new(),
        })
    }

    /// A variable may also mean what no manifest declares: a scene's buffer, a list, or a lone shader's image.
    pub fn named(
        &mut self,
        name: &str,
        variable: Option<&shader::Resource>,
        names: &FormulaNames,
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

    fn add_supplied(&mut self, name: &str, names: &FormulaNames, location: &Location) -> ResourceId {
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

    fn add(&mut self, name: &str, at: &Location, kind: ResourceKind) -> ResourceId {
        self.all.push(Resource {
            name: name.into(),
            location: at.clone(),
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
            && let Some(place) = self.without_dimension.iter().position(|image| image == name)
        {
            self.without_dimension.remove(place);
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
            ) if TargetFormat::of_storage(*wanted) == Some(*format) && dimension.serves(*seen_as) => {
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
        match kind {
            ResourceKind::Buffer { contents: Contents::Computed { scratch: true, .. }, .. } => {}
            ResourceKind::Target { .. }
            | ResourceKind::Buffer { contents: Contents::Computed { .. }, .. } => match phase {
                Phase::Draw => self.drawn.push((resource, at.clone())),
                Phase::Reset | Phase::Step => *lasting = true,
            },
            _ => {
                let reason = "only what `[targets]` and `[buffers]` declare can";
                return Err(at.error(format!("`{name}` cannot be written: {reason}")));
            }
        }
        Ok(())
    }

    pub fn finish(
        self,
        schema: &Schema,
        names: &FormulaNames,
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
                    let (params, others) =
                        (schema.names(""), self.all.iter().map(|other| other.name.as_str()));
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

fn has_member(layout: &Layout, name: &str) -> bool {
    match layout {
        Layout::Array { item, .. } => has_member(item, name),
        Layout::Struct { members, .. } => members.iter().any(|member| member.name == name),
        _ => false,
    }
}
