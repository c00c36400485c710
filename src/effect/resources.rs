//! An effect's targets, buffers and images, and what the shaders that bind them say of them.

use super::manifest::{Declared, Document, Manifest, Target};
use super::names::{Names, leaves};
use super::plan::*;
use crate::diagnostic::{Diagnostic, Diagnostics, Location, suggestion};
use crate::files::Files;
use crate::params::{Kind, Layout, Schema};
use crate::shader;

/// The index that a resource's own size can use.
const LEVEL: &[&str] = &["level"];

pub struct Resources {
    pub all: Vec<Resource>,
    pub warnings: Diagnostics,
    /// What draw passes write, to be held against what lasts once all phases are read.
    drawn: Vec<(usize, Location)>,
}

impl Resources {
    pub fn declare(manifest: &Manifest, names: &mut Names, files: &dyn Files) -> Result<Self, Diagnostic> {
        let mut all = Vec::new();
        if !manifest.resources.contains_key(PICTURE) {
            let document = &manifest.phases.0;
            let picture = Declared::Target(Target::default());
            all.push(declare(PICTURE, document, &document.at(0..0), &picture, names, files)?);
        }
        for (name, (document, (location, declared))) in &manifest.resources {
            all.push(declare(name, document, location, declared, names, files)?);
        }
        Ok(Self { all, warnings: Vec::new(), drawn: Vec::new() })
    }

    /// Reads `name` or `name[level]`. With `layout`, the name may also be a scene's buffer or a list parameter.
    pub fn refer(
        &mut self,
        text: &str,
        layout: Option<&Layout>,
        names: &mut Names,
        indices: &[&str],
        location: &Location,
    ) -> Result<Reference, Diagnostic> {
        let (name, level) = match text.trim().strip_suffix(']').and_then(|text| text.split_once('[')) {
            Some((name, level)) => (name.trim(), Some(names.parse(level, indices, location)?)),
            None => (text.trim(), None),
        };
        let fits = |resource: &Resource| match &resource.kind {
            // A list is packed once for each way that shaders see it.
            ResourceKind::Buffer { contents: Contents::List(_), layouts } => layouts.first() == layout,
            _ => true,
        };
        let resource = match self.all.iter().position(|resource| resource.name == name && fits(resource)) {
            Some(resource) => resource,
            None if layout.is_some() => self.add_supplied(name, names, location),
            None if name.starts_with("iChannel") => self.add_empty_channel(name, location),
            None => {
                let hint = suggestion(name, self.all.iter().map(|resource| resource.name.as_str()));
                let note = format!(
                    "declare it in the effect's `effect.toml`, as `[targets.{name}]` or `[images.{name}]`, or `bind` it to one that is there"
                );
                return Err(location.error(format!("nothing is called `{name}`{hint}")).note(note));
            }
        };
        match (&self.all[resource].levels, &level) {
            (Some(_), None) if indices.contains(&LEVEL[0]) => {
                Ok(Reference { resource, level: Some(names.parse(LEVEL[0], indices, location)?) })
            }
            (Some(_), None) => {
                Err(location.error(format!("`{name}` has levels; bind one, as in `{name}[0]`")))
            }
            (None, Some(_)) => Err(location.error(format!("`{name}` has no levels"))),
            _ => Ok(Reference { resource, level }),
        }
    }

    fn add_supplied(&mut self, name: &str, names: &Names, location: &Location) -> usize {
        let fed = names.scene_buffers().find(|fed| *fed == name);
        let contents = fed.map_or_else(|| Contents::List(name.to_owned()), Contents::Scene);
        let kind = ResourceKind::Buffer { contents, layouts: Vec::new() };
        self.add(name, location, kind)
    }

    /// On Shadertoy a channel without an input is black, and shaders are published that rely on it.
    fn add_empty_channel(&mut self, name: &str, location: &Location) -> usize {
        let note =
            format!("give it an image or a target in an `effect.toml`: `bind = {{ {name} = \"photo\" }}`");
        self.warnings.push(location.warning(format!("`{name}` has no input, so it is black")).note(note));
        self.add(
            name,
            location,
            ResourceKind::Image { file: ImageFile::Black, sampling: Sampling::default() },
        )
    }

