//! The liquid in a vessel, judged from its particles and its picture.

mod liquid;
mod looks;
mod state;
mod vessels;

use glam::{DVec3, Vec3Swizzles};

use crate::support::*;

const PARAMS: &str = "/api/params/spill";
const CUBE: &str = "
    mesh = 'cube'
    wall = 0.1
    fill_percent = 80
    count = 4000
    holes = []
";
/// The cavity's half side, and the liquid's depth.
const INSIDE: f64 = 0.9;
const DEPTH: f64 = 1.5;
const AREA: f64 = 4.0 * INSIDE * INSIDE;

/// A paused vessel at its start, set up as `CUBE` but for `params`.
type Vessel = Solver<DVec3>;

impl Vessel {
    fn new(params: Json) -> Self {
        Self::in_project(&Project::new(), params)
    }

    fn in_project(project: &Project, params: Json) -> Self {
        Self::start(project, "spill", CUBE, params)
    }

    fn held(&self) -> usize {
        self.particles().iter().filter(|at| at.abs().max_element() < INSIDE + 0.02).count()
    }

    /// What the diagnostics say, notes and all.
    fn says(&self) -> String {
        // A frame comes after the mesh has loaded.
        self.frame();
        self.get("/api/diagnostics").to_string()
    }
}

const NOTHING: &str = "[]";

/// Straight through the wall at +x.
fn bore(height: f64, radius: f64) -> Json {
    json!({ "position": [0.95, height, 0], "radius": radius, "shape": "cylinder", "rotation": [0, 0, 90] })
}

/// The share of the particles that are in excess of what their cubes should hold, with `side` cubes across the cavity.
fn compression(particles: &[DVec3], side: usize) -> f64 {
    let mut shares = vec![0.0; side.pow(3)];
    for at in particles {
        let cube =
            ((*at / INSIDE + 1.0) / 2.0 * side as f64).to_array().map(|part| (part as usize).min(side - 1));
        shares[cube[0] + side * (cube[1] + side * cube[2])] += 1.0 / particles.len() as f64;
    }
    let room = (2.0 * INSIDE / side as f64).powi(3) / (AREA * DEPTH);
    shares.iter().map(|share| (share - room).max(0.0)).sum()
}
