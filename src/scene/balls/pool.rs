//! The balls in their rapier2d world.
//!
//! A step's cost grows with the square of the number of balls in one place, so no setting may crush them together:
//! they shrink to fit the tank, time slows where they would outrun the solver, and any that are still squeezed too
//! hard, or into a solid, are taken out until the spout has room for them.

use glam::Vec2;
use rapier2d::prelude::{
    ColliderBuilder, IntegrationParameters, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, SharedShape,
    SpringCoefficients,
};

use super::grid::NeighbourGrid;
use super::params::{BallParams, Stir};
use crate::scene::STEP;
use crate::scene::physics::{Fixtures, Hand, TankParams};

/// The share of the tank that the balls may fill, the gaps between them included.
const MOST_FILL: f32 = 1.0 / 3.0;
/// Radii differ from the mean by up to this share. Equal balls would lock into a crystal and stop flowing.
const VARIETY: f32 = 0.12;
/// How many radii a ball may move in one step.
const MOST_TRAVEL: f32 = 12.0;
/// With fewer balls than this to a thread, sharing out the work takes longer than doing it.
const BALLS_PER_THREAD: usize = 4000;

/// An item of the buffer `balls`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Ball {
    pub position: Vec2,
    velocity: Vec2,
    radius: f32,
    _padding: f32,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct BallMaterial {
    radius: f32,
    friction: f32,
    restitution: f32,
}

impl BallMaterial {
    fn radius_of(&self, handle: RigidBodyHandle) -> f32 {
        let variation = fastrand::Rng::with_seed(handle.into_raw_parts().0.into()).f32() * 2.0 - 1.0;
        self.radius * (1.0 + VARIETY * variation)
    }
}

#[derive(Default)]
pub struct Pool {
    world: PhysicsWorld,
    fixtures: Fixtures,
    tank: Vec2,
    material: BallMaterial,
    /// The same balls in the same order.
    handles: Vec<RigidBodyHandle>,
    balls: Vec<Ball>,
    grid: NeighbourGrid,
}

impl Pool {
    pub fn balls(&self) -> &[Ball] {
        &self.balls
    }

    pub fn radius(&self) -> f32 {
        self.material.radius
    }

    /// Between the centres of new balls.
    pub fn spacing(&self) -> f32 {
        2.1 * self.radius()
    }

    /// In simulated seconds.
    pub fn step_length(&self) -> f32 {
        self.world.integration_parameters.dt
    }

    /// 1 in real time, and less in slow motion.
    pub fn pace(&self) -> f32 {
        self.step_length() / STEP as f32
    }

    pub fn top_speed(&self) -> f32 {
        self.world.integration_parameters.max_linear_velocity()
    }

    pub fn has_room(&self, point: Vec2) -> bool {
        self.grid.has_room(point) && !self.fixtures.cover(point, self.radius())
    }

    /// Takes up new values, and leaves the balls where they are.
    pub fn adapt(&mut self, params: &BallParams, tank: &TankParams) {
        self.tank = tank.size.into();
        self.fixtures.update(&mut self.world, tank);
        self.share_work(params.count);
        for handle in self.handles.drain(params.count.min(self.handles.len())..) {
            self.world.remove_body(handle);
        }

        // Packed tight, each ball takes a hexagon of this many square radii.
        let hexagon = 2.0 * 3f32.sqrt();
        let largest =
            (MOST_FILL * self.tank.element_product() / (hexagon * params.count.max(16) as f32)).sqrt();
        let BallParams { radius, friction, restitution, .. } = *params;
        self.set_material(BallMaterial { radius: radius.min(largest), friction, restitution });
        self.world.integration_parameters = tuned(self.radius(), self.tank, tank.gravity.into());

        self.read_back();
        self.top_up(params.count, params.spout.position.into());
    }

    pub fn step(&mut self) {
        self.world.step();
        self.read_back();
    }

    pub fn add(&mut self, position: Vec2, velocity: Vec2) {
        // Balls that could roll would make nothing of friction.
        let body = RigidBodyBuilder::dynamic().lock_rotations().can_sleep(false);
        let handle = self.world.insert_body(body.translation(position).linvel(velocity));
        let radius = self.material.radius_of(handle);
        let BallMaterial { friction, restitution, .. } = self.material;
        let collider = ColliderBuilder::ball(radius).mass(1.0).friction(friction).restitution(restitution);
        self.world.insert_collider(collider, Some(handle));
        self.handles.push(handle);
        self.balls.push(Ball { position, velocity, radius, _padding: 0.0 });
    }

    pub fn place(&mut self, index: usize, position: Vec2, velocity: Vec2) {
        let body = &mut self.world.bodies[self.handles[index]];
        body.set_translation(position, true);
        body.set_linvel(velocity, true);
    }

    /// Carries the balls near the hand along with it, and draws them in a little so that it can lift them.
    pub fn stir(&mut self, hand: &Hand, stir: Stir) {
        const PULL_PER_SECOND: f32 = 3.0;
        for (ball, &handle) in self.balls.iter().zip(&self.handles) {
            let to_hand = hand.position - ball.position;
            let grip = stir.grip * (1.0 - to_hand.length_squared() / stir.radius.powi(2));
            if grip > 0.0 {
                let carried = hand.velocity + to_hand * PULL_PER_SECOND;
                self.world.bodies[handle].set_linvel(ball.velocity.lerp(carried, grip), true);
            }
        }
    }

