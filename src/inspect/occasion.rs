//! The calls of a frame that a probe can take the place of.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::suggestion;
use crate::effect::{Call, PICTURE, PassId, Phase, Shape, SlotId};
use crate::gpu::{Build, ProbeBuffer, Probed, Runner};
use crate::playground::Error;
use crate::renderer::Snapshot;
use crate::shader::Entry;
use crate::shader::probe::Window;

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
pub struct Occasion {
    pub phase: Phase,
    pub index: usize,
    pub pass: PassId,
}

impl Occasion {
    /// The calls that `focus` allows, the last to run first.
    pub fn all(snapshot: &Snapshot, focus: &Focus) -> Result<Vec<Self>, Error> {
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
    pub fn last_of_each_pass(all: Vec<Self>) -> impl Iterator<Item = Self> {
        let by_pass: IndexMap<PassId, Self> = all.into_iter().rev().map(|call| (call.pass, call)).collect();
        by_pass.into_values()
    }

    /// A build in which its pass runs `entry`, and the buffer that this reports to.
    pub fn probe(
        self,
        snapshot: &Snapshot,
        entry: Arc<Entry>,
        window: Window,
    ) -> Result<(Arc<Build>, ProbeBuffer), Error> {
        let buffer = ProbeBuffer::new(&snapshot.build().gpu, window)?;
        Ok((probed(snapshot, &[Probed { pass: self.pass, entry, buffer: buffer.clone() }])?, buffer))
    }

    pub fn call(self, snapshot: &Snapshot) -> &Call {
        &snapshot.schedule().phase(self.phase).calls[self.index]
    }

    /// Runs its phase as far as itself.
    pub fn run(self, snapshot: &mut Snapshot, build: &Arc<Build>) -> Result<Runner, Error> {
        Ok(snapshot.run(build, self.phase, Some(self.index + 1))?)
    }
}

pub fn probed(snapshot: &Snapshot, probes: &[Probed]) -> Result<Arc<Build>, Error> {
    snapshot.build().probed(probes).map(Arc::new).map_err(|refusal| Error::Invalid(refusal.message))
}

/// `None` for what is no target.
pub fn target_size(snapshot: &Snapshot, slot: SlotId) -> Option<[u32; 2]> {
    match snapshot.schedule().slots[slot].shape {
        Shape::Target { size, .. } => Some(size),
        _ => None,
    }
}

pub fn picture_slot(snapshot: &Snapshot) -> SlotId {
    snapshot.schedule().slot(PICTURE).expect("every effect has a picture")
}
