//! A plan with its numbers filled in: every size known and every repeat unrolled.

use std::fmt;
use std::sync::Arc;

use index_vec::IndexVec;

use super::plan::*;
use super::uniforms::{Mouse, World};
use super::unroll::{Calls, Shape, Slot, SlotId, unroll};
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
        let holds =
            |(source, input): (&FormulaInput, &f64)| world.number(source).to_bits() == input.to_bits();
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
        let sizes = Sizes { inputs: &inputs, picture: world.size, max_buffer };
        for (id, resource) in self.resources.iter_enumerated() {
            let layout = match &resource.kind {
                ResourceKind::Buffer { contents: Contents::Computed { .. }, layouts } => layouts.first(),
                _ => None,
            };
            for level in 0..sizes.levels(resource)? {
                let (name, shape) = (slot_name(resource, level).to_string(), sizes.shape(resource, level)?);
                slots.push(Slot {
                    name,
                    resource: id,
                    lasting: resource.lasting,
                    shape,
                    layout: layout.cloned(),
                });
            }
        }
        let earlier = earlier.filter(|earlier| earlier.is_laid_out_as(&slots.raw, world.size));
        let calls = |phase: Phase| {
            let is_current = |earlier: &&Schedule| {
                let mut read = self.phase_inputs[phase as usize].iter();
                read.all(|&input| earlier.inputs[input].to_bits() == inputs[input].to_bits())
            };
            match earlier.filter(is_current) {
                Some(earlier) => Ok(earlier.phases[phase as usize].clone()),
                None => unroll(self, phase, &inputs, &slots, world.size).map(Arc::new),
            }
        };
        let phases = [calls(Phase::Reset)?, calls(Phase::Step)?, calls(Phase::Draw)?];
        Ok(Schedule { inputs, size: world.size, slots, phases })
    }

    /// Whether the resources whose sizes the values alone decide fit the adapter. Every update waits for this.
    pub fn admits(&self, values: &Value, size: [u32; 2], max_buffer: u64) -> Result<(), String> {
        let feed = Feed::default();
        let world = at_rest(values, &feed, size);
        let inputs: Vec<_> =
            self.inputs[..self.size_inputs].iter().map(|source| world.number(source)).collect();
        let sizes = Sizes { inputs: &inputs, picture: size, max_buffer };
        let check = |resource| {
            (0..sizes.levels(resource)?).try_for_each(|level| sizes.shape(resource, level).map(drop))
        };
        self.sized_by_params
            .iter()
            .try_for_each(|&id| check(&self.resources[id]))
            .map_err(|refusal: Diagnostic| refusal.message)
    }

    /// Schedules the defaults, to find without a GPU the mistakes that only numbers show. Not if a formula reads a
    /// scene, since none runs yet.
    pub(super) fn rehearse(&self) -> Result<(), Diagnostic> {
        if self.inputs.iter().any(|source| matches!(source, FormulaInput::Scene(_))) {
            return Ok(());
        }
        self.schedule(&at_rest(&self.schema.default_value(), &Feed::default(), [640, 360]), u64::MAX)
            .map(drop)
    }

    pub(super) fn numbers(&self, world: &World) -> Vec<f64> {
        self.inputs.iter().map(|source| world.number(source)).collect()
    }
}

/// All that decides the sizes of resources.
struct Sizes<'a> {
    inputs: &'a [f64],
    picture: [u32; 2],
    max_buffer: u64,
}

impl Sizes<'_> {
    fn levels(&self, resource: &Resource) -> Result<u32, Diagnostic> {
        let count = |levels: &Amount| levels.whole("the number of levels", MAX_LEVELS, self.inputs, &[]);
        resource.levels.as_ref().map_or(Ok(1), count)
    }

    fn shape(&self, resource: &Resource, level: u32) -> Result<Shape, Diagnostic> {
        let (name, at) = (slot_name(resource, level), &resource.location);
        let whole = |amount: &Amount, what: &str, most| {
            amount
                .whole(format_args!("{what} of `{name}`"), most, self.inputs, &[level.into()])
                .map(|count| count.max(1))
        };
        match &resource.kind {
            &ResourceKind::Target { ref size, dimension, format, storage, mipmaps, .. } => {
                // Only a supersampled picture is larger than a target may be, and the limits grow with it.
                let scale = self.picture[0].max(self.picture[1]).div_ceil(MAX_SIDE).max(1);
                let side = |axis: usize| whole(&size[axis], "a side", scale * dimension.max_size()[axis]);
                let [width, height, layers] = [side(0)?, side(1)?, side(2)?];
                let fits = dimension.check_size([width.div_ceil(scale), height.div_ceil(scale), layers]);
                fits.map_err(|reason| at.error(format!("`{name}` would be {reason}")))?;
                Ok(Shape::Target { size: [width, height], layers, dimension, format, storage, mipmaps })
            }
            ResourceKind::Buffer { contents: Contents::Computed { count, .. }, layouts } => {
                let count = whole(count, "the length", u32::MAX)? as usize;
                let bytes = layouts.iter().map(|layout| layout.size(count) as u64).max().unwrap_or(4);
                if bytes > self.max_buffer {
                    let (needed, limit) = (bytes.div_ceil(1 << 20), self.max_buffer >> 20);
                    let message =
                        format!("`{name}` would take {needed} MiB, and this GPU binds at most {limit} MiB");
                    return Err(at.error(message));
                }
                Ok(Shape::Buffer { bytes })
            }
            _ => Ok(Shape::Supplied),
        }
    }
}

fn slot_name(Resource { name, levels, .. }: &Resource, level: u32) -> impl fmt::Display {
    fmt::from_fn(move |f| if levels.is_some() { write!(f, "{name}[{level}]") } else { f.write_str(name) })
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
