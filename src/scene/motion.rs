//! What the scenes that move the mesh share. A `Vec2` here lies on the floor, along x and z.

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use serde_json::json;

use super::camera::{self, Camera};
use super::moment::{HOLES, Moment, STEP};

pub const SECONDS: f32 = STEP as f32;
/// Less motion than this cannot be seen, and is ended so that the picture is drawn no more.
pub const STILL: f32 = 2e-4;

/// A damped oscillator.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Spring {
    pub at: Vec2,
    pub speed: Vec2,
}

impl Spring {
    pub fn resting(at: Vec2) -> Self {
        Self { at, speed: Vec2::ZERO }
    }

    /// `stiffness` is in radians a second. With as much `damping` it never overshoots.
    pub fn step(&mut self, rest: Vec2, stiffness: f32, damping: f32) {
        self.speed += (rest - self.at) * stiffness * stiffness * SECONDS;
        self.speed *= (-2.0 * damping * SECONDS).exp();
        self.at += self.speed * SECONDS;
        if self.at.distance(rest).max(self.speed.length() / stiffness) < STILL {
            *self = Self::resting(rest);
        }
    }
}

pub fn on_floor(xz: Vec2) -> Vec3 {
    Vec3::new(xz.x, 0.0, xz.y)
}

/// A drag that the camera does not take, in heights of the picture, and at most 1 long.
pub fn pull(now: Moment) -> Vec2 {
    let Some(start) = now.pressed_at.filter(|_| !camera::orbits(now)) else { return Vec2::ZERO };
    let by = Vec2::from(now.pointer.position) - Vec2::from(start);
    let right = Camera::of(now).map_or(Vec2::X, |camera| camera.axes()[0].xz());
    (right * by.x * camera::aspect(now) + right.perp() * by.y).clamp_length_max(1.0)
}

/// The status of a scene that has moved the mesh, and with it the holes, whose positions are in the mesh's own frame.
pub fn carrying_holes(world_from_mesh: Mat4) -> serde_json::Value {
    json!({ "carried": { HOLES: world_from_mesh.to_cols_array() } })
}
