//! `cut` and `cut_classic`.

use serde::Serialize;

use crate::support::*;
use reference::{Camera, Scene, Triangle};

mod exact;
mod looks;
pub mod reference;

pub const CAMERA: Camera =
    Camera { position: [1.1, 2.0, 2.3], target: [0.03, -0.05, 0.0], fov_degrees: 40.0 };

/// A server whose clock stands still, in `project`.
pub fn serve(project: &Project, effect: &str) -> Server {
    project.serve(&["--effect", effect, "--paused"])
}

/// The `geometry` target after a patch.
pub fn geometry(server: &Server, patch: impl Serialize) -> Image {
    server.patch("/api/params/cut", json!(patch));
    server.raw("geometry")
}

pub fn uncut() -> Scene {
    Scene { camera: CAMERA, holes: Vec::new(), fill_percent: 100.0, tilt: [0.0; 2] }
}

/// Holds every pixel to the reference, but for two whose rays may graze an edge. Returns how many show a cut.
#[track_caller]
pub fn assert_exact(geometry: &Image, mesh: &[Triangle], scene: &Scene) -> usize {
    let (mut wrong, mut cut) = (Vec::new(), 0);
    for (ray, pixel) in scene.camera.rays(geometry.width, geometry.height).zip(geometry.pixels()) {
        let hit = scene.first_hit(mesh, ray);
        let normal = hit.and_then(|hit| hit.cut_normal);
        cut += usize::from(normal.is_some());
        let is_near = (f64::from(pixel[3]) - hit.map_or(0.0, |hit| hit.t)).abs() < 1e-3;
        let is_facing =
            normal.is_none_or(|normal| normal.as_vec3().dot(glam::Vec3::from_slice(pixel)) > 0.999);
        if !(is_near && is_facing) {
            wrong.push((hit, pixel));
        }
    }
    assert!(wrong.len() <= 2, "{} pixels are wrong, such as {:?}", wrong.len(), &wrong[..3]);
    cut
}
