//! Unrolls a phase's repeats into a flat list of calls on slots.

use std::collections::HashMap;

use index_vec::{IndexVec, define_index_type, index_vec};

use super::plan::*;
use super::uniforms::{ALIGNMENT, FilledBlock};
use crate::diagnostic::{Diagnostic, Location};
use crate::formula::Formula;
use crate::params::{Layout, Value};
use crate::texture::Dimension;

/// Passes run, and rounds of repeats, in one phase.
const MAX_CALLS: usize = 65_536;
const MAX_WORKGROUPS: u32 = 65_535;
const MAX_VERTICES: u64 = 1 << 30;

define_index_type! { pub struct SlotId = usize; }

/// One level of one resource. Slots that differ only in `resource` can take over each other's contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub name: String,
    pub resource: ResourceId,
    pub lasting: bool,
    pub shape: Shape,
    /// For a buffer, the first of the ways that shaders see it.
    pub layout: Option<Layout>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Target {
        size: [u32; 2],
        layers: u32,
        dimension: Dimension,
        format: TargetFormat,
        storage: bool,
        mipmaps: bool,
    },
    Buffer {
        bytes: u64,
    },
    /// An image, a list or a scene's buffer, whose contents decide its size.
    Supplied,
}

#[derive(Debug, Default)]
pub struct Calls {
    pub calls: Vec<Call>,
    pub uniforms: Vec<FilledBlock>,
}

/// One run of a pass.
#[derive(Debug)]
pub struct Call {
    pub pass: PassId,
    pub indices: Vec<f64>,
    /// Workgroups along each axis, or vertices and instances.
    pub counts: [u32; 3],
    pub groups: Vec<Vec<Argument>>,
    /// The slots that it draws to or zeroes, each with the colour to clear it to first.
    pub targets: Vec<(SlotId, Option<[f64; 4]>)>,
    /// Which layer of its targets it draws.
    pub layer: u32,
    pub clears_depth: bool,
    /// It is multisampled, and its targets' samples must first be filled with what the targets hold.
    pub spreads: bool,
    /// All the slots that it may write.
    pub writes: Vec<SlotId>,
    /// Those that it also reads: it writes their twins, which then take their place.
    pub swaps: Vec<SlotId>,
    /// No more layers follow, so the swaps happen now, and mipmaps are made.
    pub is_last: bool,
}

/// What a phase has done to a slot so far.
#[derive(Clone, Copy, Default)]
struct SlotProgress {
    written: bool,
    /// Its last write was multisampled, so its samples are up to date.
    has_samples: bool,
    /// Whether its depth buffer is multisampled, once it has one.
    depth: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Uniform { offset: usize, size: usize },
    Slot { slot: SlotId, writable: bool },
    Sampler(Sampling),
    Guard,
}

struct Unroller<'a> {
    plan: &'a Plan,
    inputs: &'a [f64],
    slots: &'a IndexVec<SlotId, Slot>,
    size: [u32; 2],
    indices: Vec<f64>,
    rounds: usize,
    progress: IndexVec<SlotId, SlotProgress>,
    /// Where each distinct uniform is, so that calls with the same numbers share one.
    offsets: HashMap<(usize, Vec<u64>, [u32; 2]), usize>,
    out: Calls,
}

pub fn unroll(
    plan: &Plan,
    phase: Phase,
    inputs: &[f64],
    slots: &IndexVec<SlotId, Slot>,
    size: [u32; 2],
) -> Result<Calls, Diagnostic> {
    let (indices, rounds, offsets, out) = Default::default();
    let progress = index_vec![SlotProgress::default(); slots.len()];
    let mut unroller = Unroller { plan, inputs, slots, size, indices, rounds, progress, offsets, out };
    unroller.nodes(&plan.phases[phase as usize])?;
    if phase == Phase::Draw {
        unroller.refuse_feedback()?;
    }
    Ok(unroller.out)
}

