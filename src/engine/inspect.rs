//! Looking inside a running effect: its targets, buffers and passes.

use super::player::{Player, Setting};
use super::report::{BufferInfo, Error, PassInfo, Resources, TargetInfo};
use crate::effect::{Call, Contents, PICTURE, Phase, ResourceKind, Shape};
use crate::gpu::{Fault, Pixels, Readback, Run};
use crate::params::Layout;

/// Which picture to take.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The finished picture if `None`. A level is `name[2]`.
    pub target: Option<String>,
    /// Stop after this entry of `passes`; the target then defaults to the one that it wrote.
    pub pass: Option<usize>,
}

/// A picture on its way from the GPU. It can be waited for on another thread.
pub struct Pending<T> {
    pub(super) pixels: Pixels,
    pub(super) finish: fn(Pixels) -> Result<T, Fault>,
}

impl<T> Pending<T> {
    pub fn wait(self) -> Result<T, Error> {
        Ok((self.finish)(self.pixels)?)
    }
}

pub struct BufferContents {
    pub(super) bytes: Vec<u8>,
    pub(super) items: Items,
}

/// How to read a buffer's bytes.
pub struct Items {
    layout: Layout,
    live: Option<String>,
}

impl BufferContents {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A JSON array of the live items. Slow for millions of them, so keep it off the async threads.
    pub fn json(&self) -> Vec<u8> {
        let (item, stride) = match &self.items.layout {
            Layout::Array { item, stride, .. } => (&**item, *stride),
            whole => (whole, self.bytes.len().max(1)),
        };
        let is_live = |item: &serde_json::Value| {
            self.items.live.as_ref().is_none_or(|live| item[live].as_f64() != Some(0.0))
        };
        let items = self.bytes.chunks_exact(stride).map(|bytes| item.unpack(bytes)).filter(is_live);
        let mut json = serde_json::Serializer::new(Vec::new());
        serde::Serializer::collect_seq(&mut json, items).expect("writing to memory cannot fail");
        json.into_inner()
    }
}

impl Player {
    /// The whole of a view, or its one texel at a position.
    pub fn capture(&mut self, setting: &Setting, view: &View, at: Option<[f32; 2]>) -> Result<Pixels, Error> {
        self.prepare(setting)?;
        let calls = &self.runner.schedule().phase(Phase::Draw).calls;
        let no_pass = |pass| {
            Error::NotFound(format!("there is no pass {pass}; a frame has {}, counted from 0", calls.len()))
        };
        let last = view.pass.map(|pass| calls.get(pass).ok_or_else(|| no_pass(pass))).transpose()?;
        let written = last.and_then(|call| self.targets_of(call).into_iter().next());
        let name = view.target.as_deref().or(written.as_deref()).unwrap_or(PICTURE);
        let targets = self.resources().targets;
        let slot = self.slot("target", name, targets.iter().map(|target| target.name.as_str()))?;
        if view.pass.is_some() || self.is_stale(setting) {
            self.draw(setting, Run { calls: view.pass.map(|pass| pass + 1), timed: false })?;
        }
        Ok(self.runner.read_target(slot, at)?)
    }

    pub fn passes(&mut self, setting: &Setting) -> Result<Vec<PassInfo>, Error> {
        let times = self.draw(setting, Run { calls: None, timed: true })?;
        let passes = self.runner.schedule().phase(Phase::Draw).calls.iter().zip(times).map(|(call, ms)| {
            let indices = call.indices.iter().map(|index| format!(" {index}"));
            let name = self.plan().passes[call.pass].name.clone() + &indices.collect::<String>();
            PassInfo { name, targets: self.targets_of(call), ms }
        });
        Ok(passes.collect())
    }

    pub fn resources(&self) -> Resources {
        let mut resources = Resources::default();
        for (index, slot) in self.runner.schedule().slots.iter().enumerate() {
            let name = slot.name.clone();
            match (&slot.shape, &self.plan().resources[slot.resource].kind) {
                (&Shape::Target { size, format, .. }, _) => {
                    resources.targets.push(TargetInfo { name, size, format: format.name() })
                }
                (_, ResourceKind::Buffer { .. })
                    if resources.buffers.iter().all(|known| known.name != name) =>
                {
                    resources.buffers.push(BufferInfo { name, bytes: self.runner.buffer_bytes(index) });
                }
                _ => {}
            }
        }
        resources
    }

    pub fn buffer(&mut self, name: &str) -> Result<(Readback, Items), Error> {
        let buffers = self.resources().buffers;
        let slot = self.slot("buffer", name, buffers.iter().map(|buffer| buffer.name.as_str()))?;
        let resource = &self.plan().resources[self.runner.schedule().slots[slot].resource];
        let items = match &resource.kind {
            ResourceKind::Buffer { contents, layouts } if !layouts.is_empty() => {
                let live = if let Contents::Computed { live, .. } = contents { live.clone() } else { None };
                Items { layout: layouts[0].clone(), live }
            }
            _ => {
                return Err(Error::NotFound(format!(
                    "no shader declares `{name}`, so it has no layout to show"
                )));
            }
        };
        Ok((self.runner.read_buffer(slot)?, items))
    }

    fn targets_of(&self, call: &Call) -> Vec<String> {
        let slots = call.writes.iter().map(|&slot| &self.runner.schedule().slots[slot]);
        slots
            .filter(|slot| matches!(slot.shape, Shape::Target { .. }))
            .map(|slot| slot.name.clone())
            .collect()
    }

    fn slot<'a>(&self, kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Result<usize, Error> {
        let known: Vec<_> = known.collect();
        self.runner.schedule().slot(name).filter(|_| known.contains(&name)).ok_or_else(|| {
            let listed = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            Error::NotFound(format!("`{}` has no {kind} `{name}`; it has {listed}", self.effect))
        })
    }
}
