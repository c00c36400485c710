//! One body: as the parameters describe it, as rapier2d moves it, and as shaders see it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBody, RigidBodyBuilder, RigidBodyHandle};
use serde::Deserialize;

use crate::scene::STEP;
use crate::scene::physics::Hand;

const FRICTION: f32 = 0.4;
const RESTITUTION: f32 = 0.15;
/// The liquid slides past a ball without friction, so nothing else would ever stop it spinning.
const SPIN_DAMPING: f32 = 0.5;
/// The share of the hand's velocity that a body within its reach takes on in one step.
const GRIP: f32 = 0.3;

/// Numbered as in `shaders/lib/obstacles.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Box = 0,
    Ball = 1,
}

/// An item of the list `bodies`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Item {
    shape: Shape,
    position: [f32; 2],
    radius: f32,
    size: [f32; 2],
    angle: f32,
    density: f32,
}

impl Item {
    pub fn starts_as(&self, other: &Self) -> bool {
        (self.position, self.angle) == (other.position, other.angle)
    }

    fn extent(&self) -> Vec2 {
        match self.shape {
            Shape::Box => self.size.into(),
            Shape::Ball => Vec2::splat(2.0 * self.radius),
        }
    }

    fn collider(&self) -> ColliderBuilder {
        let shape = match self.shape {
            Shape::Box => ColliderBuilder::cuboid(self.size[0] / 2.0, self.size[1] / 2.0),
            Shape::Ball => ColliderBuilder::ball(self.radius),
        };
        shape.density(self.density).friction(FRICTION).restitution(RESTITUTION)
    }
}

/// `Body` of `shaders/flood/body.wgsl`, which describes the members.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct State {
    position: Vec2,
    velocity: Vec2,
    angle: f32,
    spin: f32,
    size: Vec2,
    pull: Vec3,
    shape: u32,
    pub push: Vec3,
    density: f32,
    expected: Vec3,
    _padding: f32,
}

/// Each `Vec3` here has x, y and spin.
pub struct Body {
    pub item: Item,
    handle: RigidBodyHandle,
    /// The change of motion that the liquid caused during the last step.
    pub push: Vec3,
    /// The acceleration that contacts can be expected to give during the next.
    support: Vec3,
}

impl Body {
    pub fn new(world: &mut PhysicsWorld, item: Item) -> Self {
        let start =
            RigidBodyBuilder::dynamic().translation(item.position.into()).rotation(item.angle.to_radians());
        Self::insert(world, item, start)
    }

    /// The same body in mid-motion, with another shape or density.
    pub fn reshaped(&self, world: &mut PhysicsWorld, item: Item) -> Self {
        let old = &world.bodies[self.handle];
        let start =
            RigidBodyBuilder::dynamic().pose(*old.position()).linvel(old.linvel()).angvel(old.angvel());
        Self { push: self.push, ..Self::insert(world, item, start) }
    }

    fn insert(world: &mut PhysicsWorld, item: Item, start: RigidBodyBuilder) -> Self {
        let (handle, _) = world.insert(start.can_sleep(false).angular_damping(SPIN_DAMPING), item.collider());
        Self { item, handle, push: Vec3::ZERO, support: Vec3::ZERO }
    }

    pub fn remove(self, world: &mut PhysicsWorld) {
        world.remove_body(self.handle);
    }

    /// Spreads the liquid's push over the coming step as a force. Returns the motion before that step.
    pub fn load(&self, world: &mut PhysicsWorld) -> Vec3 {
        let body = &mut world.bodies[self.handle];
        let inertia = self.item.collider().build().mass_properties();
        let acceleration = self.push / STEP as f32;
        body.reset_forces(true);
        body.reset_torques(true);
        body.add_force(acceleration.truncate() * inertia.mass(), true);
        body.add_torque(acceleration.z * inertia.principal_inertia(), true);
        motion(body)
    }

    /// Works out what contacts did in the step since `load`. Only as much as bore the body's load will go on: the
    /// rest was a collision, and is over.
    pub fn note_contacts(&mut self, world: &PhysicsWorld, motion_before: Vec3) {
        let load = world.gravity.extend(0.0) + self.push / STEP as f32;
        let contacts = (motion(&world.bodies[self.handle]) - motion_before) / STEP as f32 - load;
        let at_the_rim = Vec3::new(1.0, 1.0, self.item.extent().length() / 2.0);
        self.support = (contacts * at_the_rim).clamp_length_max((load * at_the_rim).length()) / at_the_rim;
    }

    pub fn drag(&self, world: &mut PhysicsWorld, hand: &Hand, reach: f32) {
        let body = &mut world.bodies[self.handle];
        if body.translation().distance(hand.position) < reach.max(self.item.extent().max_element() / 2.0) {
            body.set_linvel(body.linvel().lerp(hand.velocity, GRIP), true);
        }
    }

    /// Brings back a body that started outside the tank, or that an obstacle has squeezed out of it.
    pub fn confine(&self, world: &mut PhysicsWorld, tank: Vec2) {
        let body = &mut world.bodies[self.handle];
        let inside = body.translation().clamp(Vec2::ZERO, tank);
        if inside != body.translation() {
            body.set_translation(inside, true);
        }
    }

    /// Its position, and its angle in degrees, after so many more seconds of the same motion.
    pub fn pose_after(&self, world: &PhysicsWorld, seconds: f32) -> (Vec2, f32) {
        let State { position, velocity, angle, spin, .. } = self.state(world);
        (position + velocity * seconds, angle + (spin * seconds).to_degrees())
    }

    pub fn state(&self, world: &PhysicsWorld) -> State {
        let body = &world.bodies[self.handle];
        State {
            position: body.translation(),
            velocity: body.linvel(),
            angle: body.rotation().angle().to_degrees(),
            spin: body.angvel(),
            size: self.item.extent(),
            pull: world.gravity.extend(0.0) + self.support,
            shape: self.item.shape as u32,
            density: self.item.density,
            ..State::zeroed()
        }
    }
}

fn motion(body: &RigidBody) -> Vec3 {
    body.linvel().extend(body.angvel())
}
