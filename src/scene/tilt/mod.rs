//! Tips the mesh and slides it over the floor. A drag pulls it by its top, so a long one tips it and a quick one
//! shakes it.

use glam::{Mat3, Mat4, Quat, Vec2, Vec3};

use super::motion::{Spring, carrying_holes, on_floor, pull};
use super::{Feed, Moment, Scene, SceneKind};

pub const KIND: SceneKind = SceneKind {
    name: "tilt",
    params: include_str!("params.toml"),
    numbers: &["tilt_lean", "tilt_shift"],
    buffers: &[],
    create: || Box::<Tilt>::default(),
    gesture: None,
};

/// For a drag across the picture's height: radians, and the world's units.
const DRAG_LEAN: f32 = 3.0;
const DRAG_SLIDE: f32 = 1.2;
/// The spring that draws the mesh after the hand, in radians a second.
const GRIP: f32 = 8.0;

#[derive(Default)]
struct Tilt {
    /// Where `lean` and `slide` are drawn to, from the first update on.
    goals: Option<[Vec2; 2]>,
    /// The axis that the mesh is tipped about, times the angle.
    lean: Spring,
    slide: Spring,
    world_from_mesh: Mat4,
}

impl Tilt {
    fn place(&mut self, now: Moment, feed: &mut Feed) {
        let lean = on_floor(self.lean.at);
        let turn = Quat::from_scaled_axis(lean);
        // It rises as it tips, so that no corner dips into the floor.
        let rise = now.mesh.map_or(0.0, |mesh| {
            let box_depth = Mat3::from_quat(turn).row(1).abs().dot(mesh.half_size);
            (box_depth.min(mesh.radius) - mesh.half_size.y).max(0.0)
        });
        let shift = on_floor(self.slide.at) + rise * Vec3::Y;
        self.world_from_mesh = Mat4::from_rotation_translation(turn, shift);
        feed.set_number("tilt_lean", lean.to_array());
        feed.set_number("tilt_shift", shift.to_array());
    }
}

impl Scene for Tilt {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        let degrees: [f32; 2] = now.values.at(["tip"]).and_then(|tip| tip.parse()).unwrap_or_default();
        let tip = Vec2::from(degrees.map(f32::to_radians));
        if self.goals.is_none() {
            self.lean = Spring::resting(tip);
        }
        self.goals = Some([tip - DRAG_LEAN * pull(now).perp(), DRAG_SLIDE * pull(now)]);
        self.place(now, feed);
    }

    fn is_moving(&self) -> bool {
        self.goals.is_some_and(|goals| [self.lean, self.slide] != goals.map(Spring::resting))
    }

    fn step(&mut self, now: Moment, _read: &[u8], feed: &mut Feed) {
        let [lean, slide] = self.goals.unwrap_or_default();
        self.lean.step(lean, GRIP, GRIP);
        self.slide.step(slide, GRIP, GRIP);
        self.place(now, feed);
    }

    fn status(&self) -> Option<serde_json::Value> {
        Some(carrying_holes(self.world_from_mesh))
    }
}
