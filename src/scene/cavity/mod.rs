//! The mesh as a vessel: how much its cavity holds, so that a manifest can size a liquid to it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::{Feed, Kind, Model, Moment, Scene};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use columns::Columns;

mod columns;

pub const KIND: Kind = Kind {
    name: "cavity",
    params: include_str!("params.toml"),
    numbers: &["cavity_volume"],
    buffers: &[],
    create: || Box::<Cavity>::default(),
    gesture: None,
};

#[derive(Clone, Copy, PartialEq, Deserialize)]
struct Settings {
    wall: f32,
    fill_percent: f32,
}

#[derive(Default)]
struct Cavity {
    measured: Option<(Arc<Model>, Settings)>,
    volume: f32,
    problem: Option<Diagnostic>,
}

/// The volume of liquid that a mesh holds, or why it holds none.
fn volume_of(model: &Model, Settings { wall, fill_percent }: Settings) -> Result<f32, String> {
    if model.triangle_count() == 0 {
        return Ok(0.0);
    }
    if !model.closed {
        return Err(
            "the mesh is open, so it holds no liquid; close its gaps, and turn its faces outward".into()
        );
    }
    let columns = Columns::of(model.triangles());
    let up_to = |share| columns.cavity_volume(model.half_size, wall, share);
    let volume = up_to(fill_percent / 100.0);
    if volume == 0.0 && up_to(1.0) == 0.0 {
        return Err(format!(
            "the mesh is too thin to have a cavity inside a wall of {wall}; make `wall` smaller"
        ));
    }
    Ok(volume)
}

impl Scene for Cavity {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        let is_new = |(model, settings): &(&Arc<Model>, Settings)| {
            self.measured.as_ref().is_none_or(|known| !Arc::ptr_eq(&known.0, model) || known.1 != *settings)
        };
        if let Some((model, settings)) = now.mesh.zip(now.values.parse()).filter(is_new) {
            let volume = volume_of(model, settings);
            self.problem = volume.as_ref().err().map(|cause| Location::of_file(&model.name).error(cause));
            self.volume = volume.unwrap_or_default();
            self.measured = Some((model.clone(), settings));
        }
        feed.set_number("cavity_volume", self.volume);
    }

    fn diagnostics(&self) -> Diagnostics {
        self.problem.iter().cloned().collect()
    }

    fn status(&self) -> Option<serde_json::Value> {
        Some(json!({ "volume": self.volume }))
    }
}