    fn add(&mut self, name: &str, location: &Location, kind: ResourceKind) -> usize {
        self.all.push(Resource {
            name: name.to_owned(),
            location: location.clone(),
            levels: None,
            lasting: false,
            kind,
        });
        self.all.len() - 1
    }

    /// Checks that a resource can serve a shader's variable, and notes what that asks of it.
    pub fn attach(
        &mut self,
        resource: usize,
        binding: &shader::Binding,
        at: &Location,
    ) -> Result<(), Diagnostic> {
        let Resource { name, kind, .. } = &mut self.all[resource];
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
                ResourceKind::Target { format, storage, .. },
                shader::Resource::StorageTexture { format: wanted, .. },
            ) if Format::of_storage(*wanted) == Some(*format) => {
                *storage = true;
                Ok(())
            }
            (ResourceKind::Target { format, .. }, shader::Resource::Texture { kind, .. })
                if format.scalar() == *kind =>
            {
                Ok(())
            }
            (ResourceKind::Image { .. }, shader::Resource::Texture { kind: naga::ScalarKind::Float, .. }) => {
                Ok(())
            }
            (ResourceKind::Target { format, .. }, _) => {
                mismatch(&format!("a target of format {}", format.name()))
            }
            (ResourceKind::Image { .. }, _) => mismatch("an image"),
            (ResourceKind::Buffer { .. }, _) => mismatch("a buffer"),
        }
    }

    pub fn write(&mut self, resource: usize, phase: Phase, at: &Location) -> Result<(), Diagnostic> {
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
            Phase::Draw => self.drawn.push((resource, at.clone())),
            Phase::Reset | Phase::Step => *lasting = true,
        }
        Ok(())
    }

    pub fn finish(self, schema: &Schema, names: &Names) -> Result<Vec<Resource>, Diagnostic> {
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
                ResourceKind::Image { file: ImageFile::Param(path), .. }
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

fn declare(
    name: &str,
    document: &Document,
    location: &Location,
    declared: &Declared,
    names: &mut Names,
    files: &dyn Files,
) -> Result<Resource, Diagnostic> {
    let is_plain_target = matches!(declared, Declared::Target(Target { size: None, levels: None, format, .. })
        if format.is_none_or(|format| format.scalar() == naga::ScalarKind::Float));
    if name == PICTURE && !is_plain_target {
        return Err(location.error(
            "`picture` is the target that is shown; it takes a colour format, and no size or levels",
        ));
    }
    let levels = match declared {
        Declared::Target(target) => target.levels.as_ref(),
        Declared::Buffer(buffer) => buffer.levels.as_ref(),
        Declared::Image(_) => None,
    };
    let indices = if levels.is_some() { LEVEL } else { &[] };
    let levels =
        levels.map(|levels| names.exactly(document, Some(levels), [""], &[], location)).transpose()?;
    let kind = match declared {
        Declared::Target(target) => ResourceKind::Target {
            size: names.exactly(document, target.size.as_ref(), ["width", "height"], indices, location)?,
            format: target.format.unwrap_or(if name == PICTURE {
                Format::Rgba8Unorm
            } else {
                Format::Rgba16Float
            }),
            sampling: Sampling::default().with(target.filter, target.wrap),
            storage: false,
        },
        Declared::Buffer(buffer) => {
            let [count] = names.exactly(document, buffer.count.as_ref(), ["1"], indices, location)?;
            ResourceKind::Buffer {
                contents: Contents::Computed { count, live: buffer.live.clone() },
                layouts: Vec::new(),
            }
        }
        Declared::Image(image) => ResourceKind::Image {
            file: match (&image.file, &image.param) {
                (Some(file), None) => ImageFile::Path(document.locate(file, files)?),
                (None, Some(param)) => ImageFile::Param(param.get_ref().clone()),
                _ => return Err(location.error("an image takes either `file` or `param`")),
            },
            sampling: Sampling { filter: Filter::Linear, wrap: Wrap::Repeat }.with(image.filter, image.wrap),
        },
    };
    let levels = levels.map(|[levels]| levels);
    Ok(Resource { name: name.to_owned(), location: location.clone(), levels, lasting: false, kind })
}