    /// Leaves half of the processors to drawing and the server. The result is the same on any number of threads.
    fn share_work(&mut self, count: usize) {
        let threads = (count / BALLS_PER_THREAD).min(rayon::current_num_threads() / 2).max(1);
        if self.world.physics_pipeline.num_threads() != Some(threads)
            && let Err(error) = self.world.configure_thread_pool(threads)
        {
            tracing::debug!("the balls get no threads of their own: {error}");
        }
    }

    fn set_material(&mut self, material: BallMaterial) {
        if std::mem::replace(&mut self.material, material) == material {
            return;
        }
        for &handle in &self.handles {
            let collider = &mut self.world.colliders[self.world.bodies[handle].colliders()[0]];
            collider.set_shape(SharedShape::ball(material.radius_of(handle)));
            collider.set_friction(material.friction);
            collider.set_restitution(material.restitution);
        }
    }

    /// Reads where the balls are, and takes out those that are where none can be.
    fn read_back(&mut self) {
        self.grid.clear(self.tank, 2.0 * self.radius());
        self.balls.clear();
        self.handles.retain(|&handle| {
            let body = &self.world.bodies[handle];
            let (position, velocity) = (body.translation(), body.linvel());
            let stays = !self.fixtures.cover(position, 0.0) && self.grid.admit(position);
            if stays {
                let radius = self.material.radius_of(handle);
                self.balls.push(Ball { position, velocity, radius, _padding: 0.0 });
            } else {
                self.world.remove_body(handle);
            }
            stays
        });
    }

    /// Adds the missing balls at rest, some on the floor and some as a great drop around the spout.
    fn top_up(&mut self, count: usize, spout: Vec2) {
        if self.balls.len() >= count {
            return;
        }
        let mut sites = honeycomb(self.tank, self.spacing());
        // Roughly the area that is filled by the time either reaches a site.
        let on_floor = |site: &Vec2| site.y * self.tank.x;
        let turn = |site: &Vec2| on_floor(site).min(2.0 * site.distance_squared(spout));
        sites.sort_by(|a, b| turn(a).total_cmp(&turn(b)));
        // The drop rests on what stands under the spout, and does not reach through it.
        let is_reached = |site: &Vec2| turn(site) == on_floor(site) || self.is_clear_between(*site, spout);
        let free = sites.into_iter().filter(|site| self.has_room(*site) && is_reached(site));
        for site in free.take(count - self.balls.len()).collect::<Vec<_>>() {
            self.add(site, Vec2::ZERO);
        }
        self.read_back();
    }

    fn is_clear_between(&self, start: Vec2, end: Vec2) -> bool {
        let strides = (start.distance(end) / self.spacing()).ceil();
        (1..strides as u32).all(|stride| !self.fixtures.cover(start.lerp(end, stride as f32 / strides), 0.0))
    }
}

fn honeycomb(tank: Vec2, spacing: f32) -> Vec<Vec2> {
    let pitch = Vec2::new(1.0, 0.75f32.sqrt()) * spacing;
    let count = ((tank - spacing / 2.0) / pitch).as_uvec2();
    let site =
        |column, row| Vec2::new(column as f32 + (row % 2) as f32 / 2.0, row as f32) * pitch + spacing / 2.0;
    (0..count.y).flat_map(|row| (0..count.x).map(move |column| site(column, row))).collect()
}

/// rapier2d's defaults suit things a metre wide. With its margins cut to the balls' size it tracks a third of the
/// pairs or fewer, and stiffer contacts overlap less in two or three iterations than its own do in four.
fn tuned(radius: f32, tank: Vec2, gravity: Vec2) -> IntegrationParameters {
    let fall_speed = (2.0 * gravity.abs().dot(tank)).sqrt();
    // The fastest fall must leave some speed in hand for splashes.
    let dt = (STEP as f32).min(0.7 * MOST_TRAVEL * radius / fall_speed);
    // Small balls lie in more layers, and a push needs more iterations to pass through them.
    let is_coarse = fall_speed * dt < MOST_TRAVEL / 2.0 * radius;
    let (iterations, swings_per_step) = if is_coarse { (2, 0.67) } else { (3, 0.85) };
    let length_unit = radius / 2.0;
    let radii = |count: f32| count * radius / length_unit;
    IntegrationParameters {
        dt,
        length_unit,
        num_solver_iterations: iterations,
        normalized_prediction_distance: radii(0.2),
        normalized_contact_recycle_distance: radii(0.6),
        normalized_allowed_linear_error: radii(0.05),
        normalized_max_corrective_velocity: radii(0.5) / dt,
        normalized_max_linear_velocity: radii(MOST_TRAVEL) / dt,
        contact_softness: SpringCoefficients::new(swings_per_step / dt, 10.0),
        static_contact_softness: SpringCoefficients::new(2.0 * swings_per_step / dt, 10.0),
        ..IntegrationParameters::default()
    }
}
