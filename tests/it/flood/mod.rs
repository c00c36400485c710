//! The liquid solver, judged from its particles and bodies as a script would read them.

mod bodies;
mod liquid;
mod state;

use glam::DVec2;

use crate::support::*;

const PARAMS: &str = "/api/params/flood";
const DAM_BREAK: &str = "
    tank = [4, 3]
    column = [1, 2]
    count = 4000
    obstacles = []
    emitters = []
    drains = []
    bodies = []
    blur.resolution = 96
";

/// A paused flood at its start, set up as `DAM_BREAK` but for `params`.
type Tank = Solver<DVec2>;

impl Tank {
    fn new(params: Json) -> Self {
        Self::in_project(&Project::new(), params)
    }

    fn in_project(project: &Project, params: Json) -> Self {
        Self::start(project, "flood", DAM_BREAK, params)
    }

    fn bodies(&self) -> Vec<DVec2> {
        self.vectors("body_states", "position")
    }

    fn top_speed(&self, buffer: &str) -> f64 {
        highest(&self.vectors(buffer, "velocity"), DVec2::length)
    }
}

fn highest(points: &[DVec2], measure: impl Fn(DVec2) -> f64) -> f64 {
    points.iter().copied().map(measure).fold(f64::MIN, f64::max)
}

fn ball(position: [f64; 2], radius: f64, density: f64) -> Json {
    json!({ "shape": "ball", "position": position, "radius": radius, "density": density })
}
