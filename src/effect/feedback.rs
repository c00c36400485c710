//! Whether a simulation would come out differently in a larger picture.

use std::sync::Arc;

use super::plan::*;
use super::schedule::at_rest;
use crate::params::Value;
use crate::scene::Feed;
use crate::shader::{self, Input, full_screen_vertex};

impl Plan {
    /// Whether its steps build on what earlier ones left, and could tell a picture of one size from one of the other.
    pub fn state_depends_on_size(&self, values: &Value, sizes: [[u32; 2]; 2]) -> bool {
        let feed = Feed::default();
        let numbers = sizes.map(|size| self.numbers(&at_rest(values, &feed, size)));
        let differs = |amount: &Amount| {
            let [one, other] = numbers.each_ref().map(|numbers| amount.formula.evaluate(numbers, &[0.0]));
            (one - other).abs() >= 0.5
        };
        let lasting = self.resources.iter().filter(|resource| resource.lasting);
        let sees_size = |phase: Phase| {
            self.phase_inputs[phase as usize]
                .iter()
                .any(|&input| matches!(self.inputs[input], FormulaInput::Side(_)))
                || self.is_given_pixels(&self.phases[phase as usize])
        };
        self.carries_state(&self.phases[Phase::Step as usize], &mut Vec::new())
            && (lasting.flat_map(Resource::amounts).any(differs)
                || sees_size(Phase::Reset)
                || sees_size(Phase::Step))
    }

    /// Whether `nodes` may read something that lasts before any pass is sure to have `filled` it anew.
    fn carries_state(&self, nodes: &[Node], filled: &mut Vec<ResourceId>) -> bool {
        nodes.iter().any(|node| match node {
            Node::Pass(pass) => {
                let pass = &self.passes[*pass];
                let carries = reads(pass).any(|read| self.resources[read].lasting && !filled.contains(&read));
                filled.extend(fills(pass).iter().map(|reference| reference.resource));
                carries
            }
            Node::With { body, .. } => self.carries_state(body, filled),
            // These may not run, so what they fill counts only inside them.
            Node::When { body, .. } | Node::Repeat { body, .. } => {
                self.carries_state(body, &mut filled.clone())
            }
        })
    }

    /// Whether a compute pass reads an input in the picture's pixels. A drawing pass gets those of its target instead.
    fn is_given_pixels(&self, nodes: &[Node]) -> bool {
        use Input::{Height, Mouse, MouseY, Resolution, ShadertoyMouse};
        let has_pixels = |bound: &Bound| {
            let &Bound::Uniform { block, .. } = bound else { return false };
            self.fields(block).iter().any(|(.., fill)| {
                matches!(fill, Fill::Input(Resolution | Height | Mouse | MouseY | ShadertoyMouse))
            })
        };
        nodes.iter().any(|node| match node {
            Node::Pass(pass) => {
                let Pass { work, stages, .. } = &self.passes[*pass];
                matches!(work, Work::Compute { .. }) && stages[0].bindings.iter().any(has_pixels)
            }
            Node::With { body, .. } | Node::When { body, .. } | Node::Repeat { body, .. } => {
                self.is_given_pixels(body)
            }
        })
    }
}

fn reads(pass: &Pass) -> impl Iterator<Item = ResourceId> {
    let bindings = pass.stages.iter().flat_map(|stage| stage.bindings.iter().zip(&stage.entry.bindings));
    bindings.filter_map(|(bound, variable)| match (bound, &variable.resource) {
        (_, shader::Resource::StorageTexture { access: naga::StorageAccess::STORE, .. }) => None,
        (Bound::Resource { reference, .. }, _) => Some(reference.resource),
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
