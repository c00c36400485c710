//! `effect.toml` as it is written, joined with the manifests that it uses.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::plan::{Blend, Cull, Filter, Format, Wrap};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Files;
use crate::params::{self, Schema};

const MAX_MANIFESTS: usize = 64;

/// A number, arithmetic in a string, or a list of those.
pub type Numbers = Spanned<toml::Value>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    description: String,
    scenes: Vec<Spanned<String>>,
    #[serde(rename = "use")]
    uses: Vec<Spanned<String>>,
    common: Option<Spanned<String>>,
    reset_on: Vec<Spanned<String>>,
    /// Read by `params::declared_in`.
    #[serde(rename = "params")]
    _params: serde::de::IgnoredAny,
    defaults: IndexMap<Spanned<String>, serde_json::Value>,
    #[serde(rename = "let")]
    lets: IndexMap<String, Numbers>,
    targets: IndexMap<Spanned<String>, Target>,
    buffers: IndexMap<Spanned<String>, Buffer>,
    images: IndexMap<Spanned<String>, Image>,
    groups: IndexMap<String, Vec<Spanned<Entry>>>,
    reset: Vec<Spanned<Entry>>,
    step: Vec<Spanned<Entry>>,
    draw: Vec<Spanned<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    pub size: Option<Numbers>,
    pub format: Option<Format>,
    pub filter: Option<Filter>,
    pub wrap: Option<Wrap>,
    pub levels: Option<Numbers>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Buffer {
    pub count: Option<Numbers>,
    pub live: Option<String>,
    pub levels: Option<Numbers>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Image {
    pub file: Option<Spanned<String>>,
    pub param: Option<Spanned<String>>,
    pub filter: Option<Filter>,
    pub wrap: Option<Wrap>,
}

pub enum Declared {
    Target(Target),
    Buffer(Buffer),
    Image(Image),
}

/// One item of a list of passes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub shader: Option<Spanned<String>>,
    pub zero: Option<Spanned<String>>,
    pub group: Option<Spanned<String>>,
    pub passes: Option<Vec<Spanned<Entry>>>,

    pub name: Option<String>,
    pub bind: IndexMap<String, Spanned<Bind>>,
    pub values: IndexMap<String, Numbers>,
    pub when: Option<Numbers>,
    pub repeat: Option<Numbers>,
    pub index: Option<String>,
    pub from: Option<Numbers>,
    pub down: bool,

    pub entry: Option<Spanned<String>>,
    pub threads: Option<Numbers>,
    pub workgroups: Option<Numbers>,

    pub target: Option<Spanned<Names>>,
    pub vertex: Option<Spanned<String>>,
    pub vertices: Option<Numbers>,
    pub instances: Option<Numbers>,
    pub blend: Blend,
    pub clear: Option<Clear>,
    pub cull: Cull,
    pub depth: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name or a list of names")]
pub enum Names {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a colour of four numbers, or false")]
pub enum Clear {
    Whether(bool),
    To([f64; 4]),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a name, or `from` with a `filter` (linear, nearest) and a `wrap` (clamp, repeat, mirror)"
)]
pub enum Bind {
    Name(String),
    Sampled { from: String, filter: Option<Filter>, wrap: Option<Wrap> },
}

pub struct Document {
    pub path: String,
    pub text: String,
}

impl Document {
    pub fn at(&self, span: Range<usize>) -> Location {
        Location::of_span(&self.path, &self.text, span)
    }

    /// The path of a file that this document names.
    pub fn locate(&self, name: &Spanned<String>, files: &dyn Files) -> Result<String, Diagnostic> {
        files.locate(&self.path, name.get_ref()).map_err(|error| self.at(name.span()).error(error))
    }
}

/// Something, after the manifest that it stands in.
pub type Within<T> = (Rc<Document>, T);

pub struct Manifest {
    pub description: String,
    pub phases: Within<[Vec<Spanned<Entry>>; 3]>,
    pub paths: Vec<String>,
    pub scenes: IndexMap<String, Location>,
    pub common: Option<String>,
    pub reset_on: Vec<(String, Location)>,
    pub params: Vec<Schema>,
    /// Merge patches, the weakest first.
    pub defaults: Vec<(serde_json::Value, Location)>,
    pub lets: IndexMap<String, Within<Numbers>>,
    pub resources: IndexMap<String, Within<(Location, Declared)>>,
    pub groups: IndexMap<String, Within<Vec<Spanned<Entry>>>>,
}

impl Manifest {
    pub fn read(path: &str, files: &dyn Files) -> Result<Self, Diagnostics> {
        let (document, mut written) = parse(path, files)?;
        let phases = [&mut written.reset, &mut written.step, &mut written.draw].map(std::mem::take);
        let mut manifest = Self::new(document.clone(), phases);
        manifest.description = std::mem::take(&mut written.description);
        manifest.take_in(&document, written, files)?;
        Ok(manifest)
    }

    /// What a shader without a manifest stands for: one draw pass.
    pub fn of_shader(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path).to_owned();
        let entry = Entry { shader: Some(Spanned::new(0..0, name)), ..Entry::default() };
        let document = Rc::new(Document { path: path.to_owned(), text: String::new() });
        Self::new(document, [vec![], vec![], vec![Spanned::new(0..0, entry)]])
    }

    fn new(document: Rc<Document>, phases: [Vec<Spanned<Entry>>; 3]) -> Self {
        Self {
            description: String::new(),
            paths: vec![document.path.clone()],
            phases: (document, phases),
            scenes: IndexMap::new(),
            common: None,
            reset_on: Vec::new(),
            params: Vec::new(),
            defaults: Vec::new(),
            lets: IndexMap::new(),
            resources: IndexMap::new(),
            groups: IndexMap::new(),
        }
    }

    /// Takes in what a document uses, and then the document, so that its own entries win.
    fn take_in(
        &mut self,
        document: &Rc<Document>,
        written: Written,
        files: &dyn Files,
    ) -> Result<(), Diagnostics> {
        for name in &written.uses {
            let path = document.locate(name, files)?;
            if self.paths.len() >= MAX_MANIFESTS {
                let message = format!("an effect can use at most {MAX_MANIFESTS} manifests");
                return Err(document.at(name.span()).error(message).into());
            }
            if !self.paths.contains(&path) {
                self.paths.push(path.clone());
                let (used, written) = parse(&path, files)?;
                self.take_in(&used, written, files)?;
            }
        }
        let placed = |name: Spanned<String>| (name.get_ref().clone(), document.at(name.span()));
        self.scenes.extend(written.scenes.into_iter().map(placed));
        self.reset_on.extend(written.reset_on.into_iter().map(placed));
        if let Some(common) = &written.common {
            self.common = Some(document.locate(common, files)?);
        }
        self.params.push(params::declared_in(&document.path, &document.text)?);
        for (name, value) in written.defaults {
            let (name, location) = placed(name);
            self.defaults.push((serde_json::json!({ name: value }), location));
        }
        self.lets.extend(written.lets.into_iter().map(|(name, text)| (name, (document.clone(), text))));
        self.groups.extend(written.groups.into_iter().map(|(name, list)| (name, (document.clone(), list))));

        let targets = written.targets.into_iter().map(|(name, target)| (name, Declared::Target(target)));
        let buffers = written.buffers.into_iter().map(|(name, buffer)| (name, Declared::Buffer(buffer)));
        let images = written.images.into_iter().map(|(name, image)| (name, Declared::Image(image)));
        let mut seen = HashSet::new();
        for (name, declared) in targets.chain(buffers).chain(images) {
            let (name, location) = placed(name);
            if !seen.insert(name.clone()) {
                return Err(location.error(format!("there is already a resource called `{name}`")).into());
            }
            self.resources.insert(name, (document.clone(), (location, declared)));
        }
        Ok(())
    }
}

fn parse(path: &str, files: &dyn Files) -> Result<Within<Written>, Diagnostic> {
    let text = files.text(path).map_err(|error| Location::of_file(path).error(error))?;
    let document = Document { path: path.to_owned(), text };
    match toml::from_str(&document.text) {
        Ok(written) => Ok((Rc::new(document), written)),
        Err(error) => Err(document.at(error.span().unwrap_or_default()).error(error.message())),
    }
}
