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
                || passes(&self.phases[phase as usize], true)
                    .iter()
                    .any(|&(pass, _)| self.is_given_pixels(pass))
        };
        self.carries_state()
            && (lasting.flat_map(Resource::amounts).any(differs)
                || sees_size(Phase::Reset)
                || sees_size(Phase::Step))
    }

    /// Whether a step may read something that lasts before any pass is sure to have filled it anew.
    fn carries_state(&self) -> bool {
        let mut filled = Vec::new();
        passes(&self.phases[Phase::Step as usize], true).into_iter().any(|(pass, is_sure)| {
            let pass = &self.passes[pass];
            let carries = reads(pass).any(|read| self.resources[read].lasting && !filled.contains(&read));
            filled.extend(fills(pass).iter().filter(|_| is_sure).map(|reference| reference.resource));
            carries
        })
    }

    /// Whether it reads an input in the picture's pixels. A drawing pass gets those of its target instead.
    fn is_given_pixels(&self, pass: PassId) -> bool {
        use Input::{Height, Mouse, MouseY, Resolution, ShadertoyMouse};
        let Pass { work: Work::Compute { .. }, stages, .. } = &self.passes[pass] else { return false };
        stages[0].bindings.iter().any(|bound| {
            let &Bound::Uniform { block, .. } = bound else { return false };
            self.fields(block).iter().any(|(.., fill)| {
                matches!(fill, Fill::Input(Resolution | Height | Mouse | MouseY | ShadertoyMouse))
            })
        })
    }
}

/// In order, each with whether it is sure to run.
fn passes(nodes: &[Node], is_sure: bool) -> Vec<(PassId, bool)> {
    let of_node = |node: &Node| match node {
        Node::Pass(pass) => vec![(*pass, is_sure)],
        Node::With { body, .. } => passes(body, is_sure),
        Node::When { body, .. } | Node::Repeat { body, .. } => passes(body, false),
    };
    nodes.iter().flat_map(of_node).collect()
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
