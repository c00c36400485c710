//! Which of an effect's parameters may be driven, and whether the drivers that its shaders bring will work.

use std::sync::Arc;

use super::parameters::parameter_at;
use super::plan::{Contents, Plan, ResourceKind, Source};
use crate::diagnostic::Diagnostics;
use crate::params::{Drivers, Kind, Schema, segments};

pub fn complete(mut plan: Plan) -> Result<Plan, Diagnostics> {
    for path in resetting(&plan) {
        if let Some(parameter) = parameter_at(Arc::make_mut(&mut plan.schema), &path) {
            parameter.resets = true;
        }
    }
    let mistakes = Drivers::compile(&plan.schema, &[]).misfits.into_iter().map(|misfit| {
        let parameter = plan.schema.at(segments(&misfit.path.replace('*', "0")));
        parameter
            .map_or(&plan.location, |parameter| &parameter.location)
            .error(format!("`@drive`: {}", misfit.reason))
    });
    let mistakes: Diagnostics = mistakes.collect();
    if mistakes.is_empty() { Ok(plan) } else { Err(mistakes) }
}

/// Those that the manifest lists, and the numbers that decide the size of anything that lasts.
fn resetting(plan: &Plan) -> Vec<String> {
    let lasting = plan.resources.iter().filter(|resource| resource.lasting);
    let sizes = lasting.flat_map(|resource| {
        let sides = match &resource.kind {
            ResourceKind::Target { size, .. } => &size[..],
            ResourceKind::Buffer { contents: Contents::Computed { count, .. }, .. } => {
                std::slice::from_ref(count)
            }
            _ => &[],
        };
        sides.iter().chain(&resource.levels)
    });
    let sizing = plan.inputs.iter().enumerate().filter_map(|(input, source)| match source {
        Source::Param { path, .. } if sizes.clone().any(|size| size.formula.reads(&|read| read == input)) => {
            Some(path)
        }
        _ => None,
    });
    // A list gives only its length, which no driver changes.
    let is_list =
        |path: &&Vec<String>| matches!(plan.schema.at(*path), Some(Schema { kind: Kind::List { .. }, .. }));
    sizing.filter(|path| !is_list(path)).map(|path| path.join(".")).chain(plan.reset_on.clone()).collect()
}
