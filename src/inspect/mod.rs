//! Looks inside running shaders, by running probes on a snapshot. It changes nothing, and any thread can do it.

mod cost;
mod grid;
mod nan;
mod paint;
mod watch;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::diagnostic::{Location, suggestion};
use crate::effect::{Call, PICTURE, PassId, Phase, SlotId};
use crate::gpu::{Build, ProbeBuffer, Probed, Runner};
use crate::picture::{Picture, RawPicture};
use crate::playground::Error;
use crate::renderer::Snapshot;
use crate::shader::Entry;
use crate::shader::probe::Window;
pub use cost::cost;
pub use nan::{Culprit, find_nans, mark_nans};
pub use paint::mark_not_finite;
pub use watch::{Invocation, Trace, marked, trace, watch};

/// What a probe saw at each pixel or thread.
pub struct Sight {
    pub legend: Legend,
    pub picture: Picture,
    pub raw: RawPicture,
}

/// How to read a sight.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Legend {
    /// The variable or the expression that was watched.
    #[serde(flatten)]
    pub location: Option<Location>,
    #[serde(rename = "type")]
    pub type_name: String,
    pub pass: String,
    /// Whether the picture shows a compute pass's threads in a row, wrapped into lines.
    pub by_thread: bool,
    pub size: [u32; 2],
    /// The least and the greatest finite number seen.
    pub range: Option<[f32; 2]>,
    /// The numbers at the two ends of the picture's scale.
    pub scale: [f32; 2],
    pub palette: Palette,
    /// How many of the picture's pixels have a NaN, have an infinity, and were never reached.
    pub nan: usize,
    pub infinite: usize,
    pub unreached: usize,
}

/// The code and its range, on one line.
impl fmt::Display for Legend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Location { source, column, length, .. }) = &self.location {
            let code = source.chars().skip(column.saturating_sub(1) as usize).take(*length as usize);
            write!(f, "{}: ", code.collect::<String>())?;
        }
        match self.range.map(|ends| ends.map(|end| format!("{end:.2e}").parse().unwrap_or(end))) {
            Some([least, most]) => write!(f, "{least} to {most}"),
            None => write!(f, "no value"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Palette {
    /// Grey above zero, and blue below it.
    #[default]
    Signed,
    /// Grey, in equal steps for equal ratios.
    Logarithmic,
    /// The first three components as red, green and blue.
    Channels,
    Heat,
}

/// Which pass to look at, and how closely.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// A pass's name, or its index among a frame's draw calls.
    pub pass: Option<String>,
    /// Pixels are skipped, so that the picture's sides are at most this long.
    pub within: Option<u32>,
}

/// One call in one phase.
#[derive(Clone, Copy)]
struct Occasion {
    phase: Phase,
    index: usize,
    pass: PassId,
}

impl Occasion {
    /// The calls that `focus` allows, the last to run first.
    fn all(snapshot: &Snapshot, focus: &Focus) -> Result<Vec<Self>, Error> {
        let calls = Phase::ALL.into_iter().flat_map(|phase| {
            let calls = snapshot.schedule().phase(phase).calls.iter().enumerate();
            calls.map(move |(index, call)| Self { phase, index, pass: call.pass })
        });
        let passes = &snapshot.plan().passes;
        let mut calls: Vec<Self> = calls.filter(|call| !passes[call.pass].stages.is_empty()).collect();
        calls.reverse();
        let Some(name) = &focus.pass else { return Ok(calls) };
        calls.retain(|call| {
            passes[call.pass].name == *name || (call.phase == Phase::Draw && name.parse() == Ok(call.index))
        });
        if calls.is_empty() {
            let hint = suggestion(name, passes.iter().map(|pass| pass.name.as_str()));
            return Err(Error::NotFound(format!("no shader runs as the pass `{name}`{hint}")));
        }
        Ok(calls)
    }

    /// The last call of each pass, in the order that they run.
    fn last_of_each_pass(all: Vec<Self>) -> impl Iterator<Item = Self> {
        let by_pass: IndexMap<PassId, Self> = all.into_iter().rev().map(|call| (call.pass, call)).collect();
        by_pass.into_values()
    }

    /// A build in which its pass runs `entry`, and the buffer that this reports to.
    fn probe(
        self,
        snapshot: &Snapshot,
        entry: Arc<Entry>,
        window: Window,
    ) -> Result<(Arc<Build>, ProbeBuffer), Error> {
        let buffer = ProbeBuffer::new(&snapshot.build().gpu, window)?;
        Ok((probed(snapshot, &[Probed { pass: self.pass, entry, buffer: buffer.clone() }])?, buffer))
    }

    fn call(self, snapshot: &Snapshot) -> &Call {
        &snapshot.schedule().phase(self.phase).calls[self.index]
    }

    /// Runs its phase as far as itself.
    fn run(self, snapshot: &mut Snapshot, build: &Arc<Build>) -> Result<Runner, Error> {
        Ok(snapshot.run(build, self.phase, Some(self.index + 1))?)
    }
}

fn probed(snapshot: &Snapshot, probes: &[Probed]) -> Result<Arc<Build>, Error> {
    snapshot.build().probed(probes).map(Arc::new).map_err(|refusal| Error::Invalid(refusal.message))
}

/// The size of a picture with pixels skipped, until neither side is longer than `within`.
fn thinned(size: [u32; 2], within: Option<u32>) -> [u32; 2] {
    let stride = size[0].max(size[1]).div_ceil(within.unwrap_or(u32::MAX).max(1));
    size.map(|side| side.div_ceil(stride))
}

fn picture_slot(snapshot: &Snapshot) -> SlotId {
    snapshot.schedule().slot(PICTURE).expect("every effect has a picture")
}
