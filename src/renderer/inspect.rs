//! Looking inside a running effect: its targets, buffers and passes.

use serde::Serialize;
use utoipa::ToSchema;

use super::player::Player;
use crate::effect::{Call, Contents, PICTURE, Phase, ResourceKind, Shape, SlotId};
use crate::gpu::{Pixels, Readback, Run};
use crate::params::{Layout, Value};
use crate::playground::Error;
use crate::scene;

/// Which picture to take.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The finished picture if `None`. A level is `name[2]`.
    pub target: Option<String>,
    /// Stop after this entry of `passes`; the target then defaults to the one that it wrote.
    pub pass: Option<usize>,
}

impl View {
    /// Whether it is the picture as shown, fades and all.
    pub fn is_finished(&self) -> bool {
        self.pass.is_none() && self.target.as_deref().is_none_or(|target| target == PICTURE)
    }
}

/// All runs of one pass in a frame, together.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct PassTime {
    pub name: String,
    pub ms: f64,
}

/// One run of a draw pass.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct PassInfo {
    /// With the index of each repeat that it is in: `blur 3`.
    pub name: String,
    /// The targets that it writes.
    pub targets: Vec<String>,
    pub ms: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Resources {
    pub targets: Vec<TargetInfo>,
    pub buffers: Vec<BufferInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct TargetInfo {
    pub name: String,
    pub size: [u32; 2],
    pub format: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct BufferInfo {
    pub name: String,
    pub bytes: u64,
}

/// A buffer on its way from the GPU. It can be waited for on another thread.
pub type PendingBuffer = BufferContents<Readback>;

pub struct BufferContents<Bytes = Vec<u8>> {
    bytes: Bytes,
    layout: Layout,
    /// The member that is zero in items that are left out.
    live: Option<String>,
}

impl PendingBuffer {
    pub fn wait(self) -> Result<BufferContents, Error> {
        Ok(BufferContents { bytes: self.bytes.wait(<[u8]>::to_vec)?, layout: self.layout, live: self.live })
    }
}

impl BufferContents {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A JSON array of the live items. Slow for millions of them, so keep it off the async threads.
    pub fn json(&self) -> Vec<u8> {
        let (item, stride) = match &self.layout {
            Layout::Array { item, stride, .. } => (&**item, *stride),
            whole => (whole, self.bytes.len().max(1)),
        };
        let is_live =
            |item: &serde_json::Value| self.live.as_ref().is_none_or(|live| item[live].as_f64() != Some(0.0));
        let items = self.bytes.chunks_exact(stride).map(|bytes| item.unpack(bytes)).filter(is_live);
        let mut json = serde_json::Serializer::new(Vec::new());
        serde::Serializer::collect_seq(&mut json, items).expect("writing to memory cannot fail");
        json.into_inner()
    }
}

impl Player {
    /// The whole of a view, or its one texel at a position.
    pub fn capture(&mut self, view: &View, at: Option<[f32; 2]>) -> Result<Pixels, Error> {
        self.make_ready()?;
        let calls = &self.simulation.runner.schedule().phase(Phase::Draw).calls;
        let no_pass = |pass| {
            Error::NotFound(format!("there is no pass {pass}; a frame has {}, counted from 0", calls.len()))
        };
        let last = view.pass.map(|pass| calls.get(pass).ok_or_else(|| no_pass(pass))).transpose()?;
        let written = last.and_then(|call| self.targets_of(call).into_iter().next());
        let name = view.target.as_deref().or(written.as_deref()).unwrap_or(PICTURE);
        let targets = self.list_resources().targets;
        let slot = self.slot("target", name, targets.iter().map(|target| target.name.as_str()))?;
        if view.pass.is_some() || !self.are_targets_current() {
            self.draw(Run { calls: view.pass.map(|pass| pass + 1), ..Run::default() })?;
        }
        Ok(self.simulation.runner.read_target(slot, at)?)
    }

    pub fn passes(&mut self) -> Result<Vec<PassInfo>, Error> {
        self.make_ready()?;
        let times = self.draw(Run { timed: true, ..Run::default() })?;
        let passes =
            self.simulation.runner.schedule().phase(Phase::Draw).calls.iter().zip(times).map(|(call, ms)| {
                let indices = call.indices.iter().map(|index| format!(" {index}"));
                let name =
                    self.simulation.plan().passes[call.pass].name.clone() + &indices.collect::<String>();
                PassInfo { name, targets: self.targets_of(call), ms }
            });
        Ok(passes.collect())
    }

    /// Of the last timed step and draw.
    pub fn pass_times(&self) -> Vec<PassTime> {
        self.simulation
            .times
            .iter()
            .flatten()
            .map(|(name, &ms)| PassTime { name: name.clone(), ms })
            .collect()
    }

    /// The matrix from its world to clip space, if it has a world.
    pub fn view(&self) -> Option<Vec<f64>> {
        match self.simulation.scenes.feed.number(scene::VIEW)? {
            Value::Vector(numbers) => Some(numbers.to_vec()),
            _ => None,
        }
    }

    pub fn scene_status(&self) -> serde_json::Map<String, serde_json::Value> {
        self.simulation.scenes.status()
    }

    pub fn resources(&mut self) -> Result<Resources, Error> {
        self.make_ready()?;
        Ok(self.list_resources())
    }

    fn list_resources(&self) -> Resources {
        let mut resources = Resources::default();
        for (id, slot) in self.simulation.runner.schedule().slots.iter_enumerated() {
            let name = slot.name.clone();
            match (&slot.shape, &self.simulation.plan().resources[slot.resource].kind) {
                (&Shape::Target { size, format, .. }, _) => {
                    resources.targets.push(TargetInfo { name, size, format: format.name() })
                }
                (_, ResourceKind::Buffer { .. })
                    if resources.buffers.iter().all(|known| known.name != name) =>
                {
                    resources
                        .buffers
                        .push(BufferInfo { name, bytes: self.simulation.runner.buffer_bytes(id) });
                }
                _ => {}
            }
        }
        resources
    }

    pub fn buffer(&mut self, name: &str) -> Result<PendingBuffer, Error> {
        let buffers = self.resources()?.buffers;
        let slot = self.slot("buffer", name, buffers.iter().map(|buffer| buffer.name.as_str()))?;
        let resource =
            &self.simulation.plan().resources[self.simulation.runner.schedule().slots[slot].resource];
        let ResourceKind::Buffer { contents, layouts } = &resource.kind else {
            unreachable!("it was listed")
        };
        let undeclared =
            || Error::NotFound(format!("no shader declares `{name}`, so it has no layout to show"));
        let layout = layouts.first().ok_or_else(undeclared)?.clone();
        let live = if let Contents::Computed { live, .. } = contents { live.clone() } else { None };
        Ok(PendingBuffer { bytes: self.simulation.runner.read_buffer(slot)?, layout, live })
    }

    fn targets_of(&self, call: &Call) -> Vec<String> {
        let slots = call.writes.iter().map(|&slot| &self.simulation.runner.schedule().slots[slot]);
        slots
            .filter(|slot| matches!(slot.shape, Shape::Target { .. }))
            .map(|slot| slot.name.clone())
            .collect()
    }

    fn slot<'a>(
        &self,
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Result<SlotId, Error> {
        let known: Vec<_> = known.collect();
        self.simulation.runner.schedule().slot(name).filter(|_| known.contains(&name)).ok_or_else(|| {
            let listed = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            Error::NotFound(format!("`{}` has no {kind} `{name}`; it has {listed}", self.effect))
        })
    }
}
