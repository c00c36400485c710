//! A plan with its numbers filled in: every size known and every repeat unrolled.

use std::sync::Arc;

use index_vec::IndexVec;

use super::plan::*;
use super::uniforms::{Mouse, World};
use super::unroll::{Calls, Shape, Slot, SlotId, Unroller};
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
    pub slots: IndexVec<SlotId, Slot>,
    phases: [Arc<Calls>; 3],
}

impl Schedule {
    pub fn phase(&self, phase: Phase) -> &Calls {
        &self.phases[phase as usize]
    }

    pub fn slot(&self, name: &str) -> Option<SlotId> {
        self.slots.position(|slot| slot.name == name)
    }

    pub fn holds_for(&self, plan: &Plan, world: &World) -> bool {
        let holds = |(source, input): (&Source, &f64)| world.number(source).to_bits() == input.to_bits();
        self.size == world.size && plan.inputs.iter().zip(&self.inputs).all(holds)
    }

    /// Whether calls would name the same slots and draw the same areas. How long a buffer is makes no difference.
    fn is_laid_out_as(&self, slots: &[Slot], size: [u32; 2]) -> bool {
        let is_alike = |(old, new): (&Slot, &Slot)| {
            old.resource == new.resource
                && (matches!(new.shape, Shape::Buffer { .. }) || old.shape == new.shape)
        };
        self.size == size && self.slots.len() == slots.len() && self.slots.iter().zip(slots).all(is_alike)
    }
}

impl Plan {
    /// `max_buffer` is the size of the largest buffer that the adapter can bind.
    pub fn schedule(&self, world: &World, max_buffer: u64) -> Result<Schedule, Diagnostic> {
        self.reschedule(None, world, max_buffer)
    }

    /// The same, keeping each phase of this plan's `earlier` schedule that reads no number that has changed.
    pub fn reschedule(
        &self,
        earlier: Option<&Schedule>,
        world: &World,
        max_buffer: u64,
    ) -> Result<Schedule, Diagnostic> {
        let inputs = self.numbers(world);
        let mut slots = IndexVec::new();
        for resource in self.resources.indices() {
            slots.extend(self.slots(resource, &inputs, world.size, max_buffer)?);
        }
        let earlier = earlier.filter(|earlier| earlier.is_laid_out_as(&slots.raw, world.size));
        let unroll = |phase: Phase| {
            let is_current = |earlier: &&Schedule| {
                let mut read = self.phase_inputs[phase as usize].iter();
                read.all(|&input| earlier.inputs[input].to_bits() == inputs[input].to_bits())
            };
            match earlier.filter(is_current) {
                Some(earlier) => Ok(earlier.phases[phase as usize].clone()),
                None => Unroller::new(self, &inputs, &slots, world.size).run(phase).map(Arc::new),
            }
        };
        let phases = [unroll(Phase::Reset)?, unroll(Phase::Step)?, unroll(Phase::Draw)?];
        Ok(Schedule { inputs, size: world.size, slots, phases })
    }

    /// Whether the resources fit the adapter, as far as the values alone decide their sizes.
    pub fn admits(&self, values: &Value, size: [u32; 2], max_buffer: u64) -> Result<(), String> {
        let inputs = self.numbers(&at_rest(values, &Feed::default(), size));
        let is_unknown = |amount: &Amount| amount.formula.reads(&|input| inputs[input].is_nan());
        for (id, resource) in self.resources.iter_enumerated() {
            if !resource.amounts().iter().chain(&resource.levels).any(is_unknown) {
                self.slots(id, &inputs, size, max_buffer).map_err(|refusal| refusal.message)?;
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

    pub(super) fn numbers(&self, world: &World) -> Vec<f64> {
        self.inputs.iter().map(|source| world.number(source)).collect()
    }

    fn slots(
        &self,
        id: ResourceId,
        inputs: &[f64],
        picture: [u32; 2],
        max_buffer: u64,
    ) -> Result<Vec<Slot>, Diagnostic> {
        // Only a supersampled picture is larger than a target may be, and the limits grow with it.
        let scale = picture[0].max(picture[1]).div_ceil(MAX_SIDE).max(1);
        let Resource { name, levels, kind, lasting, location } = &self.resources[id];
        let count =
            levels.as_ref().map(|levels| levels.whole("the number of levels", MAX_LEVELS, inputs, &[]));
        let slots = (0..count.transpose()?.unwrap_or(1)).map(|level| {
            let name = if levels.is_some() { format!("{name}[{level}]") } else { name.clone() };
            let level = [f64::from(level)];
            let shape = match kind {
                &ResourceKind::Target { ref size, dimension, format, storage, mipmaps, .. } => {
                    let side = |axis: usize| {
                        let (what, most) =
                            (format!("a side of `{name}`"), scale * dimension.max_size()[axis]);
                        size[axis].whole(&what, most, inputs, &level).map(|side| side.max(1))
                    };
                    let [width, height, layers] = [side(0)?, side(1)?, side(2)?];
                    let fits = dimension.check_size([width.div_ceil(scale), height.div_ceil(scale), layers]);
                    fits.map_err(|reason| location.error(format!("`{name}` would be {reason}")))?;
                    Shape::Target { size: [width, height], layers, dimension, format, storage, mipmaps }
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
            Ok(Slot { name, resource: id, lasting: *lasting, shape })
        });
        slots.collect()
    }
}

pub(super) fn at_rest<'a>(values: &'a Value, feed: &'a Feed, size: [u32; 2]) -> World<'a> {
    World { values, feed, size, time: 0.0, frame: 0, mouse: Mouse::default(), wants_alpha: false }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;
    use crate::shader::Compiler;

    const MANIFEST: &str = "
        params.rounds = { type = 'integer', default = 1 }
        params.gain = { type = 'integer', default = 1 }
        params.items = { type = 'integer', default = 1 }
        params.side = { type = 'integer', default = 1 }
        buffers.cells.count = 'items'
        targets.small.size = ['side', 'side']
        let.strength = '2 * gain'
        step = [{ zero = 'cells', repeat = 'rounds' }]
        draw = [{ shader = 'it.wgsl', target = 'small' }]";
    const SHADER: &str = "@group(0) @binding(0) var<uniform> strength: f32;
        @fragment fn main() -> @location(0) vec4f { return vec4f(strength); }";

    #[test]
    fn a_changed_number_unrolls_only_the_phases_that_read_it() {
        let files = HashMap::from([("effect.toml", MANIFEST), ("it.wgsl", SHADER)]);
        let plan = Plan::load("effect.toml", &files, &Compiler::default(), 1).unwrap();
        let schedule = |earlier, [rounds, gain, items, side]: [u32; 4]| {
            let mut schema = (*plan.schema).clone();
            let values = serde_json::json!({"rounds": rounds, "gain": gain, "items": items, "side": side});
            schema.set_default(&values).unwrap();
            plan.reschedule(earlier, &at_rest(&schema.default_value(), &Feed::default(), [8, 8]), u64::MAX)
                .unwrap()
        };
        let first = schedule(None, [1; 4]);
        let config =
            ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() };
        proptest!(config, |(numbers in [1..3_u32, 1..3_u32, 1..3_u32, 1..3_u32])| {
            let next = schedule(Some(&first), numbers);
            prop_assert_eq!(format!("{next:?}"), format!("{:?}", schedule(None, numbers)));
            let [rounds, gain, _, side] = numbers.map(|number| number == 1);
            let kept = [1, 2].map(|phase| Arc::ptr_eq(&first.phases[phase], &next.phases[phase]));
            prop_assert_eq!(kept, [rounds && side, gain && side]);
        });
    }
}
