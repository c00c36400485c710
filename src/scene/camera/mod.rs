//! A pinhole camera that orbits its target. Its whole state is its parameters; `lib/camera.wgsl` reads it.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::camera::rh::{proj, view};
use glam::{Vec2, Vec3};
use serde::Deserialize;
use serde_json::json;

use super::{Feed, Gesture, Moment, Scene, SceneKind, VIEW};

pub const KIND: SceneKind = SceneKind {
    name: "camera",
    params: include_str!("params.toml"),
    numbers: &[VIEW, "camera_eye", "camera_right", "camera_up", "camera_forward", "camera_half_view"],
    buffers: &[],
    create: || Box::new(Orbit),
    gesture: Some(orbit),
};

/// Where passes that draw triangles clip them.
const NEAR_PLANE: f32 = 0.01;
/// An orbit stops short of the poles, where up would be lost.
const STEEPEST: f32 = FRAC_PI_2 - 0.02;
const ZOOM_DISTANCES: [f32; 2] = [0.05, 100.0];

#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Camera {
    position: [f32; 3],
    target: [f32; 3],
    fov_degrees: f32,
}

impl Camera {
    pub(super) fn of(now: Moment) -> Option<Self> {
        now.values.at(["camera"])?.parse()
    }

    /// Unit vectors to the picture's right, to its top, and into it.
    pub(super) fn axes(&self) -> [Vec3; 3] {
        let forward = (-self.arm()).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        [right, right.cross(forward), forward]
    }

    /// From the target to the eye.
    fn arm(&self) -> Vec3 {
        Vec3::from(self.position) - Vec3::from(self.target)
    }

    /// Where the eye goes. A drag across the picture's height is half a turn.
    fn position_after(&self, gesture: Gesture, aspect: f32) -> Vec3 {
        let forward = self.axes()[2];
        let mut bearing = (-forward.x).atan2(-forward.z);
        let mut elevation = (-forward.y).clamp(-1.0, 1.0).asin();
        let mut distance = self.arm().length();
        match gesture {
            Gesture::Drag { by } => {
                bearing -= by[0] * aspect * PI;
                elevation = (elevation + by[1] * PI).clamp(-STEEPEST, STEEPEST);
            }
            Gesture::Zoom { by } => {
                let [nearest, farthest] = ZOOM_DISTANCES;
                distance = (distance / by).min(farthest.max(distance)).max(nearest);
            }
        }
        let level = Vec3::new(bearing.sin(), 0.0, bearing.cos());
        Vec3::from(self.target) + distance * (level * elevation.cos() + Vec3::Y * elevation.sin())
    }
}

/// Whether a drag belongs to the camera, and not to another scene.
pub(super) fn orbits(now: Moment) -> bool {
    now.values.at(["orbit"]).and_then(|orbit| orbit.number()) == Some(1.0)
}

pub(super) fn aspect(now: Moment) -> f32 {
    now.size[0].max(1) as f32 / now.size[1].max(1) as f32
}

struct Orbit;

impl Scene for Orbit {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        let Some(camera) = Camera::of(now) else { return };
        let [right, up, forward] = camera.axes();
        let fov = camera.fov_degrees.to_radians();
        let clip_from_view = proj::directx::perspective_infinite(fov, aspect(now), NEAR_PLANE);
        let view_from_world = view::look_to_mat4(camera.position.into(), forward, up);
        feed.set_number(VIEW, (clip_from_view * view_from_world).to_cols_array());
        feed.set_number("camera_eye", camera.position);
        feed.set_number("camera_right", right.to_array());
        feed.set_number("camera_up", up.to_array());
        feed.set_number("camera_forward", forward.to_array());
        feed.set_number("camera_half_view", (Vec2::new(aspect(now), 1.0) * (fov / 2.0).tan()).to_array());
    }
}

fn orbit(now: Moment, gesture: Gesture) -> Option<serde_json::Value> {
    if matches!(gesture, Gesture::Drag { .. }) && !orbits(now) {
        return None;
    }
    let position = Camera::of(now)?.position_after(gesture, aspect(now));
    // People read and save these numbers, so they keep four decimals.
    let rounded = (position.as_dvec3() * 1e4).round() / 1e4;
    position.is_finite().then(|| json!({ "camera": { "position": rounded.to_array() } }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const FRONT: Camera = Camera { position: [1.0, 0.0, 4.0], target: [1.0, 0.0, 0.0], fov_degrees: 40.0 };

    #[test]
    fn the_scene_turns_the_way_that_it_is_dragged() {
        let position = FRONT.position_after(Gesture::Drag { by: [0.25, 0.0] }, 2.0);
        assert!(position.abs_diff_eq(Vec3::new(-3.0, 0.0, 0.0), 1e-5), "{position}");
    }

    #[test]
    fn zooming_by_two_halves_the_distance() {
        let position = FRONT.position_after(Gesture::Zoom { by: 2.0 }, 1.0);
        assert!(position.abs_diff_eq(Vec3::new(1.0, 0.0, 2.0), 1e-5), "{position}");
    }

    #[test]
    fn a_camera_above_or_on_its_target_still_has_axes() {
        for position in [[1.0, 3.0, 0.0], FRONT.target] {
            assert!(Camera { position, ..FRONT }.axes().iter().all(|axis| axis.is_normalized()));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_drag_keeps_the_distance_and_never_passes_a_pole(x in -3f32..3.0, y in -3f32..3.0) {
            let arm = FRONT.position_after(Gesture::Drag { by: [x, y] }, 1.5) - Vec3::from(FRONT.target);
            prop_assert!((arm.length() - 4.0).abs() < 1e-4 && arm.y.abs() < 4.0 && arm.y * y >= 0.0);
        }
    }
}
