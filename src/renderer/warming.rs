//! Has the software driver compile slow shaders where that holds nothing up.
//!
//! Mesa's lavapipe (22.3 to 26.2) compiles a pipeline at its first run, on the device's one queue, and nothing can
//! interrupt it. It also keeps the result in a cache on disk, so a first run on a device of its own spares the real one.

use std::sync::Arc;

use super::simulation::{Inputs, Simulation};
use crate::effect::Mouse;
use crate::gpu::{Build, Form, Run, Supplied};
use crate::playground::{Content, Sample};

/// Whatever goes wrong here shows again in the real trial, so nothing is reported.
pub fn warm_up(real: &Build, Sample { size, inputs }: Sample) -> Option<()> {
    let (gpu, plan) = (real.gpu.successor().open().ok()?, &real.plan);
    let build = Build::new(&gpu, plan, &Form::Lifted(real.lifted.clone()), &|| true)?.ok()?;
    let values = plan.schema.default_value();
    // The driver compiles for each texture's format and proportions too.
    let images = plan.images(&values).map(|(resource, request)| {
        let shown = inputs.iter().find_map(|(name, content)| match content {
            Content::Image(image) if *name == resource.name && image.dimension == request.dimension => {
                Some(image.clone())
            }
            _ => None,
        });
        (resource.name.clone(), Supplied::Image(shown.unwrap_or_else(|| Arc::new(request.blank()))))
    });
    let images = images.collect();
    let mesh = inputs.iter().find_map(|(_, content)| content.mesh()).unwrap_or_default();
    let inputs = Inputs {
        values,
        images,
        mesh: Some(mesh),
        size,
        time: 0.0,
        mouse: Mouse::default(),
        wants_alpha: false,
    };
    let mut simulation = Simulation::new(Arc::new(build), inputs.clone());
    simulation.follow(inputs, false).ok()?;
    simulation.rehearse().ok()?;
    simulation.draw(Run::default()).ok()?;
    gpu.finish().ok()
}
