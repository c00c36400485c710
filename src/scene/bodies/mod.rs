//! rapier2d bodies in a liquid that shaders simulate.
//!
//! Light bodies are stable only if they move with the liquid substep by substep, so the shaders move them through
//! each step first, knowing of contacts only what the last step showed. The scene follows one step behind: it reads
//! how the liquid pushed each body, repeats the step with collisions, and hands the result back.

mod body;

use glam::Vec3;
use rapier2d::prelude::PhysicsWorld;
use serde_json::json;

use super::physics::{Fixtures, Hand, TankParams, TankView, VIEW_SIZE};
use super::{Feed, Moment, Scene, SceneKind, VIEW};
use crate::params::Value;
use body::{Body, BodyParams, PackedBody};

const RIGID_BODIES: &str = "rigid_bodies";
const BODY_STATES: &str = "body_states";
const BODIES_EDITED: &str = "bodies_edited";
const HAND_POSITION: &str = "hand_position";
const HAND_VELOCITY: &str = "hand_velocity";
const HAND_DOWN: &str = "hand_down";

/// No liquid changes a velocity or a spin by more in one step, but a shader that is being edited may say so.
const STRONGEST_PUSH: f32 = 200.0;

pub const KIND: SceneKind = SceneKind {
    name: "bodies",
    params: concat!(include_str!("params.toml"), include_str!("../physics/params.toml")),
    numbers: &[VIEW, VIEW_SIZE, BODIES_EDITED, HAND_POSITION, HAND_VELOCITY, HAND_DOWN],
    buffers: &[RIGID_BODIES],
    create: || Box::<Bodies>::default(),
    gesture: None,
};

#[derive(Default)]
struct Bodies {
    /// What `tank`, `reach` and `bodies` were read from.
    values: Option<Value>,
    tank: TankParams,
    /// How far from the hand bodies are dragged along.
    reach: f32,
    world: PhysicsWorld,
    fixtures: Fixtures,
    /// In the list's order.
    bodies: Vec<Body>,
    hand: Hand,
}

impl Bodies {
    /// Follows an edit of the list. A body keeps its motion unless its own position or angle was changed.
    fn rearrange(&mut self, items: Vec<BodyParams>) {
        let mut old: Vec<_> = self.bodies.drain(..).map(Some).collect();
        let unchanged: Vec<_> = items
            .iter()
            .map(|item| old.iter_mut().find_map(|slot| slot.take_if(|body| body.item == *item)))
            .collect();
        for (index, (item, kept)) in items.into_iter().zip(unchanged).enumerate() {
            self.bodies.push(kept.unwrap_or_else(|| match old.get(index) {
                Some(Some(body)) if body.item.starts_as(&item) => body.reshaped(&mut self.world, item),
                _ => Body::new(&mut self.world, item),
            }));
        }
        for body in old.into_iter().flatten() {
            body.remove(&mut self.world);
        }
    }

    /// Repeats the step that the shaders have just taken, with collisions.
    fn catch_up(&mut self, states: &[u8]) {
        for body in &mut self.bodies {
            let bytes = body.index.and_then(|index| states.chunks_exact(size_of::<PackedBody>()).nth(index));
            let push = bytes.map(|bytes| bytemuck::pod_read_unaligned::<PackedBody>(bytes).push);
            body.push =
                push.filter(|push| push.is_finite()).unwrap_or(Vec3::ZERO).clamp_length_max(STRONGEST_PUSH);
        }
        let motions: Vec<_> = self.bodies.iter().map(|body| body.load(&mut self.world)).collect();
        self.world.step();
        for (body, before) in self.bodies.iter_mut().zip(motions) {
            body.note_contacts(&self.world, before);
            body.confine(&mut self.world, self.tank.size.into());
        }
    }

    fn feed_bodies(&self, feed: &mut Feed) {
        let states: Vec<_> = self.bodies.iter().map(|body| body.state(&self.world)).collect();
        feed.set_buffer(RIGID_BODIES, states);
    }

    fn feed_hand(&self, feed: &mut Feed) {
        let hand = if self.hand.down { self.hand } else { Hand::default() };
        feed.set_number(HAND_POSITION, hand.position.to_array());
        feed.set_number(HAND_VELOCITY, hand.velocity.to_array());
        feed.set_number(HAND_DOWN, f32::from(hand.down));
    }
}

impl Scene for Bodies {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        let is_first = self.values.is_none();
        if !self.values.as_ref().is_some_and(|values| values.same(now.values)) {
            self.values = Some(now.values.clone());
            let items: Vec<BodyParams> = now.values.at(["bodies"]).and_then(Value::parse).unwrap_or_default();
            self.reach = now.values.number_at(["stir", "radius"].iter()).unwrap_or_default() as f32;
            self.tank = now.values.parse().unwrap_or_default();
            self.fixtures.update(&mut self.world, &self.tank);
            if is_first || !items.iter().eq(self.bodies.iter().map(|body| &body.item)) {
                self.rearrange(items);
                self.feed_bodies(feed);
                feed.set_number(BODIES_EDITED, 1.0);
            }
        }
        self.feed_hand(feed);
        TankView::new(self.tank.size, now.size).feed(feed);
    }

    fn is_moving(&self) -> bool {
        true
    }

    fn reads(&self) -> Option<&'static str> {
        self.bodies.iter().any(|body| body.index.is_some()).then_some(BODY_STATES)
    }

    fn step(&mut self, now: Moment, read: &[u8], feed: &mut Feed) {
        if self.reads().is_some() {
            self.catch_up(read);
        }
        self.hand.follow(&TankView::new(self.tank.size, now.size), now.pointer);
        for (index, body) in self.bodies.iter_mut().enumerate() {
            body.index = Some(index);
            if self.hand.down {
                body.drag(&mut self.world, &self.hand, self.reach);
            }
        }
        self.feed_hand(feed);
        self.feed_bodies(feed);
        feed.set_number(BODIES_EDITED, 0.0);
    }

    /// Where the bodies have got to, for the panel's handles. Rounded, so that the status of one at rest stays the same.
    fn status(&self) -> Option<serde_json::Value> {
        let moved = self.bodies.iter().enumerate().flat_map(|(index, body)| {
            let (position, angle) = body.drawn_pose(&self.world);
            let position = (position.as_dvec2() * 100.0).round() / 100.0;
            [
                (format!("bodies/{index}/position"), json!(position.to_array())),
                (format!("bodies/{index}/angle"), json!(angle.round())),
            ]
        });
        Some(json!({ "moved": moved.collect::<serde_json::Map<_, _>>() }))
    }
}
