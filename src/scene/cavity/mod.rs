//! The mesh as a vessel: how much its cavity holds, so that a manifest can size a liquid to it, and why it may hold
//! or pour nothing.

use std::sync::Arc;

use glam::Vec3;
use serde::Deserialize;
use serde_json::json;

use super::model::Side;
use super::moment::HOLES;
use super::{Feed, Model, Moment, Scene, SceneKind};
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::params::Value;

pub const KIND: SceneKind = SceneKind {
    name: "cavity",
    params: include_str!("params.toml"),
    numbers: &["cavity_volume"],
    buffers: &[],
    create: || Box::<Cavity>::default(),
    gesture: None,
};

const SAMPLES: u16 = 8192;
/// A sample that is in the cavity costs as much as the wall's thickness squared. They end when they have cost this.
const SAMPLING_BUDGET: f32 = 80.0;
/// Steps of these lengths, which wrap, spread any number of points evenly through a cube.
const EVEN_STEPS: Vec3 = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5);
/// Liquid that is shallower than this share of the mesh's height, in percent, is too little to be found for certain.
const SHALLOWEST: f32 = 0.4;

#[derive(Clone, Copy, PartialEq, Deserialize)]
struct CavityParams {
    wall: f32,
    fill_percent: f32,
}

#[derive(Deserialize)]
struct Hole {
    position: [f32; 3],
    radius: f32,
    shape: String,
    stretch: [f32; 3],
}

struct Vessel {
    model: Arc<Model>,
    params: CavityParams,
}

impl Vessel {
    /// The box that the liquid is in when it stands at a level: its low corner and its size.
    fn bounds(&self, percent: f32) -> (Vec3, Vec3) {
        let (half_size, wall) = (self.model.half_size, self.params.wall);
        let top = (half_size - wall).min(half_size.with_y(half_size.y * (percent / 50.0 - 1.0)));
        (wall - half_size, (top + half_size - wall).max(Vec3::ZERO))
    }

    /// Points spread evenly through that box, each with whether it is in the cavity.
    fn samples(&self, percent: f32) -> impl Iterator<Item = (Vec3, bool)> {
        let (corner, size) = self.bounds(percent);
        let wall = self.params.wall;
        let count = if size.min_element() > 0.0 { SAMPLES } else { 0 };
        (0..count).scan(0.0, move |spent, n| {
            let point = corner + size * (0.5 + f32::from(n) * EVEN_STEPS).fract();
            let is_wet = self.model.columns().has_ball(Side::Inside, point, wall);
            *spent += f32::from(is_wet) * wall * wall;
            (*spent < SAMPLING_BUDGET).then_some((point, is_wet))
        })
    }

    fn is_wet_at(&self, percent: f32) -> bool {
        self.samples(percent - SHALLOWEST).any(|(_, is_wet)| is_wet)
    }

    /// The volume of liquid that it holds, or why it holds none.
    fn volume(&self) -> Result<f32, Diagnostic> {
        let CavityParams { wall, fill_percent } = self.params;
        let file = Location::of_file(&self.model.name);
        if self.model.triangle_count() == 0 {
            return Ok(0.0);
        }
        if !self.model.closed {
            return Err(file.error(
                "the mesh is open, so it holds no liquid; close its gaps, and turn its faces outward",
            ));
        }
        if self.is_wet_at(fill_percent) {
            let wetness: Vec<f32> = self.samples(fill_percent).map(|(_, is_wet)| is_wet.into()).collect();
            let share = wetness.iter().sum::<f32>() / wetness.len() as f32;
            return Ok(share * self.bounds(fill_percent).1.element_product());
        }
        if !self.is_wet_at(100.0) {
            return Err(file.error(format!(
                "the mesh is too thin to have a cavity inside a wall of {wall}; make `wall` smaller"
            )));
        }
        if fill_percent == 0.0 {
            return Ok(0.0);
        }
        let least =
            (fill_percent as u8 + 1..100).find(|&percent| self.is_wet_at(percent.into())).unwrap_or(100);
        Err(file.warning(format!(
            "the vessel is empty, as its cavity begins above a `fill_percent` of {fill_percent}; make that {least} or more"
        )))
    }

