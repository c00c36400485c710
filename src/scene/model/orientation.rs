//! Which way round a mesh is stood.

use glam::{DQuat, DVec3, EulerRot};
use serde::Deserialize;

use super::soup::Soup;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    X,
    #[default]
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orientation {
    pub up: Up,
    /// Degrees about x, then y, then z, once it is upright.
    pub rotation: [f64; 3],
}

impl Orientation {
    /// From the file's axes to the world's.
    fn turn(&self) -> DQuat {
        let up = match self.up {
            Up::X => DVec3::X,
            Up::Y => DVec3::Y,
            Up::Z => DVec3::Z,
        };
        let [x, y, z] = self.rotation.map(f64::to_radians);
        DQuat::from_euler(EulerRot::ZYX, z, y, x) * DQuat::from_rotation_arc(up, DVec3::Y)
    }

    pub fn apply(&self, soup: &mut Soup) {
        let turn = self.turn();
        for point in &mut soup.points {
            *point = turn * *point;
        }
        for corner in soup.triangles.as_flattened_mut() {
            corner.normal = turn.as_quat() * corner.normal;
        }
    }
}
