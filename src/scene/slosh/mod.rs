//! The level of a liquid in a moving container: a damped swing, and ripples that fade.
//!
//! The container moves by the `velocity` parameter, and by a drag that the camera does not take.

use std::f32::consts::TAU;

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use serde::Deserialize;

use super::motion::{SECONDS, STILL, Spring, carrying_holes, on_floor, pull};
use super::{Feed, Moment, Scene, SceneKind};

pub const KIND: SceneKind = SceneKind {
    name: "slosh",
    params: include_str!("params.toml"),
    numbers: &["slosh_slope", "slosh_ripple", "slosh_phase", "slosh_offset"],
    buffers: &[],
    create: || Box::<Slosh>::default(),
    gesture: None,
};

/// How fast the slope starts to change, per radian a second of swing and per unit of sudden speed.
const SWING_PER_JOLT: f32 = 0.3;
const STEEPEST_SLOPE: f32 = 0.9;
const RIPPLE_PER_JOLT: f32 = 0.016;
const HIGHEST_RIPPLE: f32 = 0.03;
/// How far the container goes for a drag across the picture's height.
const DRAG_REACH: f32 = 2.5;
/// The spring that draws the container after the hand, in radians a second.
const GRIP: f32 = 14.0;

#[derive(Clone, Copy, Default, Deserialize)]
struct SloshParams {
    velocity: [f32; 3],
    slosh: Liquid,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Liquid {
    frequency: f32,
    damping: f32,
    ripples: f32,
}

#[derive(Default)]
struct Slosh {
    params: SloshParams,
    /// Where a drag holds the container, and where the container has got to.
    hand: Vec2,
    container: Spring,
    /// The container's velocity in the last step.
    velocity: Vec3,
    slope: Spring,
    ripple: f32,
    /// Wraps, so that it never outgrows a shader's 32 bits.
    phase: f32,
}

impl Slosh {
    fn advance(&mut self) {
        let Liquid { frequency, damping, ripples } = self.params.slosh;
        self.container.step(self.hand, GRIP, GRIP);
        let velocity = Vec3::from(self.params.velocity) + on_floor(self.container.speed);
        let jolt = velocity - std::mem::replace(&mut self.velocity, velocity);

        // The liquid lags, so it piles up behind.
        let swing = TAU * frequency;
        self.slope.speed -= jolt.xz() * swing * SWING_PER_JOLT;
        self.slope.step(Vec2::ZERO, swing, damping);

        let raised = (self.ripple + jolt.length() * ripples * RIPPLE_PER_JOLT).min(ripples * HIGHEST_RIPPLE);
        self.ripple = if raised < STILL { 0.0 } else { raised * (-damping * SECONDS).exp() };
        self.phase = if self.ripple == 0.0 { 0.0 } else { (self.phase + 0.5 * swing * SECONDS) % TAU };
    }

    fn feed(&self, feed: &mut Feed) {
        let steepness = STEEPEST_SLOPE * (self.slope.at.length() / STEEPEST_SLOPE).tanh();
        feed.set_number("slosh_slope", (self.slope.at.normalize_or_zero() * steepness).to_array());
        feed.set_number("slosh_ripple", self.ripple);
        feed.set_number("slosh_phase", self.phase);
        feed.set_number("slosh_offset", on_floor(self.container.at).to_array());
    }
}

impl Scene for Slosh {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        self.params = now.values.parse().unwrap_or(self.params);
        self.hand = DRAG_REACH * pull(now);
        self.feed(feed);
    }

    fn is_moving(&self) -> bool {
        self.velocity != self.params.velocity.into()
            || self.container != Spring::resting(self.hand)
            || self.slope != Spring::default()
            || self.ripple != 0.0
    }

    fn step(&mut self, _now: Moment, _read: &[u8], feed: &mut Feed) {
        self.advance();
        self.feed(feed);
    }

    fn status(&self) -> Option<serde_json::Value> {
        Some(carrying_holes(Mat4::from_translation(on_floor(self.container.at))))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn pushed(velocity: [f32; 3], frequency: f32, damping: f32) -> Slosh {
        let slosh = Liquid { frequency, damping, ripples: 1.0 };
        Slosh { params: SloshParams { velocity, slosh }, ..Slosh::default() }
    }

    #[test]
    fn the_level_piles_up_behind_and_swings_back_at_its_frequency() {
        let mut slosh = pushed([1.0, 0.0, 0.0], 1.0, 0.5);
        let mut step = || {
            slosh.advance();
            slosh.slope.at.x
        };
        let behind = (0..60).take_while(|_| step() < 0.0).count();
        assert!((29..=31).contains(&behind), "half a swing took {behind} steps");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_push_comes_to_rest(
            velocity in prop::array::uniform3(-50f32..50.0), frequency in 0.5f32..5.0, damping in 0.5f32..20.0
        ) {
            let mut slosh = pushed(velocity, frequency, damping);
            prop_assert!(slosh.is_moving());
            (0..3600).for_each(|_| slosh.advance());
            prop_assert!(!slosh.is_moving());
        }
    }
}
