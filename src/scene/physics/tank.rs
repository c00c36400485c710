//! The walls and the obstacles, as rapier2d colliders. `shaders/lib/obstacles.wgsl` gives shaders the same shapes.

use glam::Vec2;
use rapier2d::prelude::{
    Aabb, CoefficientCombineRule, Collider, ColliderBuilder, ColliderHandle, PhysicsWorld,
};

/// The values of `params.toml`.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
pub struct TankParams {
    #[serde(rename = "tank")]
    pub size: [f32; 2],
    pub gravity: [f32; 2],
    pub obstacles: Vec<Solid>,
}

/// Numbered as in `shaders/lib/obstacles.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SolidShape {
    Box,
    Ball,
    Ramp,
}

/// An obstacle, or a body as it starts.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
pub struct Solid {
    pub shape: SolidShape,
    pub position: [f32; 2],
    size: [f32; 2],
    radius: f32,
    pub angle: f32,
    #[serde(default)]
    flip: bool,
}

impl Solid {
    pub fn extent(&self) -> Vec2 {
        if self.shape == SolidShape::Ball { Vec2::splat(2.0 * self.radius) } else { self.size.into() }
    }

    /// Around the origin.
    pub fn collider(&self) -> ColliderBuilder {
        let half = Vec2::from(self.size) / 2.0;
        match self.shape {
            SolidShape::Box => ColliderBuilder::cuboid(half.x, half.y),
            SolidShape::Ball => ColliderBuilder::ball(self.radius),
            SolidShape::Ramp => {
                let top = Vec2::new(if self.flip { half.x } else { -half.x }, half.y);
                ColliderBuilder::triangle(-half, Vec2::new(half.x, -half.y), top)
            }
        }
    }

    fn placed(&self) -> ColliderBuilder {
        self.collider().translation(self.position.into()).rotation(self.angle.to_radians())
    }
}

/// The colliders of a tank's walls and obstacles in one world.
#[derive(Default)]
pub struct Fixtures {
    built: TankParams,
    handles: Vec<ColliderHandle>,
    obstacles: Vec<(Aabb, Collider)>,
}

impl Fixtures {
    /// Gives `world` the tank's gravity, walls and obstacles, and wakes its bodies if any of them changed.
    pub fn update(&mut self, world: &mut PhysicsWorld, tank: &TankParams) {
        if self.built == *tank {
            return;
        }
        world.gravity = tank.gravity.into();
        world.wake_up_all(true);
        if (self.built.size, &self.built.obstacles) != (tank.size, &tank.obstacles) {
            for handle in self.handles.drain(..) {
                world.remove_collider(handle);
            }
            let colliders =
                walls(tank.size.into()).into_iter().chain(tank.obstacles.iter().map(Solid::placed));
            self.handles.extend(colliders.map(|collider| world.insert_collider(neutral(collider), None)));
            let colliders = tank.obstacles.iter().map(|obstacle| obstacle.placed().build());
            self.obstacles = colliders.map(|collider| (collider.compute_aabb(), collider)).collect();
        }
        self.built = tank.clone();
    }

    /// Whether a point is in an obstacle, or within `margin` of one.
    pub fn cover(&self, point: Vec2, margin: f32) -> bool {
        self.obstacles.iter().any(|(bounds, collider)| {
            (point.cmpge(bounds.mins - margin) & point.cmple(bounds.maxs + margin)).all()
                && collider.shape().distance_to_point(collider.position(), point, true) <= margin
        })
    }
}

/// Each is as thick as the tank, so that nothing passes through in one step.
fn walls(tank: Vec2) -> [ColliderBuilder; 4] {
    [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|outward| {
        let half = tank * (1.0 - outward.abs() / 2.0);
        ColliderBuilder::cuboid(half.x, half.y).translation(tank * (0.5 + outward))
    })
}

/// Leaves the friction and restitution of a contact to the body that touches the collider.
fn neutral(collider: ColliderBuilder) -> ColliderBuilder {
    collider
        .friction(1.0)
        .friction_combine_rule(CoefficientCombineRule::Multiply)
        .restitution(1.0)
        .restitution_combine_rule(CoefficientCombineRule::Multiply)
}
