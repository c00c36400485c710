//! The effect `liquid`: its four steps, its pump, and its answer to every value.

mod balls;
mod surface;

use glam::Vec2;

use crate::support::*;

const PARAMS: &str = "/api/params/liquid";
const TANK: Vec2 = Vec2::new(16.0, 9.0);

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
struct Ball {
    position: [f32; 2],
    velocity: [f32; 2],
    radius: f32,
}

/// A few large balls and a small mask, so that steps and frames are quick. Paused at time zero.
fn serve(changes: Json) -> Server {
    let server = Project::new().serve(&["--effect", "liquid", "--paused", "--size", "320x180"]);
    server.patch(PARAMS, json!({ "count": 400, "radius": 0.12, "blur": { "resolution": 360 } }));
    restart(&server, changes);
    server
}

fn restart(server: &Server, changes: Json) {
    server.patch(PARAMS, changes);
    server.post("/api/clock/reset", "");
}

fn balls(server: &Server) -> Vec<Ball> {
    serde_json::from_value(server.get("/api/buffers/balls")).unwrap()
}

/// The pixel that shows a point of the tank.
fn pixel_at(image: &Image, point: Vec2) -> &[f32] {
    let at = point / TANK;
    image.at((at.x * image.width as f32) as usize, ((1.0 - at.y) * image.height as f32) as usize)
}
