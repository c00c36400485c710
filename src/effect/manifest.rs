//! An effect's manifest, joined with those that it uses.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use indexmap::IndexMap;
use toml::Spanned;

use super::blame::{Blame, Blames};
use super::plan::Sampling;
use super::written::{Group, Numbers, PassItem, WrittenManifest, WrittenResource};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::{Files, SHADERS};
use crate::params::{self, Schema};
use crate::shader::{self, dialect};

const MAX_MANIFESTS: usize = 64;

const USE_NOTE: &str = "`use` leaves out its passes, and so their parameters; to build on a whole effect, start from `cutwater copy`";

#[derive(Default)]
pub struct Document {
    pub path: String,
    text: String,
    /// We wrote the text for the shader at `path`, so no place in it means anything to the user.
    pub is_implied: bool,
    /// It is built in, and nobody has edited it.
    pub is_pristine: bool,
}

impl Document {
    fn read(path: &str, files: &dyn Files, origin: &Location) -> Result<Self, Diagnostic> {
        let text = files.text(path).map_err(|error| origin.error(error))?;
        let is_pristine = files.is_pristine(path, &text);
        Ok(Self { path: path.to_owned(), text, is_implied: false, is_pristine })
    }

    fn parse(&self) -> Result<WrittenManifest, Diagnostic> {
        toml::from_str(&self.text)
            .map_err(|error| self.at(error.span().unwrap_or_default()).error(error.message()))
    }

    pub fn at(&self, span: Range<usize>) -> Location {
        if self.is_implied {
            return Location::of_file(&self.path);
        }
        Location::of_span(&self.path, &self.text, span)
    }

    /// The path of a shader that this document names.
    pub fn locate(&self, name: &Spanned<String>, files: &dyn Files) -> Result<String, Diagnostic> {
        dialect::locate(files, &self.path, name.get_ref()).map_err(|error| self.at(name.span()).error(error))
    }

    /// The path of a manifest that it uses. Errors quote a manifest's lines, so the config must not pass for one.
    fn locate_manifest(&self, name: &Spanned<String>, files: &dyn Files) -> Result<String, Diagnostic> {
        let (at, name) = (self.at(name.span()), name.get_ref());
        if dialect::is_shader(name) {
            let note = "run a shader with `shader` in a pass, or take it into another with `#include`";
            return Err(at.error("`use` takes manifests, and this is a shader").note(note));
        }
        let refusal =
            || at.error(format!("`{name}` is not a manifest, which is a .toml file under `{SHADERS}/`"));
        if !name.ends_with(".toml") {
            return Err(refusal());
        }
        let path = files.locate(&self.path, name).map_err(|error| at.error(error))?;
        // Only a lone effect's manifests are anywhere else.
        let is_inside = |path: &str| Path::new(path).starts_with(SHADERS);
        if is_inside(&self.path) && !is_inside(&path) { Err(refusal()) } else { Ok(path) }
    }
}

/// Something that a manifest gives a name.
pub struct Definition<T> {
    pub document: Rc<Document>,
    /// Of the name.
    pub location: Location,
    pub value: T,
}

#[derive(Default)]
pub struct Manifest {
    pub document: Rc<Document>,
    pub description: String,
    pub step_first: Option<bool>,
    pub phases: [Vec<Spanned<PassItem>>; 3],
    pub scenes: IndexMap<String, Location>,
    pub common: Option<String>,
    pub reset_on: Vec<(String, Location)>,
    /// The parameters that come first.
    pub order: Vec<(String, Location)>,
    pub params: Vec<Schema>,
    /// Merge patches, the weakest first.
    pub defaults: Vec<(serde_json::Value, Location)>,
    pub lets: IndexMap<String, Definition<Numbers>>,
    pub resources: IndexMap<String, Definition<WrittenResource>>,
    pub samplers: IndexMap<String, Definition<Sampling>>,
    pub groups: IndexMap<String, Definition<Group>>,
    pub blames: Blames,
    /// For each manifest, those that it uses, directly or not. It may replace their entries.
    covered: IndexMap<String, HashSet<String>>,
    /// Not all of the manifests are pristine.
    is_edited: bool,
}

impl Manifest {
    pub fn read(path: &str, files: &dyn Files) -> Result<Self, Diagnostics> {
        Self::new(Document::read(path, files, &Location::of_file(path))?, files)
    }

    /// The manifest that the lone shader at `path` stands for.
    pub fn implied(path: &str, text: String, files: &dyn Files) -> Result<Self, Diagnostics> {
        Self::new(Document { path: path.to_owned(), text, is_implied: true, is_pristine: true }, files)
    }

    fn new(document: Document, files: &dyn Files) -> Result<Self, Diagnostics> {
        let mut written = document.parse()?;
        let document = Rc::new(document);
        let mut manifest = Self {
            document: document.clone(),
            description: std::mem::take(&mut written.description),
            step_first: written.step_first,
            phases: [&mut written.reset, &mut written.step, &mut written.draw].map(std::mem::take),
            ..Self::default()
        };
        match manifest.take_in(&document, written, None, files) {
            Ok(()) => Ok(manifest),
            Err(mistakes) => Err(manifest.blames.redirect(mistakes, files)),
        }
    }

