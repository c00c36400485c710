//! What an effect is, with every name resolved and only its numbers left open.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use index_vec::{IndexVec, define_index_type};
use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::formula::Formula;
use crate::params::{Layout, Schema, Value};
use crate::scene::SceneKind;
use crate::shader::{Entry, Input};
use crate::texture::{self, Dimension, Request, Wrap};

/// The target that is shown.
pub const PICTURE: &str = "picture";

define_index_type! { pub struct PassId = usize; }
define_index_type! { pub struct ResourceId = usize; }

#[derive(Debug)]
pub struct Plan {
    /// Its manifest, or its lone shader.
    pub location: Location,
    pub description: String,
    pub schema: Arc<Schema>,
    pub warnings: Diagnostics,
    pub scenes: Vec<&'static SceneKind>,
    /// Paths of the parameters whose change resets the simulation.
    pub reset_on: Vec<String>,
    /// A frame runs its step and then its draw passes with the same `frame` and `time`, frame 0 included.
    pub step_first: bool,
    /// The picture's size, if a shader has that compiled in. For another size the effect is loaded again.
    pub compiled_for: Option<[u32; 2]>,
    pub resources: IndexVec<ResourceId, Resource>,
    pub passes: IndexVec<PassId, Pass>,
    pub(super) phases: [Vec<Node>; 3],
    /// For each phase, which of `inputs` its formulas read.
    pub(super) phase_inputs: [BTreeSet<usize>; 3],
    pub(super) blocks: Vec<Block>,
    pub(super) inputs: Vec<FormulaInput>,
    /// How many of `inputs`, from the first, the sizes of resources read.
    pub(super) size_inputs: usize,
    /// The resources whose sizes read a parameter, and no scene.
    pub(super) sized_by_params: Vec<ResourceId>,
}

impl Plan {
    pub fn has_steps(&self) -> bool {
        !self.phases[Phase::Step as usize].is_empty()
    }

    /// The fields of a `Bound::Uniform`'s block.
    pub fn fields(&self, block: usize) -> &[(usize, Layout, Fill)] {
        &self.blocks[block].fields
    }

    /// Each image, with what it is to hold while the parameters have these values.
    pub fn images(&self, values: &Value) -> impl Iterator<Item = (&Resource, Request)> {
        self.resources.iter().filter_map(move |resource| {
            let ResourceKind::Image { param, request, .. } = &resource.kind else { return None };
            let source = match param.as_ref().and_then(|path| values.at(path.split('.'))) {
                Some(Value::Text(text)) => texture::Source::parse(text),
                _ => request.source.clone(),
            };
            Some((resource, Request { source, ..*request }))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Reset,
    Step,
    Draw,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Reset, Self::Step, Self::Draw];
}

/// Where a number in a formula comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum FormulaInput {
    Side(usize),
    Frame,
    WantsAlpha,
    /// Each by a path, which may end in a vector's component.
    Param(Vec<String>),
    Scene(Vec<String>),
}

/// A formula, and the place to blame for a result that cannot be used.
#[derive(Clone, Debug)]
pub struct Amount {
    pub formula: Formula,
    pub location: Location,
}

impl Amount {
    pub(super) fn constant(number: u32, location: &Location) -> Self {
        Self { formula: Formula::Number(number.into()), location: location.clone() }
    }

    pub(super) fn whole(
        &self,
        what: impl fmt::Display,
        max: u32,
        inputs: &[f64],
        indices: &[f64],
    ) -> Result<u32, Diagnostic> {
        match self.formula.evaluate(inputs, indices).round() {
            number if (0.0..=max.into()).contains(&number) => Ok(number as u32),
            number => {
                Err(self.location.error(format!("{what} comes to {number}, and must be from 0 to {max}")))
            }
        }
    }
}

#[derive(Debug)]
pub struct Resource {
    pub name: String,
    pub location: Location,
    pub levels: Option<Amount>,
    /// Written by `reset` or `step`, and so kept from frame to frame.
    pub lasting: bool,
    pub kind: ResourceKind,
}

impl Resource {
    /// The formulas that decide its size.
    pub(super) fn amounts(&self) -> &[Amount] {
        match &self.kind {
            ResourceKind::Target { size, .. } => size,
            ResourceKind::Buffer { contents: Contents::Computed { count, .. }, .. } => {
                std::slice::from_ref(count)
            }
            _ => &[],
        }
    }

