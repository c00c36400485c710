//! Whether a simulation would come out differently in a larger picture.

use super::plan::*;
use super::schedule::at_rest;
use crate::scene::Feed;

impl Plan {
    /// Whether its steps build on what earlier ones left, in memory that differs in size between two pictures.
    pub fn has_state_per_pixel(&self, sizes: [[u32; 2]; 2]) -> bool {
        let (values, feed) = (self.schema.default_value(), Feed::default());
        let numbers = sizes.map(|size| self.numbers(&at_rest(&values, &feed, size)));
        let differs = |amount: &Amount| {
            let [one, other] = numbers.each_ref().map(|numbers| amount.formula.evaluate(numbers, &[0.0]));
            (one - other).abs() >= 0.5
        };
        let mut drawn = vec![false; self.resources.len()];
        self.step_passes().into_iter().any(|pass| {
            let (read, written) = self.accesses(pass);
            let mut carried =
                read.into_iter().filter(|&index| !drawn[index]).map(|index| &self.resources[index]);
            let is_per_pixel =
                carried.any(|resource| resource.lasting && resource.amounts().iter().any(differs));
            written.into_iter().for_each(|index| drawn[index] = true);
            is_per_pixel
        })
    }

    fn step_passes(&self) -> Vec<&Pass> {
        let mut nodes: Vec<_> = self.phases[Phase::Step as usize].iter().rev().collect();
        let mut passes = Vec::new();
        while let Some(node) = nodes.pop() {
            match node {
                Node::Pass(pass) => passes.push(&self.passes[*pass]),
                Node::When { body, .. } | Node::With { body, .. } | Node::Repeat { body, .. } => {
                    nodes.extend(body.iter().rev())
                }
            }
        }
        passes
    }

    /// The resources whose contents matter to a pass, and those that it fills anew.
    fn accesses(&self, pass: &Pass) -> (Vec<usize>, Vec<usize>) {
        let (mut read, mut written) = (Vec::new(), Vec::new());
        for bound in pass.stages.iter().flat_map(|stage| &stage.bindings) {
            if let Bound::Resource { reference: Reference { resource, .. }, writable } = *bound {
                let is_target = matches!(self.resources[resource].kind, ResourceKind::Target { .. });
                if writable && is_target { written.push(resource) } else { read.push(resource) }
            }
        }
        match &pass.work {
            Work::Zero(buffer) => written.push(buffer.resource),
            Work::Draw { targets, raster, .. } => {
                let list = if raster.blend == Blend::None { &mut written } else { &mut read };
                list.extend(targets.iter().map(|target| target.resource));
            }
            Work::Compute { .. } => {}
        }
        (read, written)
    }
}
