//! Whether a simulation would come out differently in a larger picture.

use std::sync::Arc;

use super::plan::*;
use super::schedule::at_rest;
use crate::params::Value;
use crate::scene::Feed;
use crate::shader::{self, full_screen_vertex};

/// A resource that a pass's shaders can read.
struct Read<'a> {
    pass: &'a Pass,
    resource: ResourceId,
    is_written: bool,
}

impl Plan {
    /// Whether its steps build on what earlier ones left for each pixel: in memory that differs in size between two
    /// pictures, or in a buffer that a thread for each pixel changes.
    pub fn has_state_per_pixel(&self, values: &Value, sizes: [[u32; 2]; 2]) -> bool {
        let feed = Feed::default();
        let numbers = sizes.map(|size| self.numbers(&at_rest(values, &feed, size)));
        let differs = |amount: &Amount| {
            let [one, other] = numbers.each_ref().map(|numbers| amount.formula.evaluate(numbers, &[0.0]));
            (one - other).abs() >= 0.5
        };
        self.carried(&self.phases[Phase::Step as usize], &mut Vec::new()).iter().any(|read| {
            let resource = &self.resources[read.resource];
            let is_resized = resource.amounts().iter().any(differs);
            resource.lasting && (is_resized || (read.is_written && self.has_thread_per_pixel(read.pass)))
        })
    }

    /// What `nodes` may read before any pass is sure to have `filled` it anew.
    fn carried(&self, nodes: &[Node], filled: &mut Vec<ResourceId>) -> Vec<Read<'_>> {
        let of_node = |node: &Node| match node {
            Node::Pass(pass) => {
                let pass = &self.passes[*pass];
                let carried = reads(pass).filter(|read| !filled.contains(&read.resource)).collect();
                filled.extend(fills(pass).iter().map(|reference| reference.resource));
                carried
            }
            Node::With { body, .. } => self.carried(body, filled),
            // These may not run.
            Node::When { body, .. } | Node::Repeat { body, .. } => self.carried(body, &mut filled.clone()),
        };
        nodes.iter().flat_map(of_node).collect()
    }

    fn has_thread_per_pixel(&self, pass: &Pass) -> bool {
        let is_side = |input: usize| matches!(self.inputs[input], Source::Side(_));
        matches!(&pass.work, Work::Compute { counts, .. } if counts.iter().any(|count| count.formula.reads(&is_side)))
    }
}

fn reads(pass: &Pass) -> impl Iterator<Item = Read<'_>> {
    use shader::Resource::{Storage, StorageTexture};
    let bindings = pass.stages.iter().flat_map(|stage| stage.bindings.iter().zip(&stage.entry.bindings));
    bindings.filter_map(move |(bound, variable)| match (bound, &variable.resource) {
        (_, StorageTexture { access: naga::StorageAccess::STORE, .. }) => None,
        (Bound::Resource { reference, .. }, kind) => {
            let is_written = matches!(kind, Storage { written: true, .. });
            Some(Read { pass, resource: reference.resource, is_written })
        }
        _ => None,
    })
}

/// The resources of which it leaves nothing as it was. A compute pass may write any part.
fn fills(pass: &Pass) -> &[Reference] {
    match &pass.work {
        Work::Zero(buffer) => std::slice::from_ref(buffer),
        Work::Draw { targets, clear: Clearing::To(_), .. } => targets,
        Work::Draw { targets, raster: Raster { blend: Blend::None, .. }, .. }
            if Arc::ptr_eq(&pass.stages[1].entry, &full_screen_vertex()) =>
        {
            targets
        }
        _ => &[],
    }
}