    /// Whether its size or its number of levels reads an input that passes `test`.
    pub(super) fn size_reads(&self, test: impl Fn(usize) -> bool) -> bool {
        self.amounts().iter().chain(&self.levels).any(|amount| amount.formula.reads(&test))
    }
}

#[derive(Debug)]
pub enum ResourceKind {
    Target {
        /// The width, the height and the number of layers.
        size: [Amount; 3],
        dimension: Dimension,
        format: TargetFormat,
        sampling: Sampling,
        storage: bool,
        /// Some pass reads it with mipmaps.
        mipmaps: bool,
    },
    Image {
        /// The path of the parameter that names its source, in place of the request's own.
        param: Option<String>,
        request: Request,
        sampling: Sampling,
    },
    /// `layouts` holds each way that shaders see it, first the one to show.
    Buffer { contents: Contents, layouts: Vec<Layout> },
}

#[derive(Debug)]
pub enum Contents {
    Computed {
        count: Amount,
        live: Option<String>,
        /// Any phase may write it, and none counts on what another left.
        scratch: bool,
    },
    /// The list parameter at this path, in the first layout.
    List(String),
    Scene(&'static str),
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub resource: ResourceId,
    pub level: Option<Amount>,
}

#[derive(Debug)]
pub enum Node {
    Pass(PassId),
    When {
        condition: Amount,
        body: Vec<Node>,
    },
    /// A group, with the numbers that it is given.
    With {
        arguments: Vec<Amount>,
        body: Vec<Node>,
    },
    Repeat {
        times: Amount,
        from: Amount,
        down: bool,
        body: Vec<Node>,
    },
}

#[derive(Debug)]
pub struct Pass {
    pub name: String,
    pub location: Location,
    pub work: Work,
    /// By bind group: the compute or fragment stage, then the vertex stage.
    pub stages: Vec<Stage>,
}

#[derive(Debug)]
pub enum Work {
    Zero(Reference),
    /// Each count is divided by `per_workgroup` along its axis.
    Compute {
        counts: Vec<Amount>,
        per_workgroup: [u32; 3],
    },
    Draw {
        targets: Vec<Reference>,
        vertices: Amount,
        instances: Amount,
        clear: Clearing,
        raster: Raster,
        /// It runs once for each layer of its targets, with that as its innermost index.
        layered: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Clearing {
    /// To zero, if this is the frame's first write to the target.
    First,
    Never,
    To([f64; 4]),
}

/// All that a render pipeline depends on, besides its shaders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Raster {
    pub formats: Vec<TargetFormat>,
    pub blend: Blend,
    pub cull: Cull,
    pub depth: bool,
    pub strip: bool,
    pub multisample: bool,
}

#[derive(Debug)]
pub struct Stage {
    pub entry: Arc<Entry>,
    /// One for each of the entry's bindings.
    pub bindings: Vec<Bound>,
}

#[derive(Debug)]
pub enum Bound {
    /// `given` holds a list of formulas for each field of the block that the plan fills.
    Uniform {
        block: usize,
        given: Vec<Vec<Formula>>,
    },
    Resource {
        reference: Reference,
        writable: bool,
    },
    Sampler(Sampling),
    Guard,
}

/// One uniform variable.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub size: usize,
    /// Each field's offset, its layout and what fills it.
    pub fields: Vec<(usize, Layout, Fill)>,
}

#[derive(Debug, PartialEq)]
pub enum Fill {
    /// The next of the pass's given numbers.
    Given,
    Scene(&'static str),
    Input(Input),
    Param(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetFormat {
    R8Unorm,
    Rg8Unorm,
    Rgba8Unorm,
    R16Float,
    Rg16Float,
    Rgba16Float,
    R32Float,
    Rg32Float,
    Rgba32Float,
    R32Uint,
    Rg32Uint,
    Rgba32Uint,
    R32Sint,
}

impl TargetFormat {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The one that a shader's storage texture has, if targets can have it. naga spells them as we do.
    pub fn of_storage(format: naga::StorageFormat) -> Option<Self> {
        Self::deserialize(serde_json::Value::String(format!("{format:?}").to_lowercase())).ok()
    }

    pub fn scalar(self) -> naga::ScalarKind {
        match self {
            Self::R32Uint | Self::Rg32Uint | Self::Rgba32Uint => naga::ScalarKind::Uint,
            Self::R32Sint => naga::ScalarKind::Sint,
            _ => naga::ScalarKind::Float,
        }
    }

    pub fn channels(self) -> usize {
        match self {
            Self::R8Unorm | Self::R16Float | Self::R32Float | Self::R32Uint | Self::R32Sint => 1,
            Self::Rg8Unorm | Self::Rg16Float | Self::Rg32Float | Self::Rg32Uint => 2,
            Self::Rgba8Unorm | Self::Rgba16Float | Self::Rgba32Float | Self::Rgba32Uint => 4,
        }
    }

    /// Whether every adapter can average its samples, which none need do for 32 bits.
    pub fn can_multisample(self) -> bool {
        use TargetFormat::*;
        matches!(self, R8Unorm | Rg8Unorm | Rgba8Unorm | R16Float | Rg16Float | Rgba16Float)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sampling {
    pub filter: Filter,
    pub wrap: Wrap,
    /// Without this, a sampler reads the finest level alone.
    pub mipmaps: bool,
}

impl Sampling {
    pub fn with(self, filter: Option<Filter>, wrap: Option<Wrap>, mipmaps: Option<bool>) -> Self {
        Self {
            filter: filter.unwrap_or(self.filter),
            wrap: wrap.unwrap_or(self.wrap),
            mipmaps: mipmaps.unwrap_or(self.mipmaps),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    #[default]
    Linear,
    Nearest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    #[default]
    None,
    Alpha,
    Premultiplied,
    Add,
    Max,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cull {
    #[default]
    None,
    Back,
    Front,
}