impl Unroller<'_> {
    /// A target read before the frame writes it would hold the last frame, which depends on the frame rate.
    fn refuse_feedback(&self) -> Result<(), Diagnostic> {
        let mut pending: IndexVec<SlotId, _> = self.progress.iter().map(|slot| slot.written).collect();
        for call in &self.out.calls {
            let stale = reads(&call.groups)
                .find(|&slot| pending[slot] && matches!(self.slots[slot].shape, Shape::Target { .. }));
            if let Some(slot) = stale {
                let message = format!(
                    "this pass reads `{}` before any draw pass has written it",
                    self.slots[slot].name
                );
                return Err(self.plan.passes[call.pass]
                    .location
                    .error(message)
                    .note("feedback belongs in `[[step]]`"));
            }
            call.writes.iter().for_each(|&slot| pending[slot] = false);
        }
        Ok(())
    }

    fn number(&self, amount: &Amount) -> f64 {
        amount.formula.evaluate(self.inputs, &self.indices)
    }

    fn whole(&self, amount: &Amount, what: &str, max: u32) -> Result<u32, Diagnostic> {
        amount.whole(what, max, self.inputs, &self.indices)
    }

    fn nodes(&mut self, nodes: &[Node]) -> Result<(), Diagnostic> {
        for node in nodes {
            match node {
                Node::Pass(pass) => self.pass(*pass)?,
                Node::With { arguments, body } => {
                    let (depth, numbers) =
                        (self.indices.len(), arguments.iter().map(|amount| self.number(amount)));
                    self.indices.extend(numbers.collect::<Vec<_>>());
                    self.nodes(body)?;
                    self.indices.truncate(depth);
                }
                Node::When { condition, body } if self.number(condition) != 0.0 => self.nodes(body)?,
                Node::When { .. } => {}
                Node::Repeat { times, from, down, body } => {
                    let (count, from) = (self.number(times).round().max(0.0) as usize, self.number(from));
                    for round in 0..count {
                        self.rounds += 1;
                        self.check_length(&times.location)?;
                        self.indices.push(from + if *down { count - 1 - round } else { round } as f64);
                        self.nodes(body)?;
                        self.indices.pop();
                    }
                }
            }
        }
        Ok(())
    }

    fn check_length(&self, at: &Location) -> Result<(), Diagnostic> {
        if self.rounds.max(self.out.calls.len()) > MAX_CALLS {
            return Err(at.error(format!("a phase runs at most {MAX_CALLS} passes")));
        }
        Ok(())
    }

    fn slot(&self, reference: &Reference) -> Result<SlotId, Diagnostic> {
        let first = SlotId::new(self.slots.raw.partition_point(|slot| slot.resource < reference.resource));
        let Some(amount) = &reference.level else { return Ok(first) };
        let levels = self.slots[first..].raw.partition_point(|slot| slot.resource == reference.resource);
        match self.number(amount).round() {
            level if (0.0..levels as f64).contains(&level) => Ok(first + level as usize),
            level => {
                let name = &self.plan.resources[reference.resource].name;
                Err(amount
                    .location
                    .error(format!("`{name}` has {levels} levels, so there is no `{name}[{level}]`")))
            }
        }
    }

    /// One call, or one for each layer of the pass's targets.
    fn pass(&mut self, id: PassId) -> Result<(), Diagnostic> {
        let pass = &self.plan.passes[id];
        let (references, layered) = match &pass.work {
            Work::Zero(buffer) => (std::slice::from_ref(buffer), false),
            Work::Compute { .. } => (&[][..], false),
            Work::Draw { targets, layered, .. } => (&targets[..], *layered),
        };
        let targets = references.iter().map(|target| self.slot(target)).collect::<Result<Vec<_>, _>>()?;
        let (resolution, layers) = self.extent(&targets, pass)?;
        for layer in 0..layers {
            self.check_length(&pass.location)?;
            let depth = self.indices.len();
            self.indices.extend(layered.then_some(f64::from(layer)));
            let call = Call { layer, is_last: layer + 1 == layers, ..self.call(id, &targets, resolution)? };
            self.indices.truncate(depth);
            if call.is_last {
                self.record(&call)?;
            }
            self.out.calls.push(call);
        }
        Ok(())
    }

    /// The size and the number of layers that a pass's targets share. Without any, it is the picture's.
    fn extent(&self, targets: &[SlotId], pass: &Pass) -> Result<([u32; 2], u32), Diagnostic> {
        let mut extents = targets.iter().filter_map(|&slot| match self.slots[slot].shape {
            Shape::Target { size, layers, .. } => Some((&self.slots[slot].name, (size, layers))),
            _ => None,
        });
        let Some((first, extent)) = extents.next() else { return Ok((self.size, 1)) };
        match extents.find(|(_, other)| *other != extent) {
            Some((other, _)) => Err(pass
                .location
                .error(format!("`{first}` and `{other}` differ in size, so one pass cannot draw both"))),
            None => Ok(extent),
        }
    }

    fn call(&mut self, id: PassId, targets: &[SlotId], resolution: [u32; 2]) -> Result<Call, Diagnostic> {
        let pass = &self.plan.passes[id];
        let (counts, clearing, raster) = match &pass.work {
            Work::Zero(_) => ([1; 3], Clearing::Never, None),
            Work::Compute { counts, per_workgroup } => {
                (self.workgroups(counts, per_workgroup)?, Clearing::Never, None)
            }
            Work::Draw { vertices, instances, clear, raster, .. } => {
                let vertices = self.whole(vertices, "the number of vertices", MAX_VERTICES as u32)?;
                let most = MAX_VERTICES / u64::from(vertices.max(1));
                (
                    [vertices, self.whole(instances, "the number of instances", most as u32)?, 1],
                    *clear,
                    Some(raster),
                )
            }
        };
        let mut groups = Vec::new();
        for stage in &pass.stages {
            let arguments = stage.bindings.iter().map(|bound| self.argument(bound, resolution));
            groups.push(arguments.collect::<Result<Vec<_>, _>>()?);
        }
        let writes = self.writes(targets, &groups, pass)?;
        let swaps: Vec<_> =
            writes.iter().copied().filter(|&slot| reads(&groups).any(|read| read == slot)).collect();
        let clear = |slot: SlotId| match clearing {
            Clearing::To(color) => Some(color),
            Clearing::First if !self.progress[slot].written => Some([0.0; 4]),
            _ => swaps.contains(&slot).then_some([0.0; 4]),
        };
        let lacks_samples = |&slot: &SlotId| clear(slot).is_none() && !self.progress[slot].has_samples;
        Ok(Call {
            pass: id,
            indices: self.indices.clone(),
            counts,
            groups,
            targets: targets.iter().map(|&slot| (slot, clear(slot))).collect(),
            layer: 0,
            clears_depth: raster
                .is_some_and(|raster| raster.depth && self.progress[targets[0]].depth.is_none()),
            spreads: raster.is_some_and(|raster| raster.multisample) && targets.iter().any(lacks_samples),
            writes,
            swaps,
            is_last: true,
        })
    }

    /// All the slots that a call may write. It is a mistake to both draw to a target and store to it.
    fn writes(
        &self,
        targets: &[SlotId],
        groups: &[Vec<Argument>],
        pass: &Pass,
    ) -> Result<Vec<SlotId>, Diagnostic> {
        let stored = groups.iter().flatten().filter_map(|argument| match argument {
            Argument::Slot { slot, writable: true } => Some(*slot),
            _ => None,
        });
        let mut writes: Vec<_> = targets.iter().copied().chain(stored).collect();
        writes.sort_unstable();
        let is_target = |slot: SlotId| matches!(self.slots[slot].shape, Shape::Target { .. });
        if let Some(twice) = writes.windows(2).find(|pair| pair[0] == pair[1] && is_target(pair[0])) {
            return Err(pass
                .location
                .error(format!("this pass writes `{}` twice", self.slots[twice[0]].name)));
        }
        writes.dedup();
        Ok(writes)
    }

    fn record(&mut self, call: &Call) -> Result<(), Diagnostic> {
        for &slot in &call.writes {
            self.progress[slot] = SlotProgress { written: true, has_samples: false, ..self.progress[slot] };
        }
        let pass = &self.plan.passes[call.pass];
        let Work::Draw { raster, .. } = &pass.work else { return Ok(()) };
        for &(slot, _) in &call.targets {
            self.progress[slot].has_samples = raster.multisample;
        }
        let (first, _) = call.targets[0];
        if raster.depth && *self.progress[first].depth.get_or_insert(raster.multisample) != raster.multisample
        {
            let name = &self.slots[first].name;
            return Err(pass.location.error(format!(
                "the passes that share the depth of `{name}` must all `multisample`, or none"
            )));
        }
        Ok(())
    }

    fn workgroups(&self, counts: &[Amount], per_workgroup: &[u32; 3]) -> Result<[u32; 3], Diagnostic> {
        let mut groups = [1; 3];
        for (axis, count) in counts.iter().enumerate() {
            let most = if counts.len() == 1 { i32::MAX as u32 } else { MAX_WORKGROUPS * per_workgroup[axis] };
            groups[axis] = self.whole(count, "this count", most)?.div_ceil(per_workgroup[axis]);
        }
        let rows = groups[0].div_ceil(MAX_WORKGROUPS);
        Ok(if rows > 1 { [groups[0].div_ceil(rows), rows, 1] } else { groups })
    }

    fn argument(&mut self, bound: &Bound, resolution: [u32; 2]) -> Result<Argument, Diagnostic> {
        let (block, given) = match bound {
            Bound::Resource { reference, writable } => {
                return Ok(Argument::Slot { slot: self.slot(reference)?, writable: *writable });
            }
            Bound::Sampler(sampling) => return Ok(Argument::Sampler(*sampling)),
            Bound::Guard => return Ok(Argument::Guard),
            Bound::Uniform { block, given } => (*block, given),
        };
        let evaluate = |formula: &Formula| formula.evaluate(self.inputs, &self.indices);
        let bits = given.iter().flatten().map(|formula| evaluate(formula).to_bits()).collect();
        let size = self.plan.blocks[block].size;
        let offset = *self.offsets.entry((block, bits, resolution)).or_insert_with(|| {
            let given = given.iter().map(|formulas| match formulas.as_slice() {
                [only] => Value::Number(evaluate(only)),
                _ => Value::Vector(formulas.iter().map(evaluate).collect()),
            });
            let end =
                self.out.uniforms.last().map_or(0, |last| last.offset + self.plan.blocks[last.block].size);
            let offset = end.next_multiple_of(ALIGNMENT);
            self.out.uniforms.push(FilledBlock { block, offset, given: given.collect(), resolution });
            offset
        });
        Ok(Argument::Uniform { offset, size })
    }
}

fn reads(groups: &[Vec<Argument>]) -> impl Iterator<Item = SlotId> {
    groups.iter().flatten().filter_map(|argument| match argument {
        Argument::Slot { slot, writable: false } => Some(*slot),
        _ => None,
    })
}
