//! One body: as the parameters describe it, as rapier2d moves it, and as shaders see it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBody, RigidBodyBuilder, RigidBodyHandle};
use serde::Deserialize;

use crate::scene::STEP;
use crate::scene::physics::{Hand, Solid};

const FRICTION: f32 = 0.4;
const RESTITUTION: f32 = 0.15;
/// The liquid slides past a ball without friction, so nothing else would ever stop it spinning.
const SPIN_DAMPING: f32 = 0.5;
/// The share of the hand's velocity that a body within its reach takes on in one step.
const GRIP: f32 = 0.3;

/// An item of the list `bodies`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct BodyParams {
    #[serde(flatten)]
    solid: Solid,
    density: f32,
}

impl BodyParams {
    pub fn starts_as(&self, other: &Self) -> bool {
        (self.solid.position, self.solid.angle) == (other.solid.position, other.solid.angle)
    }

    fn collider(&self) -> ColliderBuilder {
        self.solid.collider().density(self.density).friction(FRICTION).restitution(RESTITUTION)
    }
}

/// `Body` of `shaders/flood/body.wgsl`, which describes the members.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PackedBody {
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
    pub item: BodyParams,
    handle: RigidBodyHandle,
    /// Its place in the shaders' buffer, once they have moved it.
    pub index: Option<usize>,
    /// The change of motion that the liquid caused during the last step.
    pub push: Vec3,
    /// The acceleration that contacts can be expected to give during the next.
    support: Vec3,
}

impl Body {
    pub fn new(world: &mut PhysicsWorld, item: BodyParams) -> Self {
        let Solid { position, angle, .. } = item.solid;
        let start = RigidBodyBuilder::dynamic().translation(position.into()).rotation(angle.to_radians());
        Self::insert(world, item, start)
    }

    /// The same body in mid-motion, with another shape or density.
    pub fn reshaped(&self, world: &mut PhysicsWorld, item: BodyParams) -> Self {
        let old = &world.bodies[self.handle];
        let start =
            RigidBodyBuilder::dynamic().pose(*old.position()).linvel(old.linvel()).angvel(old.angvel());
        Self { index: self.index, push: self.push, ..Self::insert(world, item, start) }
    }

    fn insert(world: &mut PhysicsWorld, item: BodyParams, start: RigidBodyBuilder) -> Self {
        let (handle, _) = world.insert(start.can_sleep(false).angular_damping(SPIN_DAMPING), item.collider());
        Self { item, handle, index: None, push: Vec3::ZERO, support: Vec3::ZERO }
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
        let at_the_rim = Vec3::new(1.0, 1.0, self.item.solid.extent().length() / 2.0);
        self.support = (contacts * at_the_rim).clamp_length_max((load * at_the_rim).length()) / at_the_rim;
    }

    pub fn drag(&self, world: &mut PhysicsWorld, hand: &Hand, reach: f32) {
        let body = &mut world.bodies[self.handle];
        if body.translation().distance(hand.position)
            < reach.max(self.item.solid.extent().max_element() / 2.0)
        {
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

    /// Its position, and its angle in degrees, as the shaders draw it: they are a step ahead.
    pub fn drawn_pose(&self, world: &PhysicsWorld) -> (Vec2, f32) {
        let seconds = if self.index.is_some() { STEP as f32 } else { 0.0 };
        let PackedBody { position, velocity, angle, spin, .. } = self.state(world);
        (position + velocity * seconds, angle + (spin * seconds).to_degrees())
    }

    pub fn state(&self, world: &PhysicsWorld) -> PackedBody {
        let body = &world.bodies[self.handle];
        PackedBody {
            position: body.translation(),
            velocity: body.linvel(),
            angle: body.rotation().angle().to_degrees(),
            spin: body.angvel(),
            size: self.item.solid.extent(),
            pull: world.gravity.extend(0.0) + self.support,
            shape: self.item.solid.shape as u32,
            density: self.item.density,
            ..PackedBody::zeroed()
        }
    }
}

fn motion(body: &RigidBody) -> Vec3 {
    body.linvel().extend(body.angvel())
}
