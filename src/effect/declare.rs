//! What a manifest says of a target, a buffer or an image, to a resource.

use toml::Spanned;

use super::manifest::{Definition, Document};
use super::names::FormulaNames;
use super::plan::*;
use super::scope::Scope;
use super::written::{WrittenImage, WrittenResource, WrittenTarget};
use crate::diagnostic::Diagnostic;
use crate::files::{self, Files, SHADERS};
use crate::texture::{Dimension, Request, Source, Wrap};

/// The index that a resource's own size can use.
pub const LEVEL: &str = "level";

const CUBE_SIDE: u32 = 1024;

pub const IMAGE_SAMPLING: Sampling = Sampling { filter: Filter::Linear, wrap: Wrap::Repeat, mipmaps: true };

pub fn declare(
    name: &str,
    Definition { document, location, value: declared }: &Definition<WrittenResource>,
    names: &mut FormulaNames,
    files: &dyn Files,
) -> Result<Resource, Diagnostic> {
    let is_plain_target = matches!(declared,
        WrittenResource::Target(WrittenTarget { size: None, levels: None, dimension: Dimension::Flat, format, .. })
        if format.is_none_or(|format| format.scalar() == naga::ScalarKind::Float));
    if name == PICTURE && !is_plain_target {
        return Err(location.error(
            "`picture` is the target that is shown; it takes a colour format, and no size, dimension or levels",
        ));
    }
    let levels = match declared {
        WrittenResource::Target(target) => target.levels.as_ref(),
        WrittenResource::Buffer(buffer) => buffer.levels.as_ref(),
        WrittenResource::Image(_) => None,
    };
    let mut scope = Scope::new(document, location.clone());
    let levels = levels.map(|levels| names.exactly(levels, &scope)).transpose()?;
    if levels.is_some() {
        scope.push(LEVEL, 1, location);
    }
    let kind = match declared {
        WrittenResource::Target(target) => ResourceKind::Target {
            size: size(target, &scope, names)?,
            dimension: target.dimension,
            format: target.format.unwrap_or(match name {
                PICTURE => TargetFormat::Rgba8Unorm,
                _ => TargetFormat::Rgba16Float,
            }),
            sampling: Sampling::default().with(target.filter, target.wrap, target.mipmaps),
            storage: false,
            mipmaps: false,
        },
        WrittenResource::Buffer(buffer) => ResourceKind::Buffer {
            contents: Contents::Computed {
                count: names.one_or(1, buffer.count.as_ref(), &scope)?,
                live: buffer.live.clone(),
                scratch: buffer.scratch,
            },
            layouts: Vec::new(),
        },
        WrittenResource::Image(declared) => image(declared, &scope, files)?,
    };
    let levels = levels.map(|[levels]| levels);
    Ok(Resource { name: name.to_owned(), location: location.clone(), levels, lasting: false, kind })
}

fn size(target: &WrittenTarget, scope: &Scope, names: &mut FormulaNames) -> Result<[Amount; 3], Diagnostic> {
    let at = &scope.location;
    match (target.dimension, &target.size) {
        (Dimension::Flat, size) => {
            let [width, height] = match size {
                Some(size) => names.exactly(size, scope)?,
                None => names.sides(at),
            };
            Ok([width, height, Amount::constant(1, at)])
        }
        (Dimension::Cube, side) => {
            let side = names.one_or(CUBE_SIDE, side.as_ref(), scope)?;
            Ok([side.clone(), side, Amount::constant(6, at)])
        }
        (_, Some(size)) => names.exactly(size, scope),
        (dimension, None) => {
            Err(at.error(format!("a {} target needs a `size` of three numbers", dimension.name())))
        }
    }
}

fn image(image: &WrittenImage, scope: &Scope, files: &dyn Files) -> Result<ResourceKind, Diagnostic> {
    let (param, source) = match (&image.file, &image.param) {
        (Some(file), None) => (None, source(file, scope.document, files)?),
        (None, Some(param)) => (Some(param.get_ref().clone()), Source::None),
        _ => return Err(scope.location.error("an image takes either `file` or `param`")),
    };
    let dimension = image.dimension.unwrap_or_default();
    Ok(ResourceKind::Image {
        param,
        request: Request { source, dimension, flip: image.flip, srgb: image.srgb, blank: u8::MAX },
        sampling: IMAGE_SAMPLING.with(image.filter, image.wrap, image.mipmaps),
    })
}

/// A path may run from the project's root too, as it does in a parameter.
fn source(file: &Spanned<String>, document: &Document, files: &dyn Files) -> Result<Source, Diagnostic> {
    let source = Source::parse(file.get_ref());
    let Source::Path(name) = &source else { return Ok(source) };
    let found = files.locate_in(&[files::folder_of(&document.path), SHADERS, ""], name);
    found.map(Source::Path).map_err(|error| {
        let names: Vec<_> = Source::named().map(|source| source.to_string()).collect();
        let mistake = document.at(file.span()).error(error);
        let places = "an image is looked up beside this file, under `shaders/`, then from the project's root";
        mistake
            .note(places)
            .notes((!name.contains('.')).then(|| format!("these need no file: {}", names.join(", "))))
    })
}
