//! The fixed things, as rapier2d colliders. `shaders/lib/obstacles.wgsl` gives shaders the same shapes.

use glam::Vec2;
use rapier2d::prelude::{
    Aabb, CoefficientCombineRule, Collider, ColliderBuilder, ColliderHandle, PhysicsWorld,
};

use super::Stage;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Box,
    Ball,
    Ramp,
}

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
pub struct Obstacle {
    shape: Shape,
    position: [f32; 2],
    size: [f32; 2],
    radius: f32,
    angle: f32,
    flip: bool,
}

impl Obstacle {
    pub fn collider(&self) -> ColliderBuilder {
        let half = Vec2::from(self.size) / 2.0;
        let shape = match self.shape {
            Shape::Box => ColliderBuilder::cuboid(half.x, half.y),
            Shape::Ball => ColliderBuilder::ball(self.radius),
            Shape::Ramp => {
                let top = Vec2::new(if self.flip { half.x } else { -half.x }, half.y);
                ColliderBuilder::triangle(-half, Vec2::new(half.x, -half.y), top)
            }
        };
        shape.translation(self.position.into()).rotation(self.angle.to_radians())
    }
}

/// The colliders of a stage's walls and obstacles in one world.
#[derive(Default)]
pub struct Fixtures {
    built: Stage,
    handles: Vec<ColliderHandle>,
    obstacles: Vec<(Aabb, Collider)>,
}

impl Fixtures {
    /// Gives `world` the stage's gravity, walls and obstacles, and wakes its bodies if any of them changed.
    pub fn update(&mut self, world: &mut PhysicsWorld, stage: &Stage) {
        if self.built == *stage {
            return;
        }
        world.gravity = stage.gravity.into();
        world.wake_up_all(true);
        if (self.built.tank, &self.built.obstacles) != (stage.tank, &stage.obstacles) {
            for handle in self.handles.drain(..) {
                world.remove_collider(handle);
            }
            let colliders =
                walls(stage.tank.into()).into_iter().chain(stage.obstacles.iter().map(Obstacle::collider));
            self.handles.extend(colliders.map(|collider| world.insert_collider(neutral(collider), None)));
            let colliders = stage.obstacles.iter().map(|obstacle| obstacle.collider().build());
            self.obstacles = colliders.map(|collider| (collider.compute_aabb(), collider)).collect();
        }
        self.built = stage.clone();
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
