//! A plan with its numbers filled in: every size known and every repeat unrolled.

use super::plan::*;
use super::uniforms::{Mouse, World};
use super::unroll::{Calls, Shape, Slot, Unroller};
use crate::diagnostic::Diagnostic;
use crate::params::Value;
use crate::picture::MAX_SIDE;
use crate::scene::Feed;

const MAX_LEVELS: u32 = 32;

#[derive(Debug)]
pub struct Schedule {
    /// The numbers that it was made from; while they hold, so does it.
    inputs: Vec<f64>,
    size: [u32; 2],
    pub slots: Vec<Slot>,
    phases: [Calls; 3],
}

impl Schedule {
    pub fn phase(&self, phase: Phase) -> &Calls {
        &self.phases[phase as usize]
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.name == name)
    }

    pub fn holds_for(&self, plan: &Plan, world: &World) -> bool {
        let holds = |(source, input): (&Source, &f64)| world.number(source).to_bits() == input.to_bits();
        self.size == world.size && plan.inputs.iter().zip(&self.inputs).all(holds)
    }
}

impl Plan {
    /// `max_buffer` is the size of the largest buffer that the adapter can bind.
    pub fn schedule(&self, world: &World, max_buffer: u64) -> Result<Schedule, Diagnostic> {
        let inputs = self.numbers(world);
        let mut slots = Vec::new();
        for resource in 0..self.resources.len() {
            slots.extend(self.slots(resource, &inputs, max_buffer)?);
        }
        let unroll = |phase| Unroller::new(self, &inputs, &slots, world.size).run(phase);
        let phases = [unroll(Phase::Reset)?, unroll(Phase::Step)?, unroll(Phase::Draw)?];
        Ok(Schedule { inputs, size: world.size, slots, phases })
    }

    /// Whether the resources fit the adapter, as far as the values alone decide their sizes.
    pub fn admits(&self, values: &Value, size: [u32; 2], max_buffer: u64) -> Result<(), String> {
        let inputs = self.numbers(&at_rest(values, &Feed::default(), size));
        let is_unknown = |amount: &Amount| amount.formula.reads(&|input| inputs[input].is_nan());
        for (index, resource) in self.resources.iter().enumerate() {
            let amounts = match &resource.kind {
                ResourceKind::Target { size, .. } => &size[..],
                ResourceKind::Buffer { contents: Contents::Computed { count, .. }, .. } => {
                    std::slice::from_ref(count)
                }
                _ => continue,
            };
            if !amounts.iter().chain(&resource.levels).any(is_unknown) {
                self.slots(index, &inputs, max_buffer).map_err(|refusal| refusal.message)?;
            }
        }
        Ok(())
    }

    /// Finds, without a GPU, the mistakes that only show once there are numbers. Scenes have given none yet.
    pub(super) fn rehearse(&self) -> Result<(), Diagnostic> {
        if self.inputs.iter().any(|source| matches!(source, Source::Scene { .. })) {
            return Ok(());
        }
        self.schedule(&at_rest(&self.schema.default_value(), &Feed::default(), [640, 360]), u64::MAX)
            .map(drop)
    }

    fn numbers(&self, world: &World) -> Vec<f64> {
        self.inputs.iter().map(|source| world.number(source)).collect()
    }

    fn slots(&self, index: usize, inputs: &[f64], max_buffer: u64) -> Result<Vec<Slot>, Diagnostic> {
        let Resource { name, levels, kind, lasting, location } = &self.resources[index];
        let count =
            levels.as_ref().map(|levels| levels.whole("the number of levels", MAX_LEVELS, inputs, &[]));
        let slots = (0..count.transpose()?.unwrap_or(1)).map(|level| {
            let name = if levels.is_some() { format!("{name}[{level}]") } else { name.clone() };
            let level = [f64::from(level)];
            let shape = match kind {
                ResourceKind::Target { size: [width, height], format, storage, .. } => {
                    let side =
                        |side: &Amount| side.whole(&format!("a side of `{name}`"), MAX_SIDE, inputs, &level);
                    Shape::Target {
                        size: [side(width)?.max(1), side(height)?.max(1)],
                        format: *format,
                        storage: *storage,
                    }
                }
                ResourceKind::Buffer { contents: Contents::Computed { count, .. }, layouts } => {
                    let count =
                        count.whole(&format!("the length of `{name}`"), u32::MAX, inputs, &level)?.max(1);
                    let bytes =
                        layouts.iter().map(|layout| layout.size(count as usize) as u64).max().unwrap_or(4);
                    if bytes > max_buffer {
                        let (needed, limit) = (bytes.div_ceil(1 << 20), max_buffer >> 20);
                        let message = format!(
                            "`{name}` would take {needed} MiB, and this GPU binds at most {limit} MiB"
                        );
                        return Err(location.error(message));
                    }
                    Shape::Buffer { bytes, layout: layouts.first().cloned() }
                }
                _ => Shape::Supplied,
            };
            Ok(Slot { name, resource: index, lasting: *lasting, shape })
        });
        slots.collect()
    }
}

fn at_rest<'a>(values: &'a Value, feed: &'a Feed, size: [u32; 2]) -> World<'a> {
    World { values, feed, size, time: 0.0, frame: 0, mouse: Mouse::default() }
}