    /// Takes in what a document uses, and then the document, so that its own entries win. `asked_at` is the
    /// nearest `use` that leads here from a file that the user has written.
    fn take_in(
        &mut self,
        document: &Rc<Document>,
        written: WrittenManifest,
        asked_at: Option<&Location>,
        files: &dyn Files,
    ) -> Result<(), Diagnostics> {
        let path = &document.path;
        if let Some(at) = asked_at {
            let has_passes =
                [&written.reset, &written.step, &written.draw].iter().any(|list| !list.is_empty());
            let lead = format!("`{path}` does not fit into this effect");
            self.blames.add(path, &Blame { at: at.clone(), lead, note: has_passes.then_some(USE_NOTE) });
        }
        self.is_edited |= !document.is_pristine;
        self.covered.insert(path.clone(), HashSet::new());
        for name in &written.uses {
            let (other, at) = (document.locate_manifest(name, files)?, document.at(name.span()));
            if !self.covered.contains_key(&other) {
                if self.covered.len() >= MAX_MANIFESTS {
                    let message = format!("an effect can use at most {MAX_MANIFESTS} manifests");
                    return Err(at.error(message).into());
                }
                let used = Rc::new(Document::read(&other, files, &at)?);
                let asked_at = if document.is_pristine { asked_at } else { Some(&at) };
                self.take_in(&used, used.parse()?, asked_at, files)?;
            }
            let beyond = self.covered[&other].clone();
            self.covered[path].extend(beyond.into_iter().chain([other]));
        }
        self.join(document, written, files)
    }

    fn join(
        &mut self,
        document: &Rc<Document>,
        written: WrittenManifest,
        files: &dyn Files,
    ) -> Result<(), Diagnostics> {
        let placed = |name: Spanned<String>| (name.get_ref().clone(), document.at(name.span()));
        self.scenes.extend(written.scenes.into_iter().map(placed));
        self.reset_on.extend(written.reset_on.into_iter().map(placed));
        self.order.splice(..0, written.order.into_iter().map(placed));
        if let Some(common) = &written.common {
            self.common = Some(document.locate(common, files)?);
        }
        self.params.push(params::declared_in(&document.path, &document.text)?);
        for (name, value) in written.defaults {
            let (name, location) = placed(name);
            self.defaults.push((serde_json::json!({ name: value }), location));
        }
        let covers = &self.covered[&document.path];
        let targets =
            written.targets.into_iter().map(|(name, target)| (name, WrittenResource::Target(target)));
        let buffers =
            written.buffers.into_iter().map(|(name, buffer)| (name, WrittenResource::Buffer(buffer)));
        let images = written.images.into_iter().map(|(name, image)| (name, WrittenResource::Image(image)));
        name_all(&mut self.resources, "a resource", targets.chain(buffers).chain(images), document, covers)?;
        name_all(&mut self.samplers, "a sampler", written.samplers, document, covers)?;
        name_all(&mut self.lets, "a `[let]` entry", written.lets, document, covers)?;
        Ok(name_all(&mut self.groups, "a group", written.groups, document, covers)?)
    }

    /// Whether every manifest, and every shader that they run, is built in and unedited. One edited file can make
    /// a loop in any other endless, through what it leaves in a buffer.
    pub fn is_pristine(&self, files: &dyn Files) -> bool {
        if self.is_edited {
            return false;
        }
        let mut paths = HashSet::new();
        self.phases.iter().for_each(|list| self.shaders(&self.document, list, files, &mut paths));
        paths.iter().all(|path| shader::is_pristine(path, files))
    }

    fn shaders(
        &self,
        document: &Document,
        list: &[Spanned<PassItem>],
        files: &dyn Files,
        paths: &mut HashSet<String>,
    ) {
        for entry in list.iter().map(Spanned::get_ref) {
            paths.extend(entry.shader.iter().flat_map(|name| document.locate(name, files)));
            self.shaders(document, entry.passes.as_deref().unwrap_or_default(), files, paths);
            if let Some(group) = entry.group.as_ref().and_then(|name| self.groups.get(name.get_ref())) {
                self.shaders(&group.document, &group.value.passes, files, paths);
            }
        }
    }
}

/// A document may replace what those that it `covers` have named. Any other clash is a mistake.
fn name_all<T>(
    known: &mut IndexMap<String, Definition<T>>,
    what: &str,
    entries: impl IntoIterator<Item = (Spanned<String>, T)>,
    document: &Rc<Document>,
    covers: &HashSet<String>,
) -> Result<(), Diagnostic> {
    for (name, value) in entries {
        let location = document.at(name.span());
        let named = Definition { document: document.clone(), location: location.clone(), value };
        if let Some(other) = known.insert(name.get_ref().clone(), named)
            && !covers.contains(&other.document.path)
        {
            let message = format!("there is already {what} called `{name}`");
            return Err(location.error(message).note(format!("the other is at {}", other.location)));
        }
    }
    Ok(())
}