    /// Whether a ball that holds the hole reaches both the cavity and the open air.
    fn may_be_pierced_by(&self, hole: &Hole) -> bool {
        let (columns, centre) = (self.model.columns(), Vec3::from(hole.position));
        let stretch = if hole.shape == "sphere" { 0.0 } else { Vec3::from(hole.stretch).length() };
        let reach = hole.radius * (1.0 + stretch);
        let to_spare = reach - self.params.wall;
        let reaches_cavity = if to_spare > 0.0 {
            !columns.has_ball(Side::Outside, centre, to_spare)
        } else {
            columns.has_ball(Side::Inside, centre, -to_spare)
        };
        reaches_cavity && !columns.has_ball(Side::Inside, centre, reach)
    }

    /// Holes that were placed for another mesh, as the default ones are, seldom meet this one's wall.
    fn missed_by(&self, holes: &[Hole]) -> Option<Diagnostic> {
        if holes.is_empty() || holes.iter().any(|hole| self.may_be_pierced_by(hole)) {
            return None;
        }
        let wet =
            self.samples(self.params.fill_percent).filter_map(|(point, is_wet)| is_wet.then_some(point));
        let deepest = wet.min_by(|a, b| a.y.total_cmp(&b.y))?;
        let Vec3 { x, y, z } = deepest - self.params.wall * Vec3::Y;
        let radius = self.params.wall + 0.05;
        let warning = Location::of_file(&self.model.name)
            .warning("none of the `holes` goes through this mesh's wall, so nothing pours; click the vessel to drill one");
        Some(
            warning.note(format!(
                "a hole at [{x:.2}, {y:.2}, {z:.2}] with a radius of {radius:.2} would drain it"
            )),
        )
    }
}

#[derive(Default)]
struct Cavity {
    /// What the rest was worked out from.
    vessel: Option<Vessel>,
    holes: Option<Value>,
    volume: f32,
    why_empty: Option<Diagnostic>,
    why_sealed: Option<Diagnostic>,
}

impl Scene for Cavity {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        if let Some((model, params)) = now.mesh.zip(now.values.parse()) {
            let is_known = |known: &Vessel| Arc::ptr_eq(&known.model, model) && known.params == params;
            if !self.vessel.as_ref().is_some_and(is_known) {
                let vessel = Vessel { model: model.clone(), params };
                let (volume, why_empty) =
                    vessel.volume().map_or_else(|why| (0.0, Some(why)), |volume| (volume, None));
                *self = Self { vessel: Some(vessel), volume, why_empty, ..Self::default() };
            }
        }
        if let Some((vessel, holes)) = self.vessel.as_ref().zip(now.values.at([HOLES]))
            && self.volume > 0.0
            && !self.holes.as_ref().is_some_and(|known| known.same(holes))
        {
            self.why_sealed = vessel.missed_by(&holes.parse::<Vec<Hole>>().unwrap_or_default());
            self.holes = Some(holes.clone());
        }
        feed.set_number("cavity_volume", self.volume);
    }

    fn diagnostics(&self) -> Diagnostics {
        self.why_empty.iter().chain(&self.why_sealed).cloned().collect()
    }

    fn status(&self) -> Option<serde_json::Value> {
        Some(json!({ "volume": self.volume }))
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;
    use crate::project::Builtin;
    use crate::scene::{MeshRequest, load_mesh};

    #[test]
    fn cavities_have_their_known_volumes() {
        let cases = [
            ("cube", 0.1, 80.0, 1.8 * 1.8 * 1.5),
            ("cube", 0.01, 100.0, 1.98f32.powi(3)),
            ("sphere", 0.2, 50.0, 2.0 / 3.0 * PI * 0.8f32.powi(3)),
            ("sphere", 0.6, 100.0, 4.0 / 3.0 * PI * 0.4f32.powi(3)),
            ("torus", 0.1, 100.0, 2.0 * PI * PI * 0.68 * 0.22 * 0.22),
            ("torus", 0.33, 100.0, 0.0),
        ];
        for (name, wall, fill_percent, expected) in cases {
            let model =
                load_mesh(&MeshRequest { name: name.into(), ..Default::default() }, &Builtin).unwrap();
            let vessel = Vessel { model: model.into(), params: CavityParams { wall, fill_percent } };
            let volume = vessel.volume().unwrap_or_default();
            assert!((volume - expected).abs() <= 0.04 * expected, "{name} holds {volume}, not {expected}");
        }
    }
}
